package placement

import (
	"cmp"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// A wiring holds the providers of each requirer on each wire.
type wiring map[wireEnd][]*inventory.Instance

// wire makes the layout's bindings. The solver knows nothing of the running ones, and a requirer
// must not be moved to another provider for no reason, so those stay wherever capacities allow.
func (l *Layout) wire(solved wiring, running *inventory.Inventory) {
	chosen := l.conserve(solved, running)
	if chosen == nil {
		chosen = solved
	}
	l.eachWireEnd(func(w topology.Wire, requirer *inventory.Instance) {
		providers := chosen[wireEnd{w.Name, requirer.Name}]
		slices.SortFunc(providers, func(a, b *inventory.Instance) int { return cmp.Compare(a.Number, b.Number) })
		for _, provider := range providers {
			l.bind(w, requirer.Name, provider.Name)
		}
	})
}

func (l *Layout) eachWireEnd(visit func(topology.Wire, *inventory.Instance)) {
	for _, s := range l.Topology.Services {
		wires := machineWires(s)
		for _, requirer := range l.replicas[s.Name] {
			for _, w := range wires {
				visit(w, requirer)
			}
		}
	}
}

// conserve keeps the running bindings and completes them, or returns nil if that leaves a requirer short.
func (l *Layout) conserve(solved wiring, running *inventory.Inventory) wiring {
	type socket struct{ instance, port string }
	chosen, load := wiring{}, map[socket]int{}
	take := func(w topology.Wire, requirer *inventory.Instance, candidates ...*inventory.Instance) {
		end, port := wireEnd{w.Name, requirer.Name}, portName(w)
		for _, provider := range candidates {
			if len(chosen[end]) == len(solved[end]) {
				return
			}
			at := socket{provider.Name, port}
			full := capacity(w) != solver.Unlimited && load[at] >= capacity(w)
			if !full && (!w.Local || provider.Machine == requirer.Machine) && (w.All || !slices.Contains(chosen[end], provider)) {
				chosen[end] = append(chosen[end], provider)
				load[at]++
			}
		}
	}
	l.eachWireEnd(func(w topology.Wire, requirer *inventory.Instance) {
		if w.All {
			take(w, requirer, solved[wireEnd{w.Name, requirer.Name}]...)
		}
	})
	for _, b := range running.BindingList() {
		w, known := l.wires[b.Wire]
		requirer, provider := l.instances[b.Requirer], l.instances[b.Provider]
		if known && !w.All && requirer != nil && provider != nil && provider.Service == w.To.Name {
			take(w, requirer, provider)
		}
	}
	complete := true
	l.eachWireEnd(func(w topology.Wire, requirer *inventory.Instance) {
		end := wireEnd{w.Name, requirer.Name}
		if !w.All {
			take(w, requirer, solved[end]...)
			take(w, requirer, l.replicas[w.To.Name]...)
		}
		complete = complete && len(chosen[end]) == len(solved[end])
	})
	if !complete {
		return nil
	}
	return chosen
}
