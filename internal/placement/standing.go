package placement

import (
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// Standing returns the layout of what runs now, without what the topology no longer has.
func Standing(t *topology.Topology, running *inventory.Inventory) *Layout {
	l := newLayout(t)
	l.Volumes = running.VolumeList()
	l.Cents, l.Bound, l.Optimal = running.Cents(), running.Cents(), true
	for _, m := range running.MachineList() {
		l.addMachine(m)
	}
	for _, i := range running.InstanceList() {
		if s := l.Service(i); s != nil && s.Component.Name == i.Component {
			l.Instances = append(l.Instances, i)
			l.addReplica(i)
		}
	}
	for _, s := range t.Services {
		l.addEndpoints(s)
	}
	l.eachWireEnd(func(w topology.Wire, requirer *inventory.Instance) {
		// A binding to an adapter means nothing without one to the far end.
		if w.To == w.Link.Adapter && len(l.Providers(w.Link.Wires()[0].Name, requirer.Name)) == 0 {
			return
		}
		for _, provider := range l.replicas[w.To.Name] {
			if running.Bindings[inventory.BindingKey(w.Name, requirer.Name, provider.Name)] != nil {
				l.bind(w, requirer.Name, provider.Name)
			}
		}
	})
	return l
}
