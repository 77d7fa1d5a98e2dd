package planner

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// follow applies a step as the Aeolus model has it: a binding may be made at any time, and an
// instance deleted from any state.
func (r *replay) follow(s Step) error {
	i, b := find(r.Configuration, s.Instance), findBinding(r.Configuration, s.Port, s.Requirer, s.Provider)
	switch {
	case s.Do == Create && i < 0:
		r.Instances = append(r.Instances, Instance{Name: s.Instance, Type: s.Type, State: r.lifecycle(s.Type)[0].Name})
	case s.Do == Change && i >= 0 && r.Instances[i].State == s.From && slices.Contains(r.state(s.Instance).Next, s.To):
		r.Instances[i].State = s.To
	case s.Do == Delete && i >= 0:
		r.Instances = slices.Delete(r.Instances, i, i+1)
		r.Bindings = slices.DeleteFunc(r.Bindings, func(b Binding) bool { return b.Requirer == s.Instance || b.Provider == s.Instance })
	case s.Do == Bind && b < 0 && find(r.Configuration, s.Requirer) >= 0 && find(r.Configuration, s.Provider) >= 0:
		r.Bindings = append(r.Bindings, Binding{Port: s.Port, Requirer: s.Requirer, Provider: s.Provider})
	case s.Do == Unbind && b >= 0:
		r.Bindings = slices.Delete(r.Bindings, b, b+1)
	default:
		return fmt.Errorf("%s is not possible", label(s))
	}
	return nil
}

// A reaching is a problem for Reach, or for ReachState if it has a target.
type reaching struct {
	problem
	target Instance
}

func (p reaching) reach(t *testing.T) ([]Step, error) {
	if p.target.Type != "" {
		return ReachState(t.Context(), p.types, p.current, p.target.Type, p.target.State)
	}
	return Reach(t.Context(), p.types, p.current, p.wanted)
}

func (p reaching) met(r *replay) bool {
	if p.target.Type == "" {
		return r.fingerprint() == p.goal()
	}
	return slices.ContainsFunc(r.Instances, func(in Instance) bool { return in.Type == p.target.Type && in.State == p.target.State })
}

// verify follows the plan in several orders, in which no step may cause a fault that was not there at the start.
func (p reaching) verify(plan []Step) error {
	random := rand.New(rand.NewPCG(1, 0))
	for range 6 {
		r := newReplay(p.problem)
		known := r.faults()
		for _, s := range randomOrder(plan, random) {
			if err := r.follow(s); err != nil {
				return err
			}
			if faults := r.faults(); len(known) == 0 && len(faults) > 0 {
				return fmt.Errorf("%s: %v", label(s), faults)
			}
		}
		if !p.met(r) {
			return fmt.Errorf("it ends in %s", r.fingerprint())
		}
	}
	return nil
}

// everyStep lists what could be done with the named instances and one spare of each type.
func (p reaching) everyStep(r *replay) []Step {
	var steps []Step
	for _, in := range p.wanted.Instances {
		steps = append(steps, Step{Do: Create, Instance: in.Name, Type: in.Type})
	}
	for _, t := range p.types {
		steps = append(steps, Step{Do: Create, Instance: "spare-" + t.Name, Type: t.Name})
	}
	for _, in := range r.Instances {
		if find(p.wanted, in.Name) < 0 {
			steps = append(steps, Step{Do: Delete, Instance: in.Name})
		}
		for _, to := range r.state(in.Name).Next {
			steps = append(steps, Step{Do: Change, Instance: in.Name, From: in.State, To: to})
			for _, provider := range r.Instances {
				for _, port := range ports {
					if r.lifecycle(in.Type)[stateIndex(r.lifecycle(in.Type), to)].Requires[port]+r.state(in.Name).Requires[port] > 0 && r.state(provider.Name).Provides[port] != 0 {
						steps = append(steps, Step{Do: Bind, Port: port, Requirer: in.Name, Provider: provider.Name})
					}
				}
			}
		}
	}
	for _, b := range r.Bindings {
		steps = append(steps, Step{Do: Unbind, Port: b.Port, Requirer: b.Requirer, Provider: b.Provider})
	}
	return steps
}

