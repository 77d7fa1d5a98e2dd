package solver_test

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver"
)

// A score is what the solver minimises, in order.
type score struct {
	cost                int64
	machines, instances int
}

func (a score) compare(b score) int {
	return cmp.Or(cmp.Compare(a.cost, b.cost), a.machines-b.machines, a.instances-b.instances)
}

// counts has a place for each service of a small problem.
type counts [4]int

// bruteForce tries every content on every machine, keeping the best score for each set of totals.
// It sees the answers with at most horizon instances of each service.
func bruteForce(p solver.Problem, horizon int) (best score, feasible bool) {
	reached := map[counts]score{{}: {}}
	for _, class := range p.Classes {
		contents := allContents(p, class, horizon)
		if isRunning(class) {
			reached = addMachine(reached, class, contents, horizon)
			continue
		}
		fresh := reached
		for n := 0; len(fresh) > 0 && (class.Limit == 0 || n < class.Limit); n++ {
			fresh = addMachine(fresh, class, contents, horizon)
			maps.DeleteFunc(fresh, func(totals counts, s score) bool { return !improve(reached, totals, s) })
		}
	}
	for totals, s := range reached {
		if (!feasible || s.compare(best) < 0) && checkTotals(p, totals[:]) == nil && canBind(p, totals, false) {
			best, feasible = s, true
		}
	}
	return best, feasible
}

func improve(scores map[counts]score, totals counts, s score) bool {
	if old, known := scores[totals]; known && old.compare(s) <= 0 {
		return false
	}
	scores[totals] = s
	return true
}

func addMachine(from map[counts]score, class solver.Class, contents []counts, horizon int) map[counts]score {
	to := map[counts]score{}
	for before, s := range from {
		for _, content := range contents {
			totals, next := before, score{s.cost + class.Cost, s.machines + 1, s.instances}
			for i, count := range content {
				totals[i] += count
				next.instances += count
			}
			if slices.Max(totals[:]) <= horizon {
				improve(to, totals, next)
			}
		}
	}
	return to
}

func allContents(p solver.Problem, class solver.Class, horizon int) []counts {
	all := []counts{{}}
	for s, service := range p.Services {
		for _, content := range all {
			for content[s] = 1; content[s] <= min(horizon, cmp.Or(service.Max, horizon)); content[s]++ {
				all = append(all, content)
			}
		}
	}
	return slices.DeleteFunc(all, func(c counts) bool { return checkMachine(p, class, c[:]) != nil || !canBind(p, c, true) })
}

// canBind wires instances one by one, each to the providers with most capacity left, which
// succeeds whenever any wiring does.
func canBind(p solver.Problem, instances counts, local bool) bool {
	left := map[string][]int{}
	for s, service := range p.Services {
		for port, capacity := range service.Provides {
			if capacity == solver.Unlimited {
				capacity = 1000
			}
			left[port] = append(left[port], slices.Repeat([]int{capacity}, instances[s])...)
		}
	}
	for s, service := range p.Services {
		for _, r := range slices.Repeat(service.Requires, instances[s]) {
			if r.Local == local && !take(left[r.Port], r) {
				return false
			}
		}
	}
	return true
}

func take(capacities []int, r solver.Requirement) bool {
	if len(capacities) < r.Count {
		return false
	}
	slices.Sort(capacities)
	if !r.All {
		capacities = capacities[len(capacities)-r.Count:]
	}
	for i := range capacities {
		if capacities[i]--; capacities[i] < 0 {
			return false
		}
	}
	return true
}
