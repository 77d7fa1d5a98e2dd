package schedule

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
)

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

// orderLateBindings makes such a binding only after its requirer has entered the states that do
// without it, and undoes it before the requirer leaves any of them.
func (b *builder) orderLateBindings() {
	changes := map[string][]*node{}
	for _, n := range b.graph.nodes {
		if n.Do == string(planner.Change) || n.Do == string(planner.Refresh) {
			changes[n.Instance] = append(changes[n.Instance], n)
		}
	}
	for _, n := range b.graph.nodes {
		binding := b.bindingOf(n)
		if binding == nil || !binding.Late {
			continue
		}
		for _, change := range changes[n.Requirer] {
			switch {
			case n.Do == string(planner.Bind) && !change.Leave && b.doesWithout(change, binding):
				precede(change, n)
			case n.Do == string(planner.Unbind) && change.Leave:
				precede(n, change)
			}
		}
	}
}

func (b *builder) doesWithout(change *node, binding *inventory.Binding) bool {
	state := b.Layout.Service(b.Layout.Instance(change.Instance)).Component.State(change.To)
	return !slices.Contains(state.Needs, binding.Requirement)
}
