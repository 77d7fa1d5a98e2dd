package planner

import (
	"fmt"
	"maps"
	"slices"
)

var ports = []string{"p", "q", "r"}

// A generator makes random problems.
type generator struct {
	// below returns a number from 0 to n-1.
	below             func(n int) int
	instances, states int
	// plain makes lifecycles as components usually are: a state keeps its parent's ports, with no
	// capacity, conflict or serial state.
	plain bool
}

func (g generator) oneIn(n int) bool { return g.below(n) == n-1 }

func (g generator) types() []Type {
	types := []Type{{Name: "a"}, {Name: "b"}, {Name: "c"}}
	for i := range types {
		t := &types[i]
		t.States = []State{{Name: "absent"}}
		for n := range 1 + g.below(g.states) {
			parent := n
			if g.oneIn(4) {
				parent = g.below(n + 1)
			}
			addState(t, parent, g.state(fmt.Sprint("s", n+1), t.States[parent]))
		}
	}
	return types
}

func (g generator) state(name string, parent State) State {
	s := State{Name: name, Provides: map[string]int{}, Requires: map[string]int{}, Serial: !g.plain && g.oneIn(8)}
	if g.plain || !g.oneIn(3) {
		maps.Copy(s.Provides, parent.Provides)
		maps.Copy(s.Requires, parent.Requires)
	}
	for _, port := range ports {
		if g.oneIn(3) {
			if s.Provides[port] = Unlimited; !g.plain && g.oneIn(2) {
				s.Provides[port] = 1 + g.below(2)
			}
		}
		if g.oneIn(6) {
			s.Requires[port] = max(s.Requires[port], 1+g.below(5)/4)
		}
		if !g.plain && g.oneIn(16) {
			s.Conflicts = append(s.Conflicts, port)
		}
	}
	return s
}

// configuration draws instances, and binds what they require on their way to some that provide it.
func (g generator) configuration(types []Type) Configuration {
	p := problem{types: types}
	var c Configuration
	for i := range g.instances {
		if g.oneIn(4) {
			continue
		}
		t, machine := types[i%len(types)], fmt.Sprint("m", i/2)
		state := t.States[len(t.States)-1-g.below(len(t.States))*g.below(2)]
		c.Instances = append(c.Instances, Instance{Name: fmt.Sprint(t.Name, i), Type: t.Name, State: state.Name, Machine: machine})
		c.Machines = slices.Compact(append(c.Machines, machine))
	}
	for _, port := range ports {
		for _, requirer := range c.Instances {
			need, first := p.onTheWay(requirer, func(s State) int { return s.Requires[port] }), g.below(len(c.Instances))
			for _, provider := range slices.Concat(c.Instances[first:], c.Instances[:first]) {
				provides := p.onTheWay(provider, func(s State) int { return s.Provides[port] * s.Provides[port] }) > 0
				if provides && (provider.Name != requirer.Name || g.oneIn(4)) && (need > 0 || g.oneIn(8)) {
					c.Bindings = append(c.Bindings, Binding{Port: port, Requirer: requirer.Name, Provider: provider.Name})
					need -= 1 - g.below(3)/2
				}
			}
		}
	}
	return c
}

// onTheWay returns the highest measure of any state from the first to the instance's.
func (p problem) onTheWay(in Instance, measure func(State) int) int {
	states, highest := p.lifecycle(in.Type), 0
	for _, at := range ancestry(states, in.State) {
		highest = max(highest, measure(states[at]))
	}
	return highest
}

// sound draws a configuration with no fault, in which every instance has the providers for its way back.
func (g generator) sound(types []Type) Configuration {
	for range 20 {
		r := newReplay(problem{types: types, current: g.configuration(types)})
		if len(r.faults()) == 0 && !slices.ContainsFunc(r.Instances, r.stranded) {
			return r.Configuration
		}
	}
	return Configuration{}
}

func (r *replay) stranded(in Instance) bool {
	return slices.ContainsFunc(ports, func(port string) bool {
		need := r.onTheWay(in, func(s State) int { return s.Requires[port] })
		for _, b := range r.Bindings {
			if b.Requirer == in.Name && b.Port == port && r.state(b.Provider).Provides[port] != 0 {
				need--
			}
		}
		return need > 0
	})
}

// problem draws a first deployment, a removal or a change.
func (g generator) problem() problem {
	p := problem{types: g.types()}
	kind := g.below(6)
	if kind != 0 {
		p.current = g.sound(p.types)
	}
	if kind != 1 {
		p.wanted = g.sound(p.types)
	}
	return p
}

// age makes some states and bindings stale, and stops some machines.
func (g generator) age(p problem) problem {
	c := newReplay(p).Configuration
	for i, in := range c.Instances {
		states := p.lifecycle(in.Type)
		for _, at := range ancestry(states, in.State)[1:] {
			if g.oneIn(4) {
				c.Instances[i].Stale = append(c.Instances[i].Stale, states[at].Name)
			}
		}
	}
	for i := range c.Bindings {
		c.Bindings[i].Stale = g.oneIn(4)
	}
	c.Machines = slices.DeleteFunc(c.Machines, func(string) bool { return g.oneIn(6) })
	p.current = c
	return p
}

// wreck replaces the current configuration by one that may break any rule.
func (g generator) wreck(p problem) problem {
	p.current = g.configuration(p.types)
	c := &p.current
	c.Bindings = slices.DeleteFunc(c.Bindings, func(Binding) bool { return g.oneIn(4) })
	for _, in := range c.Instances {
		b := Binding{Port: ports[g.below(len(ports))], Requirer: in.Name, Provider: c.Instances[g.below(len(c.Instances))].Name}
		if g.oneIn(3) && !slices.Contains(c.Bindings, b) {
			c.Bindings = append(c.Bindings, b)
		}
	}
	return p
}
