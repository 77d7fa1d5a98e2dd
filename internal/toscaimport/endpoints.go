package toscaimport

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
)

func isEndpoint(c *toscamodel.Capability) bool {
	return c != nil && (c.Type.Is("tosca.capabilities.Endpoint") || c.Type.Is("Endpoint"))
}

// tcpPort returns the port of a capability, or else that of its node or of what hosts it, or 0.
func (tr *translation) tcpPort(u *unit, c *toscamodel.Capability) int {
	if v := tr.fixProperty(c.Properties.Get("port"), u.scope()); v.Kind == toscamodel.Integer {
		return int(v.Number)
	}
	for ; u != nil; u = u.host {
		if v := tr.fixProperty(u.Properties.Get("port"), u.scope()); v.Kind == toscamodel.Integer {
			return int(v.Number)
		}
	}
	return 0
}

// connectionPort is the one that a firewall must open for a link between two machines.
func (tr *translation) connectionPort(l *link) int {
	c := l.requirement.Capability
	if !isEndpoint(c) {
		return 0
	}
	number := tr.tcpPort(l.to, c)
	if protocol := tr.fixProperty(c.Properties.Get("protocol"), l.to.scope()).Text; number == 0 || protocol == "udp" {
		tr.note(l.requirement.At, "the endpoint %s of %s names no TCP port, so a cloud's firewall opens none for %s", diag.Quote(c.Name), l.to, l.from)
		return 0
	}
	return number
}

// addEndpoints makes public the endpoints that say so, and that of a web application which no node uses.
func (tr *translation) addEndpoints(u *unit) {
	for _, c := range u.Capabilities {
		if !isEndpoint(c) {
			continue
		}
		text := func(name string) string {
			return strings.ToLower(tr.fixProperty(c.Properties.Get(name), u.scope()).Text)
		}
		used := slices.ContainsFunc(u.clients, func(l *link) bool { return l.requirement != nil && l.requirement.Capability == c })
		public := text("network_name") == "public"
		if network := c.Properties.Get("network_name"); !public && (c.Name != "app_endpoint" || used || network != nil && network.Assigned) {
			continue
		}
		scheme := spell(cmp.Or(text("protocol"), "tcp"), "-")
		if scheme == "tcp" && c.Name == "app_endpoint" {
			scheme = "http"
		}
		number := cmp.Or(tr.tcpPort(u, c), map[string]int{"http": 80, "https": 443}[scheme])
		bottom := u.bottom().generated
		switch {
		case number == 0 || scheme == "udp":
			tr.note(u.At, "the endpoint %s of %s names no TCP port, so it is not made public", diag.Quote(c.Name), u)
		case !slices.Contains(bottom.public, number):
			bottom.public = append(bottom.public, number)
			tr.serve(u, u.service+"-"+spell(c.Name, "_"), port{Listen: number, Scheme: scheme}, running)
		}
	}
}
