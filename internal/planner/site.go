package planner

import (
	"maps"
	"slices"
)

// An actor is an instance whose way is still to be chosen.
type actor struct {
	// name is empty for an instance that the planner adds.
	name      string
	life      *lifecycle
	start, at *stage
	// goal is where it must end, or nil if that is free. end is where it is now heading.
	goal, end *stage
	// uses and users hold the other ends of its bindings, by port.
	uses, users map[string][]*actor
}

func newActor(name string, life *lifecycle) *actor {
	return &actor{name: name, life: life, start: nowhere, at: nowhere, end: nowhere, uses: map[string][]*actor{}, users: map[string][]*actor{}}
}

// temporary says whether the instance is there only to serve others.
func (a *actor) temporary() bool { return a.name == "" && a.goal == nil }

// live counts the providers that would serve a port of the actor if it were in the stage own.
func (a *actor) live(port string, own *stage) (n int) {
	for _, p := range a.uses[port] {
		n += count(p == a && own.serves(port) || p != a && p.at.serves(port))
	}
	return n
}

// A bond is a binding between actors.
type bond struct {
	port               string
	requirer, provider *actor
}

func (b bond) made() bool { return slices.Contains(b.requirer.uses[b.port], b.provider) }

func (b bond) indispensable() bool {
	r := b.requirer
	return b.provider.at.serves(b.port) && r.live(b.port, r.at) <= r.at.Requires[b.port]
}

// An act moves who, or else makes or removes the bond.
type act struct {
	who      *actor
	from, to *stage
	bond
	binds bool
}

// A site is a configuration that changes only by valid acts, and can take them back.
type site struct {
	servers              map[string][]*actor
	providing, excluding map[string]int
	wanted               map[bond]bool
	log                  []act
	// mover is the actor whose move is being prepared. Its own bindings are left alone.
	mover *actor
	// settling leaves the wanted bindings alone.
	settling bool
}

func newSite() site {
	return site{servers: map[string][]*actor{}, providing: map[string]int{}, excluding: map[string]int{}, wanted: map[bond]bool{}}
}

func (s *site) do(acts ...act) {
	for _, a := range acts {
		s.apply(a)
	}
	s.log = append(s.log, acts...)
}

// rewind takes back all but the first n acts.
func (s *site) rewind(n int) {
	for _, a := range slices.Backward(s.log[n:]) {
		a.from, a.to, a.binds = a.to, a.from, !a.binds
		s.apply(a)
	}
	s.log = s.log[:n]
}

func (s *site) apply(a act) {
	if a.who == nil {
		enrol(a.requirer.uses, a.port, a.provider, a.binds)
		enrol(a.provider.users, a.port, a.requirer, a.binds)
		return
	}
	a.who.at = a.to
	s.tally(a.who, a.from, a.to, -1)
	s.tally(a.who, a.to, a.from, +1)
}

func (s *site) tally(a *actor, at, other *stage, sign int) {
	for _, port := range at.Conflicts {
		s.excluding[port] += sign
	}
	for _, port := range at.provided {
		if s.providing[port] += sign; at.serves(port) && !other.serves(port) {
			enrol(s.servers, port, a, sign > 0)
		}
	}
}

func enrol(lists map[string][]*actor, port string, a *actor, in bool) {
	if in {
		lists[port] = append(lists[port], a)
		return
	}
	i := slices.Index(lists[port], a)
	lists[port] = slices.Delete(lists[port], i, i+1)
}

// A hitch is why a move cannot be made. The zero value is no hitch.
type hitch struct {
	kind hitchKind
	port string
}

type hitchKind int

const (
	noHitch hitchKind = iota
	// lacking: the next stage would have too few providers of the port.
	lacking
	// held: others cannot do without the port as the present stage provides it.
	held
	// clashing: the next stage is in conflict over the port.
	clashing
)

