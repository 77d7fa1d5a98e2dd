package solver

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/packing"
)

// causeNodes bounds the search that decides whether a cause other than a rule may go unmentioned.
const causeNodes = 200

// explain says why a problem has no answer. It first drops every rule that the collision does
// not need, then every other restriction.
func explain(ctx context.Context, whole Problem) *Infeasible {
	rules, p, err := essential(ctx, whole, ruleRestrictions(whole), math.MaxInt)
	if err != nil {
		return &Infeasible{Causes: []string{"there was no time left to name the causes"}}
	}
	if fewer, relaxed := smallerCollision(ctx, whole, len(rules)); fewer != nil {
		rules, p = fewer, relaxed
	}
	infeasible := &Infeasible{}
	for _, r := range rules {
		infeasible.Rules, infeasible.Causes = append(infeasible.Rules, r.rule), append(infeasible.Causes, r.describe(p))
	}
	causes := []string{"there was no time left to name every cause"}
	if others, rest, err := essential(ctx, p, otherRestrictions(p), causeNodes); err == nil {
		causes = describeAll(rest, others)
	}
	infeasible.Causes = append(infeasible.Causes, causes...)
	return infeasible
}

// essential lifts as many restrictions as leave the problem without an answer, and returns the
// others, in their order, with the problem that remains. It tries whole ranges first, so that
// few solves are spent on the many that play no part.
// One stays if lifting it leaves the question undecided.
func essential(ctx context.Context, p Problem, restrictions []restriction, maxNodes int) ([]restriction, Problem, error) {
	if len(restrictions) == 0 {
		return nil, p, nil
	}
	relaxed := clone(p)
	for _, r := range restrictions {
		r.lift(&relaxed)
	}
	switch err := satisfiable(ctx, relaxed, maxNodes); {
	case errors.Is(err, packing.ErrInfeasible):
		return nil, relaxed, nil
	case ctx.Err() != nil:
		return nil, p, ctx.Err()
	case len(restrictions) == 1:
		return restrictions, p, nil
	}
	half := len(restrictions) / 2
	late, p, err := essential(ctx, p, restrictions[half:], maxNodes)
	if err != nil {
		return nil, p, err
	}
	early, p, err := essential(ctx, p, restrictions[:half], maxNodes)
	return slices.Concat(early, late), p, err
}

func satisfiable(ctx context.Context, p Problem, maxNodes int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p.Classes = slices.Clone(p.Classes)
	for i := range p.Classes {
		p.Classes[i].Cost = 0
	}
	p.Goals = nil
	x, err := newIndex(p)
	if err != nil {
		return err
	}
	c, err := compile(x)
	if err != nil {
		return err
	}
	return packing.Satisfiable(ctx, &c.model, maxNodes)
}
