package planner

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/dag"
)

// Plan returns the steps that turn current into wanted. Every order that their edges allow keeps
// all requirements, capacities and conflicts, as far as current does.
//
// Each instance takes a shortest way through its lifecycle, with one exception: where a provider
// cannot overlap with its successor, running requirers step back until they do not need it, and
// return. A current binding with a missing end counts as gone, and gets no step.
//
// If it finds no plan the error is a *NoPlanError. The search is bounded, so that is no
// proof that none exists. Any other error means that the input is malformed.
func Plan(types []Type, current, wanted Configuration) ([]Step, error) {
	lifecycles, err := newLifecycles(types)
	if err != nil {
		return nil, fmt.Errorf("cannot plan: %w", err)
	}
	return request{lifecycles: lifecycles, current: current, wanted: wanted}.plan()
}

func (r request) plan() ([]Step, error) {
	a, err := r.attempt(nil)
	if err != nil {
		return nil, err
	}
	if !a.finished() {
		direct := a
		if a = r.withDetours(direct); a == nil {
			return nil, direct.stuck()
		}
	}
	graph := loosen(a.system, a.order, loosener.keepWithinCapacity)
	a.wished.grant(graph)
	a.takeTurns(graph)
	return a.export(graph), nil
}

// A request is the input of Plan, with its types resolved.
type request struct {
	lifecycles      map[string]*lifecycle
	current, wanted Configuration
	strict          bool
}

// An attempt is one choice of routes, sequenced as far as it would go.
type attempt struct {
	*sequencer
	wished *wishes
}

func (r request) attempt(detours []detour) (*attempt, error) {
	s, err := newSystem(r.lifecycles, r.current, r.wanted)
	if err != nil {
		return nil, fmt.Errorf("cannot plan: %w", err)
	}
	s.strict = r.strict
	if err := s.addSteps(r.current, r.wanted, detours); err != nil {
		return nil, err
	}
	if len(s.steps) > 0 {
		if err := s.checkGoal(); err != nil {
			return nil, err
		}
	}
	ws := s.wishes()
	return &attempt{sequence(s, *ws), ws}, nil
}

// takeTurns keeps the steps of each serial state from overlapping, in whatever order they now have.
func (s *system) takeTurns(g *dag.Graph) {
	for _, t := range s.turns {
		steps := slices.Concat(t.entering, t.leaving)
		slices.SortFunc(steps, func(a, b int) int { return g.Rank(a) - g.Rank(b) })
		for i := 1; i < len(steps); i++ {
			g.Add(steps[i-1], steps[i])
		}
	}
}

func (s *system) export(g *dag.Graph) []Step {
	order, before := g.Layout()
	plan := slices.Grow([]Step(nil), len(order))
	ids := make([]int, len(order))
	for id, node := range order {
		ids[node] = id
		out := s.steps[node].export()
		out.ID = id
		for _, earlier := range before[node] {
			out.After = append(out.After, ids[earlier])
		}
		slices.Sort(out.After)
		plan = append(plan, out)
	}
	return plan
}