// move takes an actor to a stage, with the changes of bindings that this takes, or changes nothing.
func (s *site) move(a *actor, to *stage) hitch {
	mark, from := len(s.log), a.at
	s.mover = a
	h := s.prepare(a, to)
	if s.mover = nil; h.kind != noHitch {
		s.rewind(mark)
		return h
	}
	s.do(act{who: a, from: from, to: to})
	ports := from.required
	if to == nowhere {
		ports = slices.Sorted(maps.Keys(a.uses))
	}
	for _, port := range ports {
		for _, p := range slices.Clone(a.uses[port]) {
			if b := (bond{port, a, p}); to == nowhere || !to.needs(port) && !s.wanted[b] {
				s.do(act{bond: b})
			}
		}
	}
	return h
}

func (s *site) prepare(a *actor, to *stage) hitch {
	if port, clashes := s.clash(a, to); clashes {
		return hitch{clashing, port}
	}
	for _, port := range to.required {
		for a.live(port, to) < to.Requires[port] {
			if !s.connect(a, port, to, nil) {
				return hitch{lacking, port}
			}
		}
	}
	ports := slices.Concat(a.at.provided, to.provided)
	if to == nowhere {
		ports = slices.Sorted(maps.Keys(a.users))
	}
	for _, port := range ports {
		// Its binding to itself outlasts a port that it stops serving.
		room := max(to.capacity(port), count(bond{port, a, a}.made()))
		for len(a.users[port]) > room {
			if !s.vacate(a, port, map[*actor]bool{}) {
				return hitch{held, port}
			}
		}
	}
	return hitch{}
}

func (s *site) clash(a *actor, to *stage) (string, bool) {
	for _, port := range to.Conflicts {
		if s.providing[port] > count(a.at.provides(port)) {
			return port, true
		}
	}
	for _, port := range to.provided {
		if s.excluding[port] > count(a.at.excludes(port)) {
			return port, true
		}
	}
	return "", false
}

// connect gives a requirer, bound for the stage own, one more provider that is not among those
// tried. If all are full it moves their requirers elsewhere, as one augments a matching.
func (s *site) connect(r *actor, port string, own *stage, tried map[*actor]bool) bool {
	candidates := slices.DeleteFunc(append(slices.Clone(s.servers[port]), r), func(p *actor) bool {
		return tried[p] || p == r && !own.serves(port) || bond{port, r, p}.made()
	})
	slices.SortStableFunc(candidates, func(a, b *actor) int { return s.appeal(bond{port, r, b}) - s.appeal(bond{port, r, a}) })
	hasRoom := func(p *actor) bool {
		load := len(p.users[port])
		return (!p.at.serves(port) || load < p.at.capacity(port)) && (p != r || load < own.capacity(port))
	}
	i := slices.IndexFunc(candidates, hasRoom)
	if i < 0 {
		if tried == nil {
			tried = map[*actor]bool{}
		}
		i = slices.IndexFunc(candidates, func(p *actor) bool { return !tried[p] && s.vacate(p, port, tried) && hasRoom(p) })
	}
	if i < 0 || (bond{port, r, candidates[i]}).made() {
		return false
	}
	s.do(act{bond: bond{port, r, candidates[i]}, binds: true})
	return true
}

// appeal is highest for the binding that is least likely to be undone.
func (s *site) appeal(b bond) int {
	return 4*count(s.wanted[b]) + 2*count(b.provider.end.serves(b.port)) + count(!b.provider.temporary())
}

// vacate removes one binding from a provider, after finding its requirer another if it needs one.
func (s *site) vacate(p *actor, port string, tried map[*actor]bool) bool {
	tried[p] = true
	for _, r := range slices.Clone(p.users[port]) {
		b := bond{port, r, p}
		if r == s.mover || s.settling && s.wanted[b] {
			continue
		}
		if !b.indispensable() || s.connect(r, port, r.at, tried) {
			s.do(act{bond: b})
			return true
		}
	}
	return false
}
