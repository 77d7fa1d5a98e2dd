package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/solver/internal/packing"
)

// Solve returns the configuration of least cost, then fewest machines, then fewest instances,
// or else the best by the problem's Goals.
//
// Machines of classes with Holds come first, then the others, each in the order of their classes.
// Instances are in order of machine, then service; bindings in order of requirer, requirement and
// provider. A binding stays on its machine where capacity allows, and otherwise goes to the least
// loaded provider. An instance may bind to itself.
//
// If the problem has no answer, the error is an *Infeasible. If ctx ends first, Solve returns the
// best answer so far, with Optimal false, or else the context's error.
//
// An answer has at most a million instances of a thousand services. A cost, and what an instance
// consumes of a resource, is at most 10^12. A port that is required both locally and not must have
// Unlimited capacity. Services whose requirements multiply each other in a circle need a bound:
// a Max, a PerMachine or a resource.
func Solve(ctx context.Context, p Problem) (*Configuration, error) {
	config, err := solve(ctx, p)
	if errors.Is(err, packing.ErrInfeasible) {
		return nil, explain(ctx, p)
	}
	if err != nil && !errors.Is(err, ctx.Err()) {
		return nil, fmt.Errorf("cannot place services: %w", err)
	}
	return config, err
}

func solve(ctx context.Context, p Problem) (*Configuration, error) {
	if err := cmp.Or(validate(p), ctx.Err()); err != nil {
		return nil, err
	}
	x, err := newIndex(p)
	if err != nil {
		return nil, err
	}
	if err := x.validateSizes(); err != nil {
		return nil, err
	}
	if config := solveIgnoringStock(ctx, x); config != nil {
		return config, nil
	}
	c, err := compile(x)
	if err != nil {
		return nil, err
	}
	solution, err := packing.Solve(ctx, &c.model)
	if err != nil {
		return nil, err
	}
	return c.configuration(solution), nil
}
