package planner

import "fmt"

// A system is both configurations merged, with the steps that lead from one to the other.
type system struct {
	// instances holds the wanted ones in their order, then those to remove.
	instances []*instance
	links     []*link
	demands   []*demand
	offers    []*offer
	disputes  []*dispute
	disputed  map[string]*dispute

	steps []step
	// edges hold in every plan, whatever else is decided.
	edges []edge
	boots map[string]int
	// turns lists the steps of each serial state.
	turns []*turns
	// strict makes the way back through a lifecycle meet its requirements, as the way forward must.
	strict bool
}

// An instance goes from start to goal, either of which may be nowhere.
type instance struct {
	name, machine string
	life          *lifecycle
	start, goal   *stage
	stale         []string
	demands       map[string]*demand
	offers        map[string]*offer
	// chain is its own steps in order. Of those, moves change its stage and refreshes do not.
	chain, moves, refreshes []int
}

// A link is a binding of either configuration.
type link struct {
	*demand
	offer              *offer
	had, wanted, stale bool
	bind, unbind       int
	// index is its place in system.links.
	index int
}

// A demand is a port as one instance requires it.
type demand struct {
	requirer *instance
	port     string
	links    []*link
	// self is the link to the requirer's own port, if there is one.
	self *link
	// needed is when the requirer needs the port.
	needed []span
	// usable counts the links whose provider serves the port at some time.
	usable int
	index  int
}

// An offer is a port as one instance provides it.
type offer struct {
	provider *instance
	port     string
	links    []*link
	// served is when the provider serves the port.
	served []span
	index  int
}

// A dispute is a port that some instance conflicts with at some time.
type dispute struct {
	port               string
	excluded, provided []span
	index              int
}

func newSystem(lifecycles map[string]*lifecycle, current, wanted Configuration) (*system, error) {
	m := merger{system: &system{}, lifecycles: lifecycles,
		named: make(map[string]*instance, len(wanted.Instances)), joined: make(map[Binding]*link, len(wanted.Bindings))}
	if err := m.addWanted(wanted); err != nil {
		return nil, fmt.Errorf("in the wanted configuration, %w", err)
	}
	if err := m.addCurrent(current); err != nil {
		return nil, fmt.Errorf("in the current configuration, %w", err)
	}
	return m.system, nil
}

// A merger reads configurations into a system.
type merger struct {
	*system
	lifecycles map[string]*lifecycle
	named      map[string]*instance
	joined     map[Binding]*link
}

func (m *merger) addWanted(c Configuration) error {
	machines := setOf(c.Machines)
	for _, listed := range c.Instances {
		in, at, err := m.instance(listed)
		switch {
		case err != nil:
			return err
		case in.goal != nowhere:
			return fmt.Errorf("instance %q is listed twice", in.name)
		case in.machine != "" && !machines[in.machine]:
			return fmt.Errorf("instance %q is on unknown machine %q", in.name, in.machine)
		}
		in.goal = at
	}
	for _, b := range c.Bindings {
		for _, end := range []string{b.Requirer, b.Provider} {
			if m.named[end] == nil {
				return fmt.Errorf("a binding of port %q names unknown instance %q", b.Port, end)
			}
		}
		m.link(b).wanted = true
	}
	return nil
}

func (m *merger) addCurrent(c Configuration) error {
	for _, listed := range c.Instances {
		in, at, err := m.instance(listed)
		if err != nil {
			return err
		}
		if in.start != nowhere {
			return fmt.Errorf("instance %q is listed twice", in.name)
		}
		in.start, in.stale = at, listed.Stale
	}
	exists := func(name string) bool { return m.named[name] != nil && m.named[name].start != nowhere }
	for _, b := range c.Bindings {
		// A binding is lost with either of its ends.
		if exists(b.Requirer) && exists(b.Provider) {
			l := m.link(b)
			l.had, l.stale = true, l.stale || b.Stale
		}
	}
	return nil
}

// instance finds or adds the instance, and returns it with the stage in which it is listed.
func (m *merger) instance(listed Instance) (*instance, *stage, error) {
	life := m.lifecycles[listed.Type]
	if life == nil {
		return nil, nil, fmt.Errorf("instance %q has unknown type %q", listed.Name, listed.Type)
	}
	at := life.stages[listed.State]
	if at == nil {
		return nil, nil, fmt.Errorf("instance %q is in state %q, which type %q lacks", listed.Name, listed.State, listed.Type)
	}
	in := m.named[listed.Name]
	if in == nil {
		in = &instance{name: listed.Name, machine: listed.Machine, life: life, start: nowhere, goal: nowhere}
		m.named[in.name] = in
		m.instances = append(m.instances, in)
	}
	if in.life != life || in.machine != listed.Machine {
		return nil, nil, fmt.Errorf("instance %q is also listed with another type or machine; give the new one another name", in.name)
	}
	return in, at, nil
}

func (m *merger) link(b Binding) *link {
	b.Stale = false
	if l := m.joined[b]; l != nil {
		return l
	}
	d, o := m.demand(m.named[b.Requirer], b.Port), m.offer(m.named[b.Provider], b.Port)
	l := &link{demand: d, offer: o, bind: none, unbind: none, index: len(m.links)}
	d.links, o.links, m.links = append(d.links, l), append(o.links, l), append(m.links, l)
	if d.requirer == o.provider {
		d.self = l
	}
	m.joined[b] = l
	return l
}

func (s *system) demand(in *instance, port string) *demand {
	if in.demands == nil {
		in.demands = map[string]*demand{}
	}
	if in.demands[port] == nil {
		in.demands[port] = &demand{requirer: in, port: port, index: len(s.demands)}
		s.demands = append(s.demands, in.demands[port])
	}
	return in.demands[port]
}

func (s *system) offer(in *instance, port string) *offer {
	if in.offers == nil {
		in.offers = map[string]*offer{}
	}
	if in.offers[port] == nil {
		in.offers[port] = &offer{provider: in, port: port, index: len(s.offers)}
		s.offers = append(s.offers, in.offers[port])
	}
	return in.offers[port]
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
