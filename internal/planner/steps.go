package planner

import (
	"fmt"
	"slices"
)

// A step is a Step before the plan is put in order.
type step struct {
	do      Verb
	machine string
	// owner is the instance that moves or is refreshed; link is what is bound or unbound.
	owner    *instance
	from, to *stage
	link     *link
}

// backward says whether the step undoes a state rather than entering one.
func (s *step) backward() bool { return s.from != nil && s.to.depth < s.from.depth }

type edge struct{ from, to int }

// turns holds the steps that enter or refresh a serial state, in order, and those that leave it.
type turns struct{ entering, leaving []int }

// addSteps lists all that has to be done, and the edges that no plan can do without.
func (s *system) addSteps(current, wanted Configuration, detours []detour) error {
	s.addBoots(current, wanted)
	for _, in := range s.instances {
		route, err := in.route(detours)
		if err != nil {
			return err
		}
		s.addChain(in, route)
	}
	s.tracePorts()
	s.traceDisputes()
	for _, l := range s.links {
		if err := s.addBinding(l); err != nil {
			return err
		}
	}
	s.addDestroys(current, wanted)
	s.addTurns()
	return nil
}

// add appends a step, which waits for its machine.
func (s *system) add(st step) int {
	id := len(s.steps)
	s.steps = append(s.steps, st)
	s.order(s.bootOf(st.machine), id)
	return id
}

func (s *system) order(from, to int) {
	if from != none && to != none {
		s.edges = append(s.edges, edge{from, to})
	}
}

func (s *system) bootOf(machine string) int {
	if boot, ok := s.boots[machine]; ok {
		return boot
	}
	return none
}

// addBoots starts the wanted machines, and stopped ones whose instances have to be removed.
func (s *system) addBoots(current, wanted Configuration) {
	s.boots = map[string]int{}
	running := setOf(current.Machines)
	for _, machine := range slices.Concat(wanted.Machines, machinesOf(current)) {
		if machine != "" && !running[machine] {
			running[machine] = true
			s.boots[machine] = s.add(step{do: Boot, machine: machine})
		}
	}
}

func (s *system) addDestroys(current, wanted Configuration) {
	kept, destroys := setOf(wanted.Machines), map[string]int{}
	for _, machine := range machinesOf(current) {
		if machine != "" && !kept[machine] {
			kept[machine] = true
			destroys[machine] = s.add(step{do: Destroy, machine: machine})
		}
	}
	for _, in := range s.instances {
		if destroy, ok := destroys[in.machine]; ok {
			s.order(last(in.chain), destroy)
		}
	}
}

// machinesOf lists the machines that exist, stopped or not, with repeats.
func machinesOf(c Configuration) []string {
	machines := slices.Clone(c.Machines)
	for _, in := range c.Instances {
		machines = append(machines, in.Machine)
	}
	return machines
}

// route returns the stages that the instance moves to, in order.
func (in *instance) route(detours []detour) ([]*stage, error) {
	var route []*stage
	at, end := in.start, in.goal
	if at == nowhere {
		at = in.life.first
		route = append(route, at)
	}
	if end == nowhere {
		end = in.life.first
	}
	for _, stop := range []*stage{in.refuge(at, detours), end} {
		leg, ok := in.life.path(at, stop)
		if !ok {
			return nil, noPlan(Wait{Instance: in.name,
				Reason: fmt.Sprintf("%s has no way from state %s to state %s", in.name, at.Name, stop.Name)})
		}
		route, at = append(route, leg...), stop
	}
	if in.goal == nowhere {
		route = append(route, nowhere)
	}
	return route, nil
}

// addChain takes an instance back as far as its route goes, refreshes the stale states that it
// has not left, and takes it forward.
func (s *system) addChain(in *instance, route []*stage) {
	at, stale := in.start, slices.Clone(in.stale)
	for ; len(route) > 0 && route[0].depth < at.depth; at, route = route[0], route[1:] {
		stale = slices.DeleteFunc(stale, func(name string) bool { return name == at.Name })
		s.addMove(in, at, route[0])
	}
	for i, name := range stale {
		if to := in.life.stages[name]; to != nil && in.goal != nowhere && !slices.Contains(stale[:i], name) {
			in.refreshes = append(in.refreshes, s.extend(in, step{do: Refresh, to: to}))
		}
	}
	for _, to := range route {
		s.addMove(in, at, to)
		at = to
	}
}

func (s *system) addMove(in *instance, from, to *stage) {
	do := Change
	if from == nowhere {
		do = Create
	} else if to == nowhere {
		do = Delete
	}
	in.moves = append(in.moves, s.extend(in, step{do: do, from: from, to: to}))
}

func (s *system) extend(in *instance, st step) int {
	st.owner, st.machine = in, in.machine
	id := s.add(st)
	if len(in.chain) > 0 {
		s.order(last(in.chain), id)
	}
	in.chain = append(in.chain, id)
	return id
}

// addBinding adds the step, if any, that makes, renews or removes a binding.
func (s *system) addBinding(l *link) error {
	provider, served := l.offer.provider, l.offer.served
	switch {
	case !l.wanted:
		l.unbind = s.add(step{do: Unbind, machine: provider.machine, link: l})
		for _, end := range []*instance{l.requirer, provider} {
			if end.goal == nowhere {
				s.order(l.unbind, last(end.chain))
			}
		}
	case l.had && (!l.stale || len(served) == 0):
	case len(served) == 0:
		return noPlan(waitFor(l.requirer, l.port, []string{provider.name},
			"%[1]s waits for %[3]s to provide %[2]s, which it does in no state on its way"))
	default:
		l.bind = s.add(step{do: Bind, machine: provider.machine, link: l})
		s.order(l.bind, last(served).close)
		if l.requirer.start == nowhere {
			s.order(l.requirer.chain[0], l.bind)
		}
	}
	return nil
}

// addTurns collects the steps of each serial state, and orders those that enter or refresh it.
func (s *system) addTurns() {
	byStage := map[*stage]*turns{}
	turnsOf := func(at *stage) *turns {
		if byStage[at] == nil {
			byStage[at] = &turns{}
			s.turns = append(s.turns, byStage[at])
		}
		return byStage[at]
	}
	for id := range s.steps {
		switch st := &s.steps[id]; {
		case st.backward() && st.from.Serial:
			t := turnsOf(st.from)
			t.leaving = append(t.leaving, id)
		case st.owner != nil && !st.backward() && st.to.Serial:
			t := turnsOf(st.to)
			if len(t.entering) > 0 {
				s.order(last(t.entering), id)
			}
			t.entering = append(t.entering, id)
		}
	}
}

// export returns the step as a plan shows it, without its place.
func (s *step) export() Step {
	out := Step{Do: s.do, Machine: s.machine}
	if s.owner != nil {
		out.Instance = s.owner.name
	}
	switch s.do {
	case Create:
		out.Type = s.owner.life.name
	case Change:
		out.From, out.To = s.from.Name, s.to.Name
	case Refresh:
		out.To = s.to.Name
	case Bind, Unbind:
		out.Port, out.Requirer, out.Provider = s.link.port, s.link.requirer.name, s.link.offer.provider.name
	}
	return out
}
