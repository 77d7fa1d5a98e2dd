package schedule

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// addEndpoints opens the ports that are public and closes those that no longer are.
func (b *builder) addEndpoints() {
	// After a crash, an endpoint may have outlived an instance whose name is now used on another machine.
	wanted, closing := map[string]string{}, map[string][]*node{}
	for _, e := range b.Layout.Endpoints {
		wanted[e.Key()] = e.Machine
	}
	// A port is closed before it is opened for another instance, and before its machine goes.
	concealed := map[string][]*node{}
	for _, e := range b.Inventory.EndpointList() {
		if wanted[e.Key()] != e.Machine {
			n := endpointStep(Conceal, "close", e)
			n.Offline = b.Layout.Machine(e.Machine) == nil
			n.Quiet, n.awaits = n.Offline, []render.Source{render.Booting(e.Machine)}
			concealed[e.Machine], closing[e.Key()] = append(concealed[e.Machine], n), []*node{n}
		}
	}
	for _, n := range b.graph.nodes {
		if n.Do == string(planner.Destroy) {
			n.after = append(n.after, concealed[n.Machine]...)
		}
	}
	for _, m := range b.Inventory.MachineList() {
		b.graph.nodes = append(b.graph.nodes, concealed[m.Name]...)
	}
	for _, e := range b.Layout.Endpoints {
		source := render.Exposing(e.Key())
		if known := b.Inventory.Endpoints[e.Key()]; known == nil || known.Host == "" || b.Pending[source] {
			n := b.graph.add(endpointStep(Expose, "open", e))
			n.yields, n.awaits, n.after = source, []render.Source{render.Booting(e.Machine)}, slices.Concat(concealed[e.Machine], closing[e.Key()])
		}
	}
}

func endpointStep(verb, word string, e *inventory.Endpoint) *node {
	return &node{Step: Step{Key: e.Key(), Step: report.Step{
		Do: verb, Machine: e.Machine, Service: e.Service, Instance: e.Instance,
		Title: fmt.Sprintf("%s port %d of %s to the public", word, e.Port, e.Instance),
	}}}
}

// addFoundings sees to it that each group with no healthy member gets a founder.
func (b *builder) addFoundings() {
	for _, s := range b.Layout.Topology.Services {
		peers := s.Component.Peers
		if peers == nil {
			continue
		}
		at := slices.IndexFunc(b.graph.nodes, func(n *node) bool {
			return n.Service == s.Name && n.yields == render.Entering(n.Instance, peers.State)
		})
		if at < 0 {
			continue
		}
		first, members := b.graph.nodes[at], Members(s, b.Inventory, b.seen.Lost())
		switch {
		case b.foundFromVolumes(s, first):
		case len(members) == 0:
			first.Founder = true
		case len(s.Component.State(peers.State).Check) == 0:
			// With no check, nothing can show that the group has stopped.
		case !slices.ContainsFunc(members, func(i *inventory.Instance) bool { return b.vouchesFor(i, peers.State) }):
			found := b.graph.add(&node{after: first.after, awaits: slices.Clone(first.awaits), Step: Step{Weight: taskWeight, Step: report.Step{
				Do: Found, Service: s.Name, To: peers.State,
				Title: fmt.Sprintf("start %s from its most advanced replica", s.Name), Reason: "no replica is healthy",
			}}})
			for _, member := range members {
				found.awaits = append(found.awaits, render.Booting(member.Machine))
			}
			first.after = []*node{found}
		}
	}
}

// vouchesFor reports whether a member is known to be in its group. The checks of a task that did
// not finish were not run.
func (b *builder) vouchesFor(member *inventory.Instance, state string) bool {
	return b.seen.Fault(member) == "" && member.Stage(state).Digest != "" && member.Stage(member.State).Digest != ""
}

// Members returns the instances that have joined a service's group and still exist, oldest first.
func Members(s *topology.Service, inv *inventory.Inventory, lost map[string]bool) []*inventory.Instance {
	return slices.DeleteFunc(inv.InstanceList(), func(i *inventory.Instance) bool {
		joined := slices.ContainsFunc(i.Entered(), func(stage *inventory.Stage) bool { return stage.Name == s.Component.Peers.State })
		return i.Service != s.Name || i.Component != s.Component.Name || !joined || lost[i.Machine]
	})
}

// bindingOf returns the binding that a step makes or undoes, or nil for any other step.
func (b *builder) bindingOf(n *node) *inventory.Binding {
	switch n.Do {
	case string(planner.Bind):
		return b.Layout.Binding(n.Key)
	case string(planner.Unbind):
		return b.Inventory.Bindings[n.Key]
	}
	return nil
}

// orderAdapters binds a requirer to the far end before its adapter, which acts on what the far end
// has prepared, and unbinds it in the other order.
func (b *builder) orderAdapters() {
	type link struct{ verb, requirer, requirement string }
	far, near := map[link][]*node{}, map[link][]*node{}
	for _, n := range b.graph.nodes {
		binding := b.bindingOf(n)
		if binding == nil {
			continue
		}
		l := link{n.Do, n.Requirer, binding.Requirement}
		if binding.Via {
			near[l] = append(near[l], n)
		} else if binding.Indirect {
			far[l] = append(far[l], n)
		}
	}
	for l, adapters := range near {
		earlier, later := far[l], adapters
		if l.verb == string(planner.Unbind) {
			earlier, later = later, earlier
		}
		for _, n := range later {
			n.after = append(n.after, earlier...)
		}
	}
}

// orderValues puts each step after those that yield the values it uses.
func (b *builder) orderValues() {
	sources := map[render.Source]*node{}
	for _, n := range b.graph.nodes {
		if n.yields != "" {
			sources[n.yields] = n
		}
	}
	for _, n := range b.graph.nodes {
		for _, source := range n.awaits {
			if before := sources[source]; before != nil && before != n {
				n.after = append(n.after, before)
			}
		}
	}
}
