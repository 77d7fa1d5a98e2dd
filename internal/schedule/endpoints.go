package schedule

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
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
			// Even on a machine that is going, since a run that is cut short may leave it standing.
			n.Lenient = b.Layout.Machine(e.Machine) == nil
			n.Quiet, n.awaits = n.Lenient, []render.Source{render.Booting(e.Machine)}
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
