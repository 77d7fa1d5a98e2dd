package toscaimport

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

// A role says what a node becomes.
type role int

const (
	scripted role = iota // a service with a generated component
	machine              // the same, on a machine that no other Compute node shares
	listed               // a service of a component from the catalog or the archive
	cloud                // a target
	passive              // nothing: it only holds values
)

// A unit is a node on its way to becoming a service.
type unit struct {
	*toscamodel.Node
	role    role
	service string
	// component is that of a listed unit.
	component *knowledgebase.Component
	// host is the unit that it runs on, and cloud the target's, or nil.
	host, cloud *unit
	// target is the id of a cloud unit's target.
	target string
	// sizing says what its machine must have, if it has no host.
	sizing []toscamodel.Condition
	// links are its requirements, and clients the links that end here.
	links, clients []*link
	requirements   *names
	// named holds the aliases of a listed unit's bindings, by whether they are events.
	named map[bool]*names
	// entry is its service, once the design has it.
	entry *design.Service
	// generated is nil unless it gets a component of its own.
	generated *generated
}

func (u *unit) scope() toscamodel.Scope { return toscamodel.Scope{Node: u.Node} }

func (u *unit) String() string { return diag.Quote(u.Name) }

// bottom is the unit at the foot of the stack that this one is in.
func (u *unit) bottom() *unit {
	for u.host != nil {
		u = u.host
	}
	return u
}

func (u *unit) generates() bool { return u.role == scripted || u.role == machine }

// metadata looks a key up in a node or the like, and then in its type and that type's ancestors.
func metadata(own map[string]string, t *toscamodel.Type, key string) string {
	value := own[key]
	for ; value == "" && t != nil; t = t.Parent {
		value = t.Metadata[key]
	}
	return value
}

func isCompute(t *toscamodel.Type) bool {
	return t.Is("tosca.nodes.Compute") || t.Is("tosca.nodes.Abstract.Compute") || t.Is("Compute")
}

func implemented(interfaces toscamodel.Interfaces) bool {
	return slices.ContainsFunc(interfaces, func(i *toscamodel.Interface) bool {
		return slices.ContainsFunc(i.Operations, func(op *toscamodel.Operation) bool { return op.Implementation != nil })
	})
}

func (tr *translation) classify() {
	tr.readComponents()
	for _, n := range tr.template.Nodes {
		u := &unit{Node: n, requirements: newNames('_', longName)}
		switch name := metadata(nil, n.Type, toscaprofile.ComponentKey); {
		case metadata(nil, n.Type, toscaprofile.TargetKey) != "":
			u.role = cloud
		case name != "":
			if u.role, u.component = listed, tr.catalog.Component(name); u.component == nil {
				tr.problems.Add(n.At, "there is no component "+diag.Quote(name), "add the folder that holds it with --catalog")
			}
		case isCompute(n.Type):
			u.role = machine
		}
		tr.add(u)
		tr.checkNode(u)
	}
}

func (tr *translation) add(u *unit) {
	if u.role != cloud {
		u.service = tr.services.take(u.Name)
	}
	tr.units, tr.byNode[u.Node] = append(tr.units, u), u
}

// infrastructure lists the types that an orchestrator is to provide by itself, and what Lipari has instead.
var infrastructure = []struct{ typeName, instead string }{
	{"tosca.nodes.Storage.BlockStorage", "ask for the room with the machine's disk_size"},
	{"tosca.nodes.BlockStorage", "ask for the room with the machine's disk_size"},
	{"tosca.nodes.Storage.ObjectStorage", `use a type that "lipari tosca profile" lists`},
	{"tosca.nodes.ObjectStorage", `use a type that "lipari tosca profile" lists`},
	{"tosca.nodes.LoadBalancer", "give it operations and a host"},
	{"tosca.nodes.Container.Application", "give it operations that start the container"},
}

// checkNode names what a node asks for and will not get.
func (tr *translation) checkNode(u *unit) {
	runs := implemented(u.Interfaces)
	switch {
	case slices.Contains(u.Directives, "substitute") || slices.Contains(u.Directives, "substitutable"):
		tr.obstacle(u.At, "write the nodes that stand for it", "%s is to be substituted by another template, which Lipari does not do", u)
	case u.role == machine && u.Filter != nil:
		u.sizing = u.Filter.Conditions
	case u.role == scripted && (u.Filter != nil || slices.Contains(u.Directives, "select") || slices.Contains(u.Directives, "selectable")):
		tr.obstacle(u.At, "describe it in the template", "%s is to be selected from nodes that exist already, and Lipari knows of none", u)
	case runs && !u.generates():
		tr.obstacle(u.At, "put them in a node that depends on it", "%s is of a type that Lipari deploys by itself, so it cannot have operations of its own", u)
	case !runs && u.role == scripted:
		tr.nameIdle(u)
	}
	for _, i := range u.Interfaces {
		for _, n := range i.Notifications {
			tr.note(n.At, "Lipari does not listen for the notification %s of %s", n.Name, u)
		}
	}
}

func (tr *translation) nameIdle(u *unit) {
	for _, kind := range infrastructure {
		if u.Type.Is(kind.typeName) {
			tr.obstacle(u.At, kind.instead, "%s is a %s without operations, which Lipari cannot provide", u, kind.typeName)
			return
		}
	}
	if u.Type.Is("tosca.nodes.network.Network") || u.Type.Is("tosca.nodes.network.Port") {
		tr.note(u.At, "%s is not made: a deployment's machines share one private network", u)
	} else {
		tr.note(u.At, "%s has no operation with an implementation, so nothing is run for it", u)
	}
}