// solvable searches breadth first, through a bounded number of configurations.
func (p reaching) solvable() bool {
	if p.target.Type == "" {
		if found, _ := p.reachable(false); found {
			return true
		}
	}
	const limit = 300
	seen := map[string]bool{}
	for queue := []*replay{newReplay(p.problem)}; len(queue) > 0 && len(seen) < limit; queue = queue[1:] {
		if p.met(queue[0]) {
			return true
		}
		for _, s := range p.everyStep(queue[0]) {
			if next := queue[0].clone(); next.follow(s) == nil && !seen[next.fingerprint()] && len(next.faults()) == 0 {
				seen[next.fingerprint()], queue = true, append(queue, next)
			}
		}
	}
	return false
}

func (p reaching) verdict(t *testing.T) string {
	plan, err := p.reach(t)
	none, _ := errors.AsType[*NoPlanError](err)
	switch {
	case err == nil:
		if err := p.verify(plan); err != nil {
			t.Fatalf("%v, to %v: %v\n%s", p.problem, p.target, err, trace(plan))
		}
		if again, _ := p.reach(t); !reflect.DeepEqual(plan, again) {
			t.Fatalf("%v: a second plan differs", p.problem)
		}
		return "planned"
	case none == nil || len(none.Waits) == 0:
		t.Fatalf("%v: the error names no wait: %v", p.problem, err)
	case p.solvable():
		t.Errorf("%v, to %v: brute force finds a plan, but (proved: %v) %v", p.problem, p.target, none.Proved, err)
	case none.Proved:
		return "proved impossible"
	}
	return "not found"
}

func reachCases() int {
	if testing.Short() {
		return *cases / 4
	}
	return *cases
}

func TestReachFindsWhatBruteForceFindsAndProvesNothingFalse(t *testing.T) {
	g := generator{below: rand.New(rand.NewPCG(2, 0)).IntN, instances: 4, states: 3}
	tally := map[string]int{}
	for range reachCases() {
		p := g.problem().bare()
		tally["configuration "+reaching{problem: p}.verdict(t)]++
		p.wanted = Configuration{}
		tally["state "+reaching{p, Instance{Type: "a", State: last(p.types[0].States).Name}}.verdict(t)]++
	}
	t.Log(tally)
}

func TestReachRemovesAWreckOrSaysWhyNot(t *testing.T) {
	g := generator{below: rand.New(rand.NewPCG(3, 0)).IntN, instances: 4, states: 3}
	tally := map[string]int{}
	for range reachCases() {
		p := g.wreck(problem{types: g.types()}).bare()
		tally[reaching{problem: p}.verdict(t)]++
	}
	t.Log(tally)
}

func TestReachAddsOnlyTheInstancesThatItMust(t *testing.T) {
	for _, c := range []struct {
		name, types, current, wanted, target string
		created, deleted                     int
	}{
		{"a circle is broken by a stand-in", "a: up -p +q; b: up -q +p; c: up +p", "", "a=up b=up a.p>b b.q>a", "", 3, 1},
		{"a port that its provider has passed", "a: in +p, up; b: in -p, up", "a=up", "a=up b=up", "", 1, 0},
		{"a conflict on the way", "a: up +p; b: in !p, up", "a=up", "a=up b=up", "", 1, 0},
		{"two states at once", "a: in +p, up +q; b: up -p -q", "", "", "b:up", 3, 0},
		{"a port needed only on the way", "a: up +p; b: in -p, up", "", "", "b:up", 2, 1},
		{"a running provider", "a: in, up +p; b: up -p", "a=in", "", "b:up", 1, 0},
		{"a running instance goes on", "a: in, up", "a=in", "", "a:up", 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := reaching{problem: problem{parseTypes(c.types), parseConfiguration(c.current), parseConfiguration(c.wanted)}.bare()}
			p.target.Type, p.target.State, _ = strings.Cut(c.target, ":")
			plan, err := p.reach(t)
			if err == nil {
				err = p.verify(plan)
			}
			done := map[Verb]int{}
			for _, s := range plan {
				done[s.Do]++
			}
			if err != nil || done[Create] != c.created || done[Delete] != c.deleted {
				t.Errorf("got %s, %v; want %d created and %d deleted", trace(plan), err, c.created, c.deleted)
			}
		})
	}
}
