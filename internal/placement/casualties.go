package placement

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// Casualties names the services that go down with these machines: those left with no replica or
// without their quorum, and then those that need them. Services that only run beside others are
// left out, since they are named by what they serve.
func (l *Layout) Casualties(machines ...string) []string {
	o := l.lose(machines...)
	var services []string
	for _, s := range l.Topology.Services {
		if n := len(l.replicas[s.Name]); n > 0 && o.replicasDown[s.Name] == n && !s.Follows() {
			services = append(services, s.Name)
		}
	}
	return services
}

// Fallen returns the set of instances that cannot work while a machine is down: its own, and those
// that need them.
func (l *Layout) Fallen(machine string) map[string]bool { return l.lose(machine).down }

// lose plays the loss of some machines through.
func (l *Layout) lose(machines ...string) *outage {
	o := &outage{Layout: l, down: map[string]bool{}, replicasDown: map[string]int{}, providersDown: map[wireEnd]int{}}
	for _, machine := range machines {
		for _, i := range l.On(machine) {
			o.fail(i)
		}
	}
	return o
}

func (l *Layout) indexDependents() {
	l.dependents, l.tenants = map[string][]*inventory.Binding{}, map[string][]*inventory.Instance{}
	for _, b := range l.Bindings {
		// What only an earlier state needed is not missed later.
		w := l.Wire(b)
		if slices.Contains(w.Link.Requirer.Goal().Needs, b.Requirement) {
			l.dependents[b.Provider] = append(l.dependents[b.Provider], b)
		}
	}
	for _, i := range l.Instances {
		if !l.machines[i.Machine].Managed {
			l.tenants[i.Machine] = append(l.tenants[i.Machine], i)
		}
	}
}

// An outage spreads from instance to instance.
type outage struct {
	*Layout
	down          map[string]bool
	replicasDown  map[string]int
	providersDown map[wireEnd]int
}

func (o *outage) fail(i *inventory.Instance) {
	if o.down[i.Name] {
		return
	}
	o.down[i.Name] = true
	o.replicasDown[i.Service]++
	if replicas := o.replicas[i.Service]; quorumJustLost(o.Service(i), len(replicas), o.replicasDown[i.Service]) {
		for _, peer := range replicas {
			o.fail(peer)
		}
	}
	for _, b := range o.dependents[i.Name] {
		end := wireEnd{b.Wire, b.Requirer}
		if o.providersDown[end]++; o.providersDown[end] == len(o.providers[end]) {
			o.fail(o.instances[b.Requirer])
		}
	}
}

func quorumJustLost(s *topology.Service, replicas, down int) bool {
	return s.Component.Replicas.Quorum && down == replicas-replicas/2
}

// On returns the instances of a machine.
func (l *Layout) On(machine string) []*inventory.Instance {
	l.indexed.Do(l.indexDependents)
	return l.tenants[machine]
}
