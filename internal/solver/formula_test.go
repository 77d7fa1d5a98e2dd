package solver_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lipari-deploy/lipari/internal/solver"
)

// A world is a candidate answer, judged straight from the contract.
type world struct {
	problem  *solver.Problem
	machines []filled
	x        int64
}

type filled struct {
	class  int
	counts counts
}

func (w world) holds(f solver.Formula) bool {
	switch f := f.(type) {
	case solver.All:
		return !slices.ContainsFunc(f, func(part solver.Formula) bool { return !w.holds(part) })
	case solver.Any:
		return slices.ContainsFunc(f, w.holds)
	case solver.Not:
		return !w.holds(f.Formula)
	case solver.Compare:
		d := w.sum(f.Sum) - f.Value
		return d < 0 && strings.ContainsAny(string(f.Relation), "<!") || d > 0 && strings.ContainsAny(string(f.Relation), ">!") ||
			d == 0 && f.Relation != solver.Unequal && strings.HasSuffix(string(f.Relation), "=")
	}
	return true
}

func (w world) sum(sum solver.Sum) (total int64) {
	for _, t := range sum {
		if _, ok := t.Of.(solver.Variable); ok {
			total += t.Weight * w.x
		}
		for i, m := range w.machines {
			on := func(classes []string) bool {
				return classes == nil || slices.Contains(classes, w.problem.Classes[m.class].Name)
			}
			switch q := t.Of.(type) {
			case solver.Instances:
				if on(q.On) {
					total += t.Weight * int64(m.counts[q.Service[0]-'a'])
				}
			case solver.Machines:
				if on(q.On) && (world{w.problem, w.machines[i : i+1], w.x}).holds(q.Where) {
					total += t.Weight
				}
			}
		}
	}
	return total
}

func (w world) keepsRules() bool {
	return !slices.ContainsFunc(w.problem.Rules, func(r solver.Rule) bool { return !w.holds(r.Formula) })
}

// score is by the problem's goals, or else the usual three.
func (w world) score() []int64 {
	usual := []int64{0, int64(len(w.machines)), 0}
	for _, m := range w.machines {
		usual[0] += w.problem.Classes[m.class].Cost
		usual[2] += int64(m.counts[0] + m.counts[1] + m.counts[2])
	}
	if w.problem.Goals == nil {
		return usual
	}
	var score []int64
	for _, goal := range w.problem.Goals {
		if goal.Cost {
			score = append(score, usual[0])
		} else {
			score = append(score, w.sum(goal.Sum))
		}
	}
	return score
}

// bestWorld tries every content on every machine. It returns nil if there is no answer.
func bestWorld(p solver.Problem) (best []int64) {
	var contents [][]counts
	for _, class := range p.Classes {
		contents = append(contents, allContents(p, class, 2))
	}
	possible := map[counts]bool{}
	var extend func(machines []filled, class, used, from int, totals counts)
	extend = func(machines []filled, class, used, from int, totals counts) {
		if class == len(p.Classes) {
			if _, known := possible[totals]; !known {
				possible[totals] = checkTotals(p, totals[:]) == nil && canBind(p, totals, false)
			}
			w := world{problem: &p, machines: machines}
			for ; w.x <= 3 && possible[totals] && (best == nil || slices.Compare(w.score(), best) < 0); w.x++ {
				if w.keepsRules() {
					best = w.score()
				}
			}
			return
		}
		if used > 0 || !isRunning(p.Classes[class]) {
			extend(machines, class+1, 0, 0, totals)
		}
		for i := from; i < len(contents[class]) && used < p.Classes[class].Limit; i++ {
			if c := contents[class][i]; c != (counts{}) {
				extend(append(machines, filled{class, c}), class, used+1, i, counts{totals[0] + c[0], totals[1] + c[1], totals[2] + c[2]})
			}
		}
	}
	extend(nil, 0, 0, 0, counts{})
	return best
}

func drawSite(t *rapid.T) []string {
	return rapid.SampledFrom([][]string{nil, nil, {"0"}, {"1"}, {"0", "2"}, {}}).Draw(t, "on")
}

func drawSum(t *rapid.T, local, variables bool) (sum solver.Sum) {
	for range pick(t, "terms", 1, 2, 1, 3) {
		instances := solver.Instances{Service: pick(t, "service", "a", "b", "c")}
		var of solver.Quantity = instances
		switch sort := rapid.IntRange(0, 7).Draw(t, "sort"); {
		case sort == 7 && variables:
			of = solver.Variable("x")
		case local:
		case sort == 6:
			of = solver.Machines{On: drawSite(t), Where: drawFormula(t, 1, true, variables)}
		case sort == 5:
			of = solver.Machines{On: drawSite(t)}
		case sort == 4:
			of = solver.Instances{Service: instances.Service, On: drawSite(t)}
		}
		sum = append(sum, solver.Term{Weight: pick[int64](t, "weight", 1, -1, 1, 2, -2, 3), Of: of})
	}
	return sum
}

