package solver

import (
	"cmp"
	"context"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/packing"
)

// These decide when limits are worth ignoring, and for how long.
const (
	manyClasses     = 16
	optimisticNodes = 100
)

// solveIgnoringStock tries the problem as if well-stocked classes could not run out, which lets
// most of a long price list be dropped. An answer that happens to keep the limits is an answer to
// the real problem, and its bound holds too. It returns nil if that does not settle the matter.
func solveIgnoringStock(ctx context.Context, x *index) *Configuration {
	least := 0
	for _, l := range x.limits {
		least += l.least
	}
	optimistic, lifted := *x, 0
	optimistic.stocks = slices.Clone(x.stocks)
	for c, stock := range x.stocks {
		if stock >= max(least, 2) && stock < maxInstances {
			optimistic.stocks[c], lifted = maxInstances, lifted+1
		}
	}
	if lifted < manyClasses {
		return nil
	}
	c, err := compile(&optimistic)
	if err != nil {
		return nil
	}
	solution, err := packing.SolveWithin(ctx, &c.model, optimisticNodes)
	if err != nil || !solution.Optimal && ctx.Err() == nil {
		return nil
	}
	config, left := c.configuration(solution), slices.Clone(x.stocks)
	for _, machine := range config.Machines {
		if left[machine.Class]--; left[machine.Class] < 0 {
			return nil
		}
	}
	return config
}

// findContenders lists in order the classes that remain once each is dropped for which an unlimited
// one is as cheap and as large, and otherwise the same.
func (x *index) findContenders() []int {
	order := make([]int, len(x.Classes))
	for c := range order {
		order[c] = c
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(x.Classes[a].Cost, x.Classes[b].Cost), a-b) })
	var kept, unlimited []int
	for _, c := range order {
		if c >= x.realClasses || x.Classes[c].running() {
			kept = append(kept, c)
		} else if !x.outclassed(c, unlimited) {
			if kept = append(kept, c); x.stocks[c] == maxInstances {
				unlimited = append(unlimited, c)
			}
		}
	}
	slices.Sort(kept)
	return kept
}

func (x *index) outclassed(c int, rivals []int) bool {
next:
	for _, rival := range slices.Backward(rivals) {
		for r, room := range x.room[c] {
			if room > x.room[rival][r] {
				continue next
			}
		}
		if slices.Equal(x.Classes[c].Labels, x.Classes[rival].Labels) &&
			!slices.ContainsFunc(x.sites, func(on []bool) bool { return on[c] != on[rival] }) {
			return true
		}
	}
	return false
}
