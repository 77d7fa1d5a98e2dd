package planner

import (
	"fmt"
	"maps"
	"slices"
)

// A quest is the input of Reach or ReachState, laid out on a site.
type quest struct {
	site
	types []*lifecycle
	// named holds the instances of either configuration, and had and bonds their bindings.
	named      []*actor
	had, bonds []bond
	// target is the stage for one instance to reach, or nil if a whole configuration is wanted.
	target *stage
	// offering lists the stages that serve each port.
	offering map[string][]*stage
	// possible covers all that any plan could reach, and fresh what a new instance can.
	possible, fresh *support
}

func newQuest(types []Type, r request) (*quest, error) {
	s, err := newSystem(r.lifecycles, r.current, r.wanted)
	if err != nil {
		return nil, fmt.Errorf("cannot plan: %w", err)
	}
	q := &quest{site: newSite(), offering: map[string][]*stage{}}
	for _, t := range types {
		life := r.lifecycles[t.Name]
		if life.first != nil {
			q.types = append(q.types, life)
		}
		for _, state := range t.States {
			q.index(life.stages[state.Name])
		}
	}
	actors := map[*instance]*actor{}
	for _, in := range s.instances {
		a := newActor(in.name, in.life)
		a.start, a.goal, a.end = in.start, in.goal, in.goal
		actors[in], q.named = a, append(q.named, a)
		q.apply(act{who: a, from: nowhere, to: a.start})
	}
	for _, l := range s.links {
		b := bond{l.port, actors[l.requirer], actors[l.offer.provider]}
		if l.wanted {
			q.wanted[b], q.bonds = true, append(q.bonds, b)
		}
		if l.had {
			q.had = append(q.had, b)
			q.apply(act{bond: b, binds: true})
		}
	}
	q.possible, q.fresh = q.support(true), q.support(false)
	return q, nil
}

func (q *quest) index(at *stage) {
	for _, port := range at.provided {
		if at.serves(port) {
			q.offering[port] = append(q.offering[port], at)
		}
	}
}

func (q *quest) atTarget(a *actor) bool { return a.at == q.target }

// faults lists the requirements, capacities and conflicts that the named instances now break.
func (q *quest) faults() []Wait {
	var waits []Wait
	add := func(a *actor, port, format string, args ...any) {
		waits = append(waits, Wait{Instance: a.name, Port: port, Reason: a.name + " in " + a.at.title() + fmt.Sprintf(format, args...)})
	}
	for _, a := range q.named {
		for _, port := range a.at.required {
			if live, need := a.live(port, a.at), a.at.Requires[port]; live < need {
				add(a, port, " needs %s from %d, and is bound to %d that provide it", port, need, live)
			}
		}
		for _, port := range a.at.provided {
			if load, room := len(a.users[port]), a.at.capacity(port); room > 0 && load > room {
				add(a, port, " can provide %s to %d, and is bound to %d", port, room, load)
			}
		}
		for _, port := range a.at.Conflicts {
			if q.providing[port] > count(a.at.provides(port)) {
				add(a, port, " conflicts with %s, which another instance provides", port)
			}
		}
	}
	return waits
}

// goalFaults is faults for the wanted configuration.
func (q *quest) goalFaults() []Wait {
	defer q.rewind(0)
	for _, b := range q.had {
		q.do(act{bond: b})
	}
	for _, a := range q.named {
		q.do(act{who: a, from: a.at, to: a.goal})
	}
	for _, b := range q.bonds {
		q.do(act{bond: b, binds: true})
	}
	return q.faults()
}

// settle gives the instances that are at their goals their wanted bindings and no others, as far
// as it can. It returns the wanted bindings that are still to make.
func (q *quest) settle() (missing []bond) {
	if q.target != nil {
		return nil
	}
	q.settling = true
	for before := -1; before != len(q.log); {
		before, missing = len(q.log), missing[:0]
		for _, b := range q.bonds {
			if !b.made() && !q.bindWanted(b) {
				missing = append(missing, b)
			}
		}
		for _, a := range q.named {
			q.unbindUnwanted(a)
		}
	}
	q.settling = false
	return missing
}

func (b bond) ready() bool {
	return b.requirer.at == b.requirer.goal && b.provider.at == b.provider.goal
}

func (q *quest) bindWanted(b bond) bool {
	if !b.ready() {
		return false
	}
	for p := b.provider; p.at.serves(b.port) && len(p.users[b.port]) >= p.at.capacity(b.port); {
		if !q.vacate(p, b.port, map[*actor]bool{}) {
			return false
		}
	}
	q.do(act{bond: b, binds: true})
	return true
}

func (q *quest) unbindUnwanted(a *actor) {
	if a.at != a.goal {
		return
	}
	for _, port := range slices.Sorted(maps.Keys(a.uses)) {
		for _, p := range slices.Clone(a.uses[port]) {
			if b := (bond{port, a, p}); !q.wanted[b] && !b.indispensable() {
				q.do(act{bond: b})
			}
		}
	}
}

// useful lists the types of which a further instance could help.
func (q *quest) useful() []*lifecycle {
	var list []*lifecycle
	seen, helps := map[*lifecycle]bool{}, map[*lifecycle]bool{}
	var visit func(*lifecycle)
	visit = func(life *lifecycle) {
		if seen[life] {
			return
		}
		seen[life] = true
		for _, at := range life.stages {
			for _, port := range at.required {
				for _, provider := range q.possible.serving[port] {
					helps[provider.life] = true
					visit(provider.life)
				}
			}
		}
	}
	if q.target != nil {
		helps[q.target.life] = true
		visit(q.target.life)
	}
	for _, a := range q.named {
		visit(a.life)
	}
	for _, life := range q.types {
		if helps[life] && q.fresh.has(life.first) {
			list = append(list, life)
		}
	}
	return list
}

// exits lists where an instance with that goal may go next. One that is wanted is never deleted.
func (q *quest) exits(life *lifecycle, at, goal *stage) []*stage {
	if at == nowhere {
		if goal == nil || goal == nowhere || !q.fresh.has(life.first) {
			return nil
		}
		return []*stage{life.first}
	}
	exits := slices.DeleteFunc(slices.Clone(at.next), func(to *stage) bool { return !q.possible.has(to) })
	if goal == nil || goal == nowhere {
		exits = append(exits, nowhere)
	}
	return exits
}
