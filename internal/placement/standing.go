package placement

import (
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// Standing returns the layout of what runs now, without what the topology no longer has.
func Standing(t *topology.Topology, running *inventory.Inventory) *Layout {
	l := newLayout(t)
	l.Volumes = running.VolumeList()
	l.Machines, l.Cents, l.Bound, l.Optimal = running.MachineList(), running.Cents(), running.Cents(), true
	for _, m := range l.Machines {
		l.machines[m.Name] = m
	}
	for _, i := range running.InstanceList() {
		if s := l.Service(i); s != nil && s.Component.Name == i.Component {
			l.Instances, l.instances[i.Name] = append(l.Instances, i), i
			l.replicas[s.Name] = append(l.replicas[s.Name], i)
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
