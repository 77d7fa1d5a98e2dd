package solver

import (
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
