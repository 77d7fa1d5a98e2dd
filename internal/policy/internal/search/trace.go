package search

import (
	"context"
	"errors"
	"slices"

	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
)

// maxSteps bounds a trace.
const maxSteps = 1_000_000

// A watched cluster knows whether the goal holds.
type watched struct {
	*model.Cluster
	m       *model.Model
	goal    model.Formula
	down    model.Outage
	atoms   []*model.Atom
	passing []int
}

func watch(m *model.Model, goal model.Formula, down model.Outage) *watched {
	c := &watched{Cluster: m.NewCluster(), m: m, goal: goal, down: down, atoms: goal.Atoms()}
	c.passing = make([]int, len(c.atoms))
	for pool, p := range m.Pools {
		c.count(model.Worker{Pool: pool}, p.Count)
	}
	return c
}

func (c *watched) count(w model.Worker, weight int) {
	for i, a := range c.atoms {
		if c.m.Passes(a, w.Pool, c.Row(w), c.down) {
			c.passing[i] += weight
		}
	}
}

func (c *watched) add(w model.Worker, function, n int) {
	c.count(w, -1)
	c.Add(w, function, n)
	c.count(w, 1)
}

func (c *watched) reached() bool {
	return c.goal.Holds(func(a *model.Atom) int { return c.passing[slices.Index(c.atoms, a)] })
}

// Trace turns a witness into steps that the scheduler can really take, and which end as soon as
// the goal holds. It is a shortest one unless the search for that runs out of its allowance.
func Trace(ctx context.Context, m *model.Model, goal model.Formula, w *Witness) ([]model.Step, error) {
	built, err := Build(ctx, m, goal, w)
	if steps, found := shortest(ctx, watch(m, goal, w.Down), len(built)); found {
		return steps, nil
	}
	return built, err
}

// Build is Trace without the search for a shorter one. On an error it returns the steps so far.
func Build(ctx context.Context, m *model.Model, goal model.Formula, w *Witness) ([]model.Step, error) {
	b := &builder{watched: watch(m, goal, w.Down), ctx: ctx, surplus: map[model.Worker][]int{}}
	if err := b.follow(w); !errors.Is(err, errReached) {
		return b.steps, err
	}
	return b.steps, nil
}

// errReached ends the building of a trace.
var errReached = errors.New("the goal holds")

type builder struct {
	*watched
	ctx   context.Context
	steps []model.Step
	// surplus holds the instances that were started only because the scheduler preferred their
	// workers, and crowded those workers in order.
	surplus map[model.Worker][]int
	crowded []model.Worker
}

func (b *builder) follow(w *Witness) error {
	if b.reached() {
		return errReached
	}
	for _, part := range w.Parts {
		for i := range part.Count {
			if err := b.play(model.Worker{Pool: part.First.Pool, Index: part.First.Index + i}, part.Moves); err != nil {
				return err
			}
		}
	}
	for _, worker := range b.crowded {
		if b.spoils(worker) {
			if err := b.clear(worker); err != nil {
				return err
			}
		}
	}
	return errors.New("cannot turn the witness into a trace")
}

func (b *builder) play(w model.Worker, moves []Move) error {
	if err := b.clear(w); err != nil {
		return err
	}
	for _, move := range moves {
		step := model.Step{Function: move.Function, Worker: w}
		if move.Group != nil {
			step.Group = b.m.Admits(w.Pool, b.Row(w), move.Function, 0)
			if err := b.makeWay(step); err != nil {
				return err
			}
		}
		if err := b.take(step); err != nil {
			return err
		}
	}
	return nil
}

// makeWay repeats a request until the scheduler has nowhere to send it that it prefers.
func (b *builder) makeWay(step model.Step) error {
	for other, found := b.Instead(step); found; other, found = b.Instead(step) {
		if b.surplus[other.Worker] == nil {
			b.crowded = append(b.crowded, other.Worker)
		}
		b.surplus[other.Worker] = append(b.surplus[other.Worker], other.Function)
		if err := b.take(other); err != nil {
			return err
		}
	}
	return nil
}

// spoils tells whether a worker's surplus changes what the goal sees of it.
func (b *builder) spoils(w model.Worker) bool {
	without := slices.Clone(b.Row(w))
	for _, f := range b.surplus[w] {
		b.m.Add(without, f, -1)
	}
	return slices.ContainsFunc(b.atoms, func(a *model.Atom) bool {
		return b.m.Passes(a, w.Pool, without, b.down) != b.m.Passes(a, w.Pool, b.Row(w), b.down)
	})
}

func (b *builder) clear(w model.Worker) error {
	for _, f := range b.surplus[w] {
		if err := b.take(model.Step{Function: f, Worker: w}); err != nil {
			return err
		}
	}
	delete(b.surplus, w)
	return nil
}

func (b *builder) take(s model.Step) error {
	b.add(s.Worker, s.Function, s.Change())
	switch b.steps = append(b.steps, s); {
	case b.reached():
		return errReached
	case len(b.steps) > maxSteps:
		return limitf("the condition can be reached, but the trace that was found has more than %d steps", maxSteps)
	case len(b.steps)%1024 == 0:
		return b.ctx.Err()
	}
	return nil
}
