package schedule

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/planner"
)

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
			case n.Do == string(planner.Bind) && !change.Leave && b.doesWithout(change, binding) && !waitsFor(change, n, map[*node]bool{}):
				n.after = append(n.after, change)
			case n.Do == string(planner.Unbind) && change.Leave && !waitsFor(n, change, map[*node]bool{}):
				change.after = append(change.after, n)
			}
		}
	}
}

func (b *builder) doesWithout(change *node, binding *inventory.Binding) bool {
	state := b.Layout.Service(b.Layout.Instance(change.Instance)).Component.State(change.To)
	return !slices.Contains(state.Needs, binding.Requirement)
}

func waitsFor(n, other *node, seen map[*node]bool) bool {
	return slices.ContainsFunc(n.after, func(before *node) bool {
		visited := seen[before]
		seen[before] = true
		return before == other || !visited && waitsFor(before, other, seen)
	})
}
