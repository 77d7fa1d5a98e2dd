package solver_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/testseed"
)

func TestMain(m *testing.M) { testseed.MainWith(m, 500) }

func pick[T int | int64 | string | bool](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

func oneIn(t *rapid.T, n int, label string) bool { return rapid.IntRange(1, n).Draw(t, label) == n }

func drawService(t *rapid.T, name string) solver.Service {
	s := solver.Service{
		Name: name, Min: pick(t, "min", 0, 1, 2, 0, 3), PerMachine: pick(t, "per machine", 1, 0, 2),
		Consumes: map[string]int64{"cpu": pick[int64](t, "cpu", 1, 2, 0, 3), "memory": pick[int64](t, "memory", 2, 0, 3, 4)},
		Provides: map[string]int{},
	}
	if oneIn(t, 2, "bounded") {
		s.Max = s.Min + pick(t, "slack", 0, 1, 2)
	}
	if oneIn(t, 6, "needy") {
		s.Needs = [][]string{{pick(t, "label", "x", "y"), "z"}}
	}
	for _, port := range []string{"near", "far", "wide", "both"} {
		if oneIn(t, 2, "provides") {
			s.Provides[port] = solver.Unlimited
			if port != "both" {
				s.Provides[port] = pick(t, "capacity", 2, 1, solver.Unlimited, 3, 5, 0)
			}
		}
	}
	for i := range pick(t, "requirements", 0, 1, 1, 2) {
		r := solver.Requirement{
			Name: fmt.Sprint("r", i), Port: pick(t, "port", "far", "near", "wide", "both"),
			Count: pick(t, "count", 1, 2, 1, 3, 0), All: oneIn(t, 5, "all"),
		}
		r.Local = r.Port == "near" || r.Port == "both" && oneIn(t, 2, "local")
		s.Requires = append(s.Requires, r)
	}
	if oneIn(t, 5, "conflicts") {
		s.Conflicts = []solver.Conflict{{Port: pick(t, "port", "near", "far", "wide"), Local: !oneIn(t, 3, "global")}}
	}
	return s
}

func drawClass(t *rapid.T, name string, services []string) solver.Class {
	c := solver.Class{
		Name: name, Cost: pick[int64](t, "cost", 4, 7, 8, 0, 12, 13, 20, 1_000_000_007), Limit: pick(t, "limit", 0, 0, 1, 2, 3),
		Resources: map[string]int64{"cpu": pick[int64](t, "cpu", 4, 6, 2, 9), "memory": pick[int64](t, "memory", 8, 5, 12, 3)},
		Labels:    []string{pick(t, "label", "x", "y", "z")},
	}
	if oneIn(t, 4, "running") {
		c.Holds = map[string]int{pick(t, "held", services...): pick(t, "count", 1, 1, 2, 0), pick(t, "held", services...): 1}
	}
	return c
}

func drawProblem(t *rapid.T) solver.Problem {
	var p solver.Problem
	names := []string{"a", "b", "c", "d"}[:pick(t, "services", 3, 4, 2, 1)]
	for _, name := range names {
		p.Services = append(p.Services, drawService(t, name))
	}
	if !oneIn(t, 8, "ports may lack a provider") {
		for _, port := range []string{"near", "far", "wide"} {
			p.Services[rapid.IntRange(0, len(names)-1).Draw(t, "provider")].Provides[port] = pick(t, "capacity", 3, 2, 4, solver.Unlimited)
		}
	}
	for i := range pick(t, "classes", 3, 2, 4, 1) {
		p.Classes = append(p.Classes, drawClass(t, fmt.Sprint("class", i), names))
		if oneIn(t, 8, "twin") {
			p.Classes = append(p.Classes, p.Classes[len(p.Classes)-1])
		}
	}
	for i := range pick(t, "rules", 0, 1, 2, 3, 4) {
		rule := solver.Rule{Name: fmt.Sprint("rule ", i)}
		rule.Apart = rapid.Permutation(names).Draw(t, "services")[:min(len(names), pick(t, "size", 2, 2, 3))]
		if oneIn(t, 2, "together") {
			rule.Apart, rule.Together = nil, rule.Apart
		}
		p.Rules = append(p.Rules, rule)
	}
	return p
}

// horizon is the most instances of one service that brute force tries.
const horizon = 5

// agree solves a problem, compares the outcome with brute force, and returns the refusal, if any.
// An answer beyond the horizon must be valid and no worse than any within it.
func agree(t *rapid.T, p solver.Problem) *solver.Infeasible {
	want, feasible := bruteForce(p, horizon)
	c, err := solver.Solve(t.Context(), p)
	if err != nil && strings.Contains(err.Error(), "nothing bounds") {
		t.Skip(err)
	}
	if infeasible, ok := errors.AsType[*solver.Infeasible](err); ok && !feasible {
		return infeasible
	}
	if err != nil {
		t.Fatalf("%+v\ngot %v; brute force: %v %+v", p, err, feasible, want)
	}
	if err := check(p, c); err != nil || !c.Optimal {
		t.Fatalf("%+v\ngot cost %d, optimal %v: %v", p, c.Cost, c.Optimal, err)
	}
	if got := (score{c.Cost, len(c.Machines), len(c.Instances)}); feasible && got.compare(want) > 0 {
		t.Fatalf("%+v\ngot %+v, want %+v", p, got, want)
	}
	var totals counts
	for _, instance := range c.Instances {
		totals[instance.Service]++
	}
	if got := (score{c.Cost, len(c.Machines), len(c.Instances)}); slices.Max(totals[:]) <= horizon && (!feasible || got != want) {
		t.Fatalf("%+v\nbrute force missed %+v", p, c)
	}
	return nil
}

func TestAnswersAndCollisionsMatchBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		infeasible := agree(t, p)
		if infeasible == nil {
			return
		}
		var colliding []solver.Rule
		for _, i := range infeasible.Rules {
			colliding = append(colliding, p.Rules[i])
			if !slices.Contains(infeasible.Causes, p.Rules[i].Name) {
				t.Fatalf("%v does not name rule %d", infeasible, i)
			}
		}
		if p.Rules = colliding; agree(t, p) == nil || len(infeasible.Causes) <= len(colliding) {
			t.Fatalf("%+v\ndoes not collide as %v says", p, infeasible)
		}
		for i := range colliding {
			if p.Rules = slices.Delete(slices.Clone(colliding), i, i+1); agree(t, p) != nil {
				t.Fatalf("%+v\ncollides even without %s", p, colliding[i].Name)
			}
		}
	})
}

func TestSameProblemGivesSameAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		before := fmt.Sprint(p)
		first, firstErr := solver.Solve(t.Context(), p)
		second, secondErr := solver.Solve(t.Context(), p)
		if !reflect.DeepEqual(first, second) || fmt.Sprint(firstErr) != fmt.Sprint(secondErr) {
			t.Fatalf("got %+v, %v and then %+v, %v", first, firstErr, second, secondErr)
		}
		if fmt.Sprint(p) != before {
			t.Fatalf("solving changed %s into %v", before, p)
		}
	})
}
