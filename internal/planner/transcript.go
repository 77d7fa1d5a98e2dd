package planner

import (
	"fmt"
	"slices"
)

// A transcript words a sequence of acts as a system, so that it is loosened like any other sequence.
type transcript struct {
	*system
	of   map[*actor]*instance
	open map[bond]*link
	// ended holds the step that last removed each binding.
	ended map[bond]int
	taken map[string]bool
	made  map[*lifecycle]int
}

// transcribe returns the acts as a parallel plan.
func (q *quest) transcribe(acts []act) []Step {
	t := transcript{system: &system{}, of: map[*actor]*instance{}, open: map[bond]*link{}, ended: map[bond]int{},
		taken: map[string]bool{}, made: map[*lifecycle]int{}}
	for _, a := range q.named {
		t.taken[t.instance(a).name] = true
	}
	for _, b := range q.had {
		t.link(b).had = true
	}
	for _, a := range acts {
		switch {
		case a.who != nil:
			t.addMove(t.instance(a.who), a.from, a.to)
		case a.binds:
			t.bind(a.bond)
		default:
			t.unbind(a.bond)
		}
	}
	t.tracePorts()
	t.traceDisputes()
	order := make([]int, len(t.steps))
	for i := range order {
		order[i] = i
	}
	t.orderDeletions()
	return t.export(loosen(t.system, order, loosener.keepTurnsAtPort))
}

func (t *transcript) instance(a *actor) *instance {
	if t.of[a] == nil {
		name := a.name
		for name == "" || a.name == "" && t.taken[name] {
			t.made[a.life]++
			name = fmt.Sprintf("%s-%d", a.life.name, t.made[a.life])
		}
		t.of[a], t.taken[name] = &instance{name: name, life: a.life, start: a.start}, true
		t.instances = append(t.instances, t.of[a])
	}
	return t.of[a]
}

func (t *transcript) link(b bond) *link {
	l := &link{demand: t.demand(t.of[b.requirer], b.port), offer: t.offer(t.of[b.provider], b.port), bind: none, unbind: none}
	l.links, l.offer.links, t.links = append(l.links, l), append(l.offer.links, l), append(t.links, l)
	t.open[b] = l
	return l
}

func (t *transcript) bind(b bond) {
	l := t.link(b)
	l.bind = t.add(step{do: Bind, link: l})
	if unbind, again := t.ended[b]; again {
		t.order(unbind, l.bind)
	}
	for _, end := range []*instance{l.requirer, l.offer.provider} {
		if end.start == nowhere {
			t.order(end.moves[0], l.bind)
		}
	}
}

// unbind needs no step for a requirer that was just deleted, which takes its bindings with it.
func (t *transcript) unbind(b bond) {
	l := t.open[b]
	if l.unbind = t.deletion(l.requirer); l.unbind == none {
		l.unbind = t.add(step{do: Unbind, link: l})
	}
	t.order(l.bind, l.unbind)
	t.ended[b] = l.unbind
}

func (t *transcript) deletion(in *instance) int {
	if len(in.moves) == 0 || t.steps[last(in.moves)].do != Delete {
		return none
	}
	return last(in.moves)
}

func (t *transcript) orderDeletions() {
	for _, l := range t.links {
		t.order(l.unbind, t.deletion(l.requirer))
		t.order(l.unbind, t.deletion(l.offer.provider))
	}
}

// keepTurnsAtPort keeps the order of all that changes the load or capacity of a port that could overflow.
func (z loosener) keepTurnsAtPort(o *offer) {
	if !z.mayOverflow(o) {
		return
	}
	events := z.resizings(o)
	for _, l := range o.links {
		events = append(events, l.bind, l.unbind)
	}
	slices.Sort(events)
	for i := 1; i < len(events); i++ {
		z.keep(events[i-1], events[i])
	}
}
