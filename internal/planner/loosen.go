package planner

import (
	"math"
	"slices"

	"github.com/lipari-deploy/lipari/internal/dag"
)

// A loosener keeps, of one valid sequence, only the edges that make every order valid.
// Each of them agrees with the sequence, so none is refused and no rank changes.
type loosener struct {
	*system
	graph *dag.Graph
}

func loosen(s *system, order []int, keepRoom func(loosener, *offer)) *dag.Graph {
	z := loosener{s, dag.New(order)}
	for _, e := range s.edges {
		z.keep(e.from, e.to)
	}
	for _, d := range s.demands {
		z.keepSupplied(d)
	}
	for _, o := range s.offers {
		z.keepBindsServed(o)
		keepRoom(z, o)
	}
	s.eachClash(func(a, b span) {
		if z.closes(a.close) < z.opens(b.open) {
			z.keep(a.close, b.open)
		}
	})
	return z.graph
}

func (z loosener) keep(from int, to ...int) {
	for _, step := range to {
		if from != none && step != none {
			z.graph.Add(from, step)
		}
	}
}

// opens and closes give the time of a step that starts or ends something.
func (z loosener) opens(step int) int  { return z.time(step, -1) }
func (z loosener) closes(step int) int { return z.time(step, math.MaxInt) }

func (z loosener) time(step, otherwise int) int {
	if step == none {
		return otherwise
	}
	return z.graph.Rank(step)
}

// keepBindsServed holds each Bind inside the span of service in which the sequence has it.
func (z loosener) keepBindsServed(o *offer) {
	for _, l := range o.links {
		for _, served := range o.served {
			if l.bind != none && z.opens(served.open) < z.opens(l.bind) && z.opens(l.bind) < z.closes(served.close) {
				z.keep(served.open, l.bind)
				z.keep(l.bind, served.close)
				break
			}
		}
	}
}

// keepWithinCapacity has each Bind that finds no room wait for an Unbind of its own. It works
// through the provider's life one capacity at a time.
func (z loosener) keepWithinCapacity(o *offer) {
	if !z.mayOverflow(o) {
		return
	}
	events, load := z.resizings(o), 0
	for _, l := range o.links {
		if load += count(l.had); !l.had || !l.wanted {
			events = append(events, max(l.bind, l.unbind))
		}
	}
	slices.SortFunc(events, func(a, b int) int { return z.opens(a) - z.opens(b) })

	since, room := none, o.provider.start.capacity(o.port)-load
	var unbinds []int
	binds := 0
	for _, id := range events {
		switch st := &z.steps[id]; st.do {
		case Unbind:
			unbinds = append(unbinds, id)
		case Bind:
			z.keep(since, id)
			if binds++; binds > room {
				// An overload from the start has to go before any room is made.
				for _, unbind := range unbinds[:max(0, -room)] {
					z.keep(unbind, id)
				}
				z.keep(unbinds[binds-room-1], id)
			}
		default:
			for _, unbind := range unbinds {
				z.keep(unbind, id)
			}
			load += binds - len(unbinds)
			since, room, binds, unbinds = id, st.to.capacity(o.port)-load, 0, nil
		}
	}
}

// resizings lists the moves that change the capacity of a port.
func (z loosener) resizings(o *offer) []int {
	return slices.DeleteFunc(slices.Clone(o.provider.moves), func(move int) bool {
		return z.steps[move].from.capacity(o.port) == z.steps[move].to.capacity(o.port)
	})
}

func (z loosener) mayOverflow(o *offer) bool {
	if len(o.links) < 2 {
		return false
	}
	tight := func(at *stage) bool { return at.serves(o.port) && at.capacity(o.port) < len(o.links) }
	return tight(o.provider.start) || slices.ContainsFunc(o.provider.moves, func(move int) bool { return tight(z.steps[move].to) })
}
