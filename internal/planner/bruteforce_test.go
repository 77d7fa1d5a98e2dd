package planner

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
)

// moves lists the steps that might be taken. Direct ones lead straight to the wanted configuration;
// the others are any transition, and any binding of either configuration.
func (r *replay) moves(direct bool) []Step {
	var steps []Step
	for _, in := range r.wanted.Instances {
		steps = append(steps, Step{Do: Create, Instance: in.Name, Type: in.Type})
	}
	for _, in := range r.Instances {
		states, goal := r.lifecycle(in.Type), "absent"
		if i := find(r.wanted, in.Name); i >= 0 {
			goal = r.wanted.Instances[i].State
		} else {
			steps = append(steps, Step{Do: Delete, Instance: in.Name})
		}
		next := r.state(in.Name).Next
		if direct {
			way := ancestry(states, goal)
			if at := slices.Index(way, stateIndex(states, in.State)); at < 0 {
				next = next[:1]
			} else if next = nil; at+1 < len(way) {
				next = []string{states[way[at+1]].Name}
			}
		}
		for _, to := range next {
			steps = append(steps, Step{Do: Change, Instance: in.Name, From: in.State, To: to})
		}
	}
	for _, b := range slices.Concat(r.wanted.Bindings, r.current.Bindings) {
		for _, do := range []Verb{Bind, Unbind} {
			if !direct || (do == Bind) == slices.Contains(r.wanted.Bindings, b) {
				steps = append(steps, Step{Do: do, Port: b.Port, Requirer: b.Requirer, Provider: b.Provider})
			}
		}
	}
	return steps
}

// reachable tries every sequence of moves, unless that leads through too many configurations.
func (p problem) reachable(direct bool) (found, sure bool) {
	const limit = 1000
	goal, seen := p.goal(), map[string]bool{}
	var search func(r *replay) bool
	search = func(r *replay) bool {
		here := r.fingerprint()
		if here == goal || seen[here] || len(seen) == limit {
			return here == goal
		}
		seen[here] = true
		return slices.ContainsFunc(r.moves(direct), func(s Step) bool {
			next := r.clone()
			return next.apply(s) == nil && len(next.faults()) == 0 && search(next)
		})
	}
	found = search(newReplay(p))
	return found, found || len(seen) < limit
}

// bare removes what brute force does not model: machines and serial states.
func (p problem) bare() problem {
	for _, c := range []*Configuration{&p.current, &p.wanted} {
		c.Machines = nil
		for i := range c.Instances {
			c.Instances[i].Machine = ""
		}
	}
	for _, t := range p.types {
		for i := range t.States {
			t.States[i].Serial = false
		}
	}
	return p
}

var cases = flag.Int("cases", 200, "problems of each kind to compare with brute force")

// The search is bounded, so it can miss a plan. This measures how often.
func TestFewPlansThatBruteForceFindsAreMissed(t *testing.T) {
	for _, plain := range []bool{true, false} {
		g := generator{below: rand.New(rand.NewPCG(1, 0)).IntN, instances: 4, states: 3, plain: plain}
		tally := map[string]int{}
		for range *cases {
			tally[g.problem().bare().verdict(t)]++
		}
		t.Logf("plain %v: %v", plain, tally)
		if tally["missed direct"]*200 > tally["planned"] {
			t.Errorf("plain %v: too many are missed: %v", plain, tally)
		}
	}
}

func (p problem) verdict(t *testing.T) string {
	plan, err := p.plan()
	if err == nil {
		if err := p.check(plan, false, 1); err != nil {
			t.Fatalf("%v: %v", p, err)
		}
		return "planned"
	}
	if found, _ := p.reachable(true); found {
		t.Logf("missed %v: %v", p, err)
		return "missed direct"
	}
	switch found, sure := p.reachable(false); {
	case found:
		return "missed roundabout"
	case sure:
		return "impossible"
	}
	return "undecided"
}
