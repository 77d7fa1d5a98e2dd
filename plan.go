package lipari

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
)

// A Plan is the steps that lead from what is running to a layout. It can be launched once, by the assistant
// that made it, while its deployment has not changed. Its fields are for reading: to change them changes no step.
type Plan struct {
	// Deployment is the design's name.
	Deployment string
	// Layout keeps what is running where it is, so it may cost more than that of Solve.
	Layout Layout
	Steps  []Step
	// Missing must be answered in [Request.Answers], and the plan made again, before it can be launched.
	Missing []Question
	// DataLoss says what data the steps destroy, and Warnings what else a person should read first.
	DataLoss, Warnings []string

	inner *assistant.Plan
	maker *Assistant
	// launched is shared by the plan's copies, since a run goes on to write to inner.
	launched *atomic.Bool
}

// A Step is one piece of a plan's work.
type Step struct {
	// ID counts from 1, in an order in which the steps could run. After lists those that it waits for.
	ID    int
	After []int
	// Title says what it does, in words that may change. Machine may be empty.
	Title, Machine string
}

// A Question asks for a value.
type Question struct {
	// Name is its key in [Request.Answers].
	Name, Text string
	// Secret means that the answer must not be shown.
	Secret bool

	_ [0]func() // not comparable, so that it can gain a field of any type
}

// Plan looks at what is running under the design's name, and works out what it takes to match the
// design. It changes nothing. Its error is a *[NoPlacement] if the design cannot be met.
func (a *Assistant) Plan(ctx context.Context, r Request) (*Plan, error) {
	request, err := r.inner()
	if err != nil {
		return nil, err
	}
	return a.plan(ctx, func(ctx context.Context) (*assistant.Plan, error) { return a.inner.Plan(ctx, request) })
}

// PlanRemoval plans the removal of a deployment, with its machines and their data.
func (a *Assistant) PlanRemoval(ctx context.Context, deployment string) (*Plan, error) {
	return a.plan(ctx, func(ctx context.Context) (*assistant.Plan, error) { return a.inner.PlanRemoval(ctx, deployment) })
}

func (a *Assistant) plan(ctx context.Context, workOut func(context.Context) (*assistant.Plan, error)) (*Plan, error) {
	return call(ctx, a, func(ctx context.Context) (*Plan, error) {
		inner, err := workOut(ctx)
		if err != nil {
			return nil, err
		}
		return a.planOf(inner), ctx.Err() // it may rest on a search, or a look at the machines, that was cut short
	})
}

func (a *Assistant) planOf(inner *assistant.Plan) *Plan {
	r := inner.Report
	plan := &Plan{
		Deployment: r.Name, Layout: layoutOf(r), DataLoss: slices.Clone(r.DataLoss), Warnings: slices.Clone(r.Warnings),
		inner: inner, maker: a, launched: new(atomic.Bool),
	}
	for _, s := range r.Steps {
		plan.Steps = append(plan.Steps, Step{ID: s.ID, After: slices.Clone(s.After), Title: s.Title, Machine: s.Machine})
	}
	for _, q := range inner.Missing {
		plan.Missing = append(plan.Missing, Question{Name: q.ID, Text: q.Text, Secret: q.Kind == design.AskSecret})
	}
	return plan
}
