package solver

import (
	"context"
	"errors"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/packing"
)

// maxSubsets bounds the sets of rules that are tried in the search for a smaller collision.
const maxSubsets = 500

// smallerCollision looks, smallest first, for fewer than size rules that collide by themselves.
// It returns them with the problem that has no others, or nil.
func smallerCollision(ctx context.Context, p Problem, size int) ([]restriction, Problem) {
	all, tried := ruleRestrictions(p), 0
	for n := 1; n < size; n++ {
		for kept := firstSubset(n); kept != nil; kept = nextSubset(kept, len(all)) {
			if tried++; tried > maxSubsets || ctx.Err() != nil {
				return nil, p
			}
			relaxed := clone(p)
			var rules []restriction
			for i, r := range all {
				if slices.Contains(kept, i) {
					rules = append(rules, r)
				} else {
					r.lift(&relaxed)
				}
			}
			if errors.Is(satisfiable(ctx, relaxed, causeNodes), packing.ErrInfeasible) {
				return rules, relaxed
			}
		}
	}
	return nil, p
}

func firstSubset(n int) []int {
	subset := make([]int, n)
	for i := range subset {
		subset[i] = i
	}
	return subset
}

// nextSubset steps through the subsets of 0 to total-1 in lexical order, and returns nil after the last.
func nextSubset(subset []int, total int) []int {
	for i := len(subset) - 1; i >= 0; i-- {
		if subset[i] < total-len(subset)+i {
			subset[i]++
			for j := i + 1; j < len(subset); j++ {
				subset[j] = subset[j-1] + 1
			}
			return subset
		}
	}
	return nil
}
