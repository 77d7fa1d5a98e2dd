package schedule

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// model words the change for the planner. Each service is a type, and each wire a port. The solver
// has seen to capacities, so the ports here have none.
func (b *builder) model() (types []planner.Type, current, wanted planner.Configuration) {
	lifecycles := map[string]*lifecycle{}
	var order []*lifecycle
	for _, s := range b.Layout.Topology.Services {
		lifecycles[s.Name] = wantedLifecycle(s)
		order = append(order, lifecycles[s.Name])
	}
	for _, m := range b.Layout.Machines {
		wanted.Machines = append(wanted.Machines, m.Name)
	}
	for _, i := range b.unwellFirst() {
		wanted.Instances = append(wanted.Instances, planner.Instance{Name: i.Name, Type: i.Service, State: b.Layout.Service(i).Goal().Name, Machine: i.Machine})
	}
	for _, binding := range b.Layout.Bindings {
		wanted.Bindings = append(wanted.Bindings, planner.Binding{Port: binding.Wire, Requirer: binding.Requirer, Provider: binding.Provider})
	}

	current.Machines = b.newClouds()
	for _, m := range b.Inventory.MachineList() {
		// A machine that is left out gets a boot; one that is going is not booted for that.
		if b.usable(m.Name) || b.Layout.Machine(m.Name) == nil {
			current.Machines = append(current.Machines, m.Name)
		}
	}
	bindings := map[string][]*inventory.Binding{}
	for _, binding := range b.Inventory.BindingList() {
		bindings[binding.Requirer] = append(bindings[binding.Requirer], binding)
		bindings[binding.Provider] = append(bindings[binding.Provider], binding)
		_, stale := b.stale[render.Binding(binding.Key())]
		current.Bindings = append(current.Bindings, planner.Binding{Port: binding.Wire, Requirer: binding.Requirer, Provider: binding.Provider, Stale: stale})
	}
	for _, i := range b.Inventory.InstanceList() {
		name := i.Service
		if s := b.Layout.Service(i); s == nil || s.Component.Name != i.Component {
			name = i.Service + " (" + i.Component + ", leaving)"
		}
		if lifecycles[name] == nil {
			lifecycles[name] = newLifecycle(name)
			order = append(order, lifecycles[name])
		}
		lifecycles[name].graft(i, bindings[i.Name])
		current.Instances = append(current.Instances, planner.Instance{Name: i.Name, Type: name, State: i.State, Machine: i.Machine, Stale: b.staleStates(i)})
	}
	for _, l := range order {
		types = append(types, l.Type)
	}
	return types, current, wanted
}

func (b *builder) staleStates(i *inventory.Instance) []string {
	if b.Layout.Instance(i.Name) == nil {
		return nil
	}
	var states []string
	for _, state := range b.Layout.Service(i).Path {
		if _, stale := b.stale[render.Entering(i.Name, state.Name)]; stale {
			states = append(states, state.Name)
		}
	}
	return states
}

// A lifecycle is a planner's type in the making: a tree of states.
type lifecycle struct {
	planner.Type
	// onPath counts the states, at the start, that the design's own path consists of.
	onPath int
}

func newLifecycle(name string) *lifecycle {
	return &lifecycle{Type: planner.Type{Name: name, States: []planner.State{{Name: knowledgebase.Absent}}}, onPath: 1}
}

func (l *lifecycle) index(state string) int {
	return slices.IndexFunc(l.States, func(s planner.State) bool { return s.Name == state })
}

// grow adds a state, one step from its parent and back, and returns its index.
func (l *lifecycle) grow(parent int, name string) int {
	l.States[parent].Next = append(l.States[parent].Next, name)
	l.States = append(l.States, planner.State{
		Name: name, Next: []string{l.States[parent].Name}, Provides: map[string]int{}, Requires: map[string]int{},
	})
	return len(l.States) - 1
}

func wantedLifecycle(s *topology.Service) *lifecycle {
	l := newLifecycle(s.Name)
	wires := s.Wires()
	for parent, state := range s.Path {
		at := l.grow(parent, state.Name)
		out := &l.States[at]
		out.Serial = s.Component.Peers != nil && s.Component.Peers.State == state.Name
		for _, w := range wires {
			if slices.Contains(state.Needs, w.Link.Requirement.Name) {
				out.Requires[w.Name] = w.Count
			}
		}
		for _, client := range s.Clients {
			for _, w := range client.Wires() {
				if w.To == s && slices.Contains(state.Serves, client.Requirement.Port) {
					out.Provides[w.Name] = planner.Unlimited
				}
			}
		}
	}
	l.onPath = len(l.States)
	return l
}

// graft adds the states that an instance must leave and that the design no longer leads through,
// as the inventory remembers them.
func (l *lifecycle) graft(i *inventory.Instance, bindings []*inventory.Binding) {
	entered := i.Entered()
	parent, first := 0, 0
	for depth, stage := range entered {
		if at := l.index(stage.Name); at >= 0 && at < l.onPath {
			parent, first = at, depth+1
		}
	}
	for _, stage := range entered[first:] {
		at := l.index(stage.Name)
		if at < 0 {
			at = l.grow(parent, stage.Name)
		}
		for _, binding := range bindings {
			if binding.Requirer == i.Name && slices.Contains(stage.Needs, binding.Requirement) {
				l.States[at].Requires[binding.Wire] = 1
			}
			if binding.Provider == i.Name && slices.Contains(stage.Serves, binding.Port) {
				l.States[at].Provides[binding.Wire] = planner.Unlimited
			}
		}
		parent = at
	}
}