func drawFormula(t *rapid.T, depth int, local, variables bool) solver.Formula {
	part := func() solver.Formula { return drawFormula(t, depth-1, local, variables) }
	switch sort := rapid.IntRange(0, 5).Draw(t, "connective"); {
	case depth <= 0 || sort < 2:
	case sort == 2:
		return solver.Any{part(), part()}
	case sort == 3:
		return solver.Not{Formula: solver.All{part(), part()}}
	case !local:
		return solver.Everywhere(drawFormula(t, 1, true, variables), drawSite(t)...)
	}
	relation := solver.Relation(pick(t, "relation", ">=", "<=", ">", "=", "<", "!="))
	return solver.Compare{Sum: drawSum(t, local, variables), Relation: relation, Value: pick[int64](t, "value", 1, 0, 2, 3)}
}

func drawFormulaProblem(t *rapid.T) solver.Problem {
	var p solver.Problem
	names := []string{"a", "b", "c"}
	for _, name := range names {
		s := drawService(t, name)
		if s.PerMachine, s.Min = pick(t, "per machine", 1, 2), min(s.Min, 1); oneIn(t, 2, "free") {
			s.Requires = nil
		}
		p.Services = append(p.Services, s)
	}
	for i := range 3 {
		class := drawClass(t, fmt.Sprint(i), names)
		if class.Limit = 1; i == 0 {
			class.Limit, class.Holds = 2, nil
		}
		p.Classes = append(p.Classes, class)
	}
	variables := oneIn(t, 3, "variables")
	for i := range pick(t, "rules", 1, 2, 3) {
		formula := drawFormula(t, 2, false, variables)
		if variables {
			formula = solver.All{formula, solver.Compare{Sum: solver.Sum{{Weight: 1, Of: solver.Variable("x")}}, Relation: solver.AtMost, Value: 3}}
		}
		p.Rules = append(p.Rules, solver.Rule{Name: fmt.Sprint("rule ", i), Formula: formula})
	}
	if oneIn(t, 3, "goals") {
		goals := []solver.Goal{{Sum: drawSum(t, false, false)}, {Cost: true}, {Sum: drawSum(t, false, false)}}
		p.Goals = rapid.Permutation(goals).Draw(t, "goals")[:pick(t, "levels", 3, 2, 1)]
	}
	return p
}

func TestFormulasAndGoalsMatchBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawFormulaProblem(t)
		want := bestWorld(p)
		c, err := solver.Solve(t.Context(), p)
		if infeasible, ok := errors.AsType[*solver.Infeasible](err); ok && want == nil {
			checkCollision(t, p, infeasible.Rules)
			return
		}
		if err != nil {
			t.Fatalf("%+v\ngot %v, want %v", p, err, want)
		}
		w := world{&p, make([]filled, len(c.Machines)), int64(c.Variables["x"])}
		for _, i := range c.Instances {
			w.machines[i.Machine].class = c.Machines[i.Machine].Class
			w.machines[i.Machine].counts[i.Service]++
		}
		if !c.Optimal || !w.keepsRules() || !slices.Equal(w.score(), want) || c.Bound != want[0] || p.Goals != nil && !slices.Equal(c.Score, want) {
			t.Fatalf("%+v\ngot %+v scoring %v, want %v", p, c, w.score(), want)
		}
		if c.Bound = c.Cost; check(p, c) != nil {
			t.Fatalf("%+v\n%v", p, check(p, c))
		}
	})
}

// checkCollision verifies that the rules collide, and that none of them can be spared.
func checkCollision(t *rapid.T, p solver.Problem, rules []int) {
	all := p.Rules
	for spared := -1; spared < len(rules); spared++ {
		p.Rules = nil
		for i, rule := range rules {
			if i != spared {
				p.Rules = append(p.Rules, all[rule])
			}
		}
		if (bestWorld(p) == nil) != (spared < 0) {
			t.Fatalf("%+v\nrules %v are not a smallest collision", all, rules)
		}
	}
}

func TestFaultyFormulasAreRefusedByName(t *testing.T) {
	count := func(weight int64, of solver.Quantity) solver.Formula {
		return solver.Compare{Sum: solver.Sum{{Weight: weight, Of: of}}, Relation: solver.More}
	}
	for want, formula := range map[string]solver.Formula{
		"redis is not a service":   count(1, solver.Instances{Service: "redis"}),
		"vast is not a class":      count(1, solver.Machines{On: []string{"vast"}}),
		"speaks of other machines": solver.Everywhere(count(1, solver.Machines{})),
		"weights add up":           count(1<<62, solver.Variable("x")),
		"is not a relation":        solver.Compare{},
		"is not a Compare":         solver.Not{},
	} {
		p := farm(2, fourSizes())
		p.Rules = []solver.Rule{{Name: "mine", Formula: formula}}
		if _, err := solver.Solve(t.Context(), p); err == nil || !strings.Contains(err.Error(), `rule "mine"`) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
