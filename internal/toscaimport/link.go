package toscaimport

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

// A link is a requirement of one unit that another meets.
type link struct {
	from, to *unit
	// name is the requirement's in the component of from.
	name string
	// requirement is nil if the link only carries values.
	requirement *toscamodel.Requirement
	// needed is the first state in which from needs it, and served the first in which to serves it.
	needed, served state
	// returns holds the templates of the values that it carries, by name.
	returns map[string]string
	// port is that of a listed unit, and nil if to gets a port for this link alone.
	port *knowledgebase.Port
	// late marks a link that tells to of a source that has started.
	late bool
}

func (l *link) portName() string {
	if l.port != nil {
		return l.port.Name
	}
	return l.to.service + "-for-" + l.from.service + "_" + l.name
}

func (tr *translation) connect(from, to *unit, name string, needed, served state) *link {
	l := &link{from: from, to: to, name: from.requirements.take(name), needed: needed, served: served, returns: map[string]string{}}
	from.links, to.clients = append(from.links, l), append(to.clients, l)
	return l
}

// reaches tells whether a node requires another, at any remove.
func reaches(from, to *toscamodel.Node, seen map[*toscamodel.Node]bool) bool {
	if from == to {
		return true
	}
	visited := seen[from]
	seen[from] = true
	return !visited && slices.ContainsFunc(from.Requirements, func(r *toscamodel.Requirement) bool {
		return r.Target != nil && reaches(r.Target, to, seen)
	})
}

func (u *unit) dependsOn(other *unit) bool {
	return reaches(u.Node, other.Node, map[*toscamodel.Node]bool{})
}

func (tr *translation) completeRequirements() {
	for _, u := range tr.units {
		for _, r := range u.Requirements {
			if n := tr.fix(r.Count, u.scope()); n.Given() && n.Number != 1 {
				tr.note(r.At, "the count of %s is not kept: %s is related to every instance of one node", diag.Quote(r.Name), u)
			}
			if r.Target == nil && u.role != cloud {
				tr.complete(u, r)
			}
		}
	}
}

// complete meets an open requirement with a node of the template, or else with a machine or a
// component that Lipari adds.
func (tr *translation) complete(u *unit, r *toscamodel.Requirement) {
	var fitting []string
	for _, candidate := range tr.units {
		capability, meets := tr.fixer().Meets(candidate.Node, r)
		if !meets || candidate.dependsOn(u) {
			continue
		}
		if fitting = append(fitting, candidate.String()); len(fitting) == 1 {
			r.Target, r.Capability = candidate.Node, capability
		}
	}
	port := metadata(nil, r.CapabilityType, toscaprofile.PortKey)
	switch {
	case len(fitting) > 1:
		tr.note(r.At, "%s leaves its %s open, and gets the first that fits of %s", u, r.Name, strings.Join(fitting, ", "))
	case len(fitting) == 1:
	case port != "" && u.role == listed: // the design adds a provider, as for any component
	case port != "":
		tr.provide(u, r, port)
	case r.Hosts() && (r.NodeType == nil || isCompute(r.NodeType) || r.NodeType.Parent == nil):
		if r.Filter != nil {
			u.sizing = r.Filter.Conditions
		}
	case r.Optional:
		tr.note(r.At, "no node fits the optional requirement %s of %s, so it stays unmet", diag.Quote(r.Name), u)
	default:
		tr.obstacle(r.At, "add one, and name it here", "no node of the template fits the requirement %s of %s", diag.Quote(r.Name), u)
	}
}

// provide adds a node for a component that has a port.
func (tr *translation) provide(u *unit, r *toscamodel.Requirement, port string) {
	providers := tr.catalog.Providers(port)
	if wanted := metadata(nil, r.NodeType, toscaprofile.ComponentKey); wanted != "" {
		providers = slices.DeleteFunc(providers, func(c *knowledgebase.Component) bool { return c.Name != wanted })
	}
	if len(providers) != 1 {
		var types []string
		for _, c := range providers {
			types = append(types, toscaprofile.NodeType(c.Name))
		}
		tr.obstacle(r.At, diag.Suggest("", types), `%s must say with "node" which type meets its %s`, u, r.Name)
		return
	}
	n := &toscamodel.Node{Entity: toscamodel.Entity{At: r.At, Name: providers[0].Name, Type: r.NodeType}}
	for _, name := range toscaprofile.Attributes(providers[0]) {
		n.Attributes = append(n.Attributes, &toscamodel.Property{At: r.At, Name: name})
	}
	r.Target, r.Capability = n, &toscamodel.Capability{Entity: toscamodel.Entity{At: r.At, Name: port, Type: r.CapabilityType}}
	n.Capabilities = []*toscamodel.Capability{r.Capability}
	tr.add(&unit{Node: n, role: listed, component: providers[0], requirements: newNames('_', longName)})
}

func (tr *translation) link() {
	tr.findPassive()
	for _, u := range tr.units {
		for _, r := range u.Requirements {
			switch to := tr.byNode[r.Target]; {
			case to == nil || to.role == passive:
			case to.role == cloud:
				u.cloud = to
			case u.role == cloud:
				tr.note(r.At, "%s is a target, so it does not wait for %s", u, to)
			case r.Hosts() && u.host == nil && to.generates():
				u.host = to
			}
		}
	}
	for _, u := range tr.units {
		if !u.generates() {
			continue
		}
		u.generated = newGenerated()
		for _, r := range u.Requirements {
			if to := tr.byNode[r.Target]; to != nil && to.role != passive && to.role != cloud {
				tr.linkRequirement(u, to, r)
			}
		}
	}
}

func (tr *translation) linkRequirement(u, to *unit, r *toscamodel.Requirement) {
	var port *knowledgebase.Port
	if to.role == listed {
		if port = tr.portOf(to, r); port == nil {
			return
		}
	}
	l := tr.connect(u, to, r.Name, created, running)
	l.requirement, l.port = r, port
}

// portOf returns the port of a listed unit that a requirement is for, or nil after saying why not.
func (tr *translation) portOf(to *unit, r *toscamodel.Requirement) *knowledgebase.Port {
	if r.Capability != nil {
		if port := to.component.Port(metadata(nil, r.Capability.Type, toscaprofile.PortKey)); port != nil {
			return port
		}
	}
	ports := toscaprofile.Ports(to.component)
	if len(ports) == 1 {
		return ports[0]
	}
	var capabilities []string
	for _, port := range ports {
		capabilities = append(capabilities, port.Name)
	}
	tr.obstacle(r.At, diag.Suggest("", capabilities), `the requirement %s must name a "capability" of %s`, diag.Quote(r.Name), to)
	return nil
}

// findPassive spares a machine the nodes that run nothing, hold nothing and wait for nothing.
func (tr *translation) findPassive() {
	busy := map[*toscamodel.Node]bool{}
	for _, u := range tr.units {
		for _, r := range u.Requirements {
			busy[r.Target] = busy[r.Target] || r.Hosts() || implemented(r.Relationship.Interfaces)
			busy[u.Node] = busy[u.Node] || r.Target != nil || r.Hosts()
		}
	}
	for _, u := range tr.units {
		if u.role == scripted && !busy[u.Node] && !implemented(u.Interfaces) && len(u.Artifacts) == 0 {
			u.role = passive
		}
	}
}
