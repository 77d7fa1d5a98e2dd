// Package placement puts a topology on machines: it words the problem for the solver, keeps what
// is running where it is, and names the answer.
package placement

import (
	"sync"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// A Layout is the wanted configuration of a deployment. Its records hold no history.
type Layout struct {
	Topology *topology.Topology
	// Machines and each service's Instances are oldest first.
	Machines  []*inventory.Machine
	Instances []*inventory.Instance
	Volumes   []*inventory.Volume
	Bindings  []*inventory.Binding
	Endpoints []*inventory.Endpoint
	// Addresses and DNSRecords lead domains to their fronts.
	Addresses  []*inventory.Address
	DNSRecords []*inventory.DNSRecord
	// Displaced lists running instances that are wanted, but cannot stay where they are.
	Displaced []*inventory.Instance

	Cents, Bound int64
	Optimal      bool

	machines  map[string]*inventory.Machine
	instances map[string]*inventory.Instance
	bindings  map[string]*inventory.Binding
	replicas  map[string][]*inventory.Instance
	providers map[wireEnd][]*inventory.Binding
	wires     map[string]topology.Wire
	// dependents holds the bindings that each instance serves, and tenants each machine's instances.
	// On fills them once, since the steps of a run call it in parallel.
	indexed    sync.Once
	dependents map[string][]*inventory.Binding
	tenants    map[string][]*inventory.Instance
}

type wireEnd struct{ wire, requirer string }

// Machine returns the named machine, or nil.
func (l *Layout) Machine(name string) *inventory.Machine { return l.machines[name] }

// Instance returns the named instance, or nil.
func (l *Layout) Instance(name string) *inventory.Instance { return l.instances[name] }

// Binding returns the binding with that key, or nil.
func (l *Layout) Binding(key string) *inventory.Binding { return l.bindings[key] }

// Replicas returns the instances of a service, oldest first.
func (l *Layout) Replicas(service string) []*inventory.Instance { return l.replicas[service] }

// Providers returns a requirer's bindings on one wire, oldest provider first.
func (l *Layout) Providers(wire, requirer string) []*inventory.Binding {
	return l.providers[wireEnd{wire, requirer}]
}

// Wire returns the wire on which a binding lies.
func (l *Layout) Wire(b *inventory.Binding) topology.Wire { return l.wires[b.Wire] }

// Crosses reports whether a binding joins machines of different targets.
func (l *Layout) Crosses(b *inventory.Binding) bool {
	from, to := l.machines[l.instances[b.Requirer].Machine], l.machines[l.instances[b.Provider].Machine]
	return from.Target != to.Target && !to.Managed
}

// Service returns the service of an instance.
func (l *Layout) Service(i *inventory.Instance) *topology.Service {
	return l.Topology.Service(i.Service)
}

func newLayout(t *topology.Topology) *Layout {
	l := &Layout{
		Topology: t,
		machines: map[string]*inventory.Machine{}, instances: map[string]*inventory.Instance{},
		bindings: map[string]*inventory.Binding{}, replicas: map[string][]*inventory.Instance{},
		providers: map[wireEnd][]*inventory.Binding{}, wires: map[string]topology.Wire{},
	}
	for _, s := range t.Services {
		for _, w := range s.Wires() {
			l.wires[w.Name] = w
		}
	}
	return l
}

// Empty returns the layout of a deployment that is to be removed.
func Empty() *Layout {
	l := newLayout(&topology.Topology{})
	l.Optimal = true
	return l
}

func (l *Layout) addMachine(m *inventory.Machine) {
	l.Machines, l.machines[m.Name] = append(l.Machines, m), m
}

// addReplica leaves Instances to the caller, which knows their order.
func (l *Layout) addReplica(i *inventory.Instance) {
	l.instances[i.Name], l.replicas[i.Service] = i, append(l.replicas[i.Service], i)
}

func (l *Layout) bind(w topology.Wire, requirer, provider string) {
	b := &inventory.Binding{
		Wire: w.Name, Requirer: requirer, Provider: provider,
		Requirement: w.Link.Requirement.Name, Port: w.Link.Requirement.Port,
		Via: w.To == w.Link.Adapter, Late: w.Link.Requirement.Late,
	}
	b.Indirect = w.Link.Adapter != nil && !b.Via
	l.addBinding(b)
}

func (l *Layout) addBinding(b *inventory.Binding) {
	end := wireEnd{b.Wire, b.Requirer}
	l.Bindings = append(l.Bindings, b)
	l.bindings[b.Key()] = b
	l.providers[end] = append(l.providers[end], b)
}
