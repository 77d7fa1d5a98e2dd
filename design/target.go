package design

import (
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

var (
	targets       = []string{"local", "hosts", "simulated"}
	futureTargets = []string{"aws", "openstack"}
)

func readTarget(n yamlfile.Node) Target {
	if n.Kind() != yamlfile.Map {
		target := readTargetKind(n)
		if target.Kind == "hosts" {
			n.Fail("the target names no hosts", "write it as {hosts: [web1, web2]}")
		}
		return target
	}
	var target Target
	var transport string
	for _, entry := range n.Entries() {
		switch {
		case entry.Key.Name() == "transport":
			transport = readTransport(entry.Value)
		case target.Kind != "":
			entry.Key.Fail("several targets are not supported by this version", "keep one, with its settings indented below it")
		default:
			entry.Key.Label = n.Label
			target = readTargetKind(entry.Key)
			readTargetSettings(entry.Value, &target)
		}
	}
	if transport != "" {
		target.Transport = transport
	}
	if target.Transport != "" && target.Kind != "local" {
		n.Fail("only local machines can take their steps over XMPP", `write {local: {transport: xmpp}}, or leave "transport" out`)
	}
	return target
}

func readTargetKind(n yamlfile.Node) Target {
	if name := n.Name(); slices.Contains(futureTargets, name) {
		n.Fail(fmt.Sprintf("the target %q is not supported by this version", name), "choose from "+strings.Join(targets, ", "))
	} else if kind := n.OneOf(targets...); kind != "" {
		return Target{Kind: kind, At: n.At}
	}
	return Target{}
}

func readTargetSettings(n yamlfile.Node, target *Target) {
	switch {
	case target.Kind == "local":
		fields := n.Fields("mirror", "transport")
		target.Mirror, target.Transport = readMirror(fields.Get("mirror")), readTransport(fields.Get("transport"))
	case target.Kind == "hosts":
		target.Hosts = readHosts(n)
	case target.Kind != "" && len(n.Entries()) > 0:
		n.Fail(fmt.Sprintf("the target %q has no settings", target.Kind), "remove them")
	}
}

func readTransport(n yamlfile.Node) string {
	if n.OneOf("ssh", "xmpp") == "xmpp" {
		return "xmpp"
	}
	return ""
}

func readMirror(n yamlfile.Node) string {
	text := n.Token()
	if text == "" {
		return ""
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" || strings.Contains(text, " ") {
		n.Fail("the mirror is not a web address", "write it as http://HOST/PATH or https://HOST/PATH")
		return ""
	}
	return text
}

// destination matches what ssh takes, and nothing that it could read as an option.
var destination = regexp.MustCompile(`^(ssh://)?([A-Za-z0-9_][\w.-]*@)?[A-Za-z0-9_\[][\w.:\]-]*$`)

func readHosts(n yamlfile.Node) []Host {
	items := n.Items()
	if len(items) == 0 || len(items) > MaxHosts {
		n.Fail(fmt.Sprintf("the target needs from 1 to %d hosts", MaxHosts), "write it as {hosts: [web1, web2]}")
		return nil
	}
	var hosts []Host
	seen := map[string]bool{}
	for _, item := range items {
		host := readHost(item)
		switch {
		case !destination.MatchString(host.SSH):
			item.Fail("this is not a host as ssh takes one", "write HOST, USER@HOST or ssh://USER@HOST:PORT")
		case seen[host.SSH]:
			item.Fail(fmt.Sprintf("the host %q is listed twice", host.SSH), "list it once")
		default:
			seen[host.SSH] = true
			hosts = append(hosts, host)
		}
	}
	return hosts
}

func readHost(n yamlfile.Node) Host {
	if n.Kind() != yamlfile.Map {
		return Host{SSH: n.Token(), At: n.At}
	}
	fields := n.Fields("host", "address", "zone", "cost")
	host := Host{SSH: fields.Get("host").Token(), Address: fields.Get("address").Token(), Zone: fields.Get("zone").Name(), At: n.At}
	if _, err := netip.ParseAddr(host.Address); host.Address != "" && err != nil {
		fields.Get("address").Fail("this is not an IP address", "give the address at which the other hosts reach this one")
	}
	if cost := fields.Get("cost"); cost.Given() {
		host.Cents = readCents(cost, "a host's cost", 0)
	}
	return host
}
