package planner

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/dag"
)

// A strength says which wish gives way when two of them make a cycle: the lower.
type strength int

const (
	_ strength = iota
	// settled: a binding changes while its provider is at rest.
	settled
	// refreshed: providers are refreshed before their requirers.
	refreshed
	// overlapping: what is new is in use before what it replaces goes.
	overlapping
	// complete: a state is entered with all of its bindings, not only the required number.
	complete
	// timely: a binding changes while its provider is fit for it, and replicas join before any leaves.
	timely
	// usable: a requirer that has lost all its providers is refreshed only once it has a new one.
	usable
	// vital: breaking it is likely to leave some step with no way on.
	vital
	// learnt: breaking it did so in an earlier try. It guides the sequence, and makes no edge.
	learnt
	strengths
)

// A wish is an order that the plan keeps unless that would make a cycle. It puts a step before the
// earliest of the rungs that it can, or after the latest. The rungs are steps of one chain, in order.
type wish struct {
	step  int
	rungs []int
	after bool
}

// edge returns the wish's nth best way of being met.
func (w wish) edge(n int) edge {
	if w.after {
		return edge{w.rungs[len(w.rungs)-1-n], w.step}
	}
	return edge{w.step, w.rungs[n]}
}

// grant adds the best edge that makes no cycle. Each edge implies the worse ones, so it can bisect.
// A rung that is refused is already ordered the other way, and so never overlaps the step.
func (w wish) grant(g *dag.Graph) {
	for low, high, n := 0, len(w.rungs), 0; low < high; n = (low + high) / 2 {
		if e := w.edge(n); g.Add(e.from, e.to) {
			high = n
		} else {
			low = n + 1
		}
	}
}

// wishes holds wishes by strength.
type wishes [strengths][]wish

func (ws *wishes) before(s strength, step int, rungs ...int) { ws.add(s, wish{step, rungs, false}) }
func (ws *wishes) after(s strength, step int, rungs ...int)  { ws.add(s, wish{step, rungs, true}) }

func (ws *wishes) add(s strength, w wish) {
	if w.step == none || len(w.rungs) == 0 {
		return
	}
	if best := w.edge(0); best.from != none && best.to != none && best.from != best.to {
		ws[s] = append(ws[s], w)
	}
}

// maxPairs bounds the edges spent on putting one group of steps before another.
const maxPairs = 1024

// allBefore puts every early step before every late one. Between large groups the first late step
// goes ahead of the others as a gate, which costs one step's time and keeps the plan's size linear.
func (ws *wishes) allBefore(s strength, early, late []int) {
	if len(early) > 1 && len(early)*len(late) > maxPairs {
		for _, step := range late[1:] {
			ws.before(s, late[0], step)
		}
		late = late[:1]
	}
	for _, step := range early {
		for i := range late {
			ws.before(s, step, late[i:i+1]...)
		}
	}
}

// grant adds the wishes to the graph, strongest first. Among equals, those that the graph's order
// already meets go first, since they cost nothing.
func (ws *wishes) grant(g *dag.Graph) {
	for _, equals := range slices.Backward(ws[:]) {
		var unmet []wish
		for _, w := range equals {
			if best := w.edge(0); g.Rank(best.from) < g.Rank(best.to) {
				g.Add(best.from, best.to)
			} else {
				unmet = append(unmet, w)
			}
		}
		for _, w := range unmet {
			w.grant(g)
		}
	}
}
