package executor

import (
	"context"
	"slices"

	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/target"
)

func (e *execution) errand(ctx context.Context) error {
	say := func(text string) { e.post(report.StepOutput, text) }
	perform := func(ctx context.Context, work *render.Work) error { return e.performOn(ctx, e.step.Machine, work) }
	return e.step.Errand(ctx, schedule.Runner{Perform: perform, Say: say, Busy: e.waiting})
}

// performOn carries out work that leaves no record, so its outputs go to the log.
func (e *execution) performOn(ctx context.Context, machine string, work *render.Work) error {
	if work.Idle() {
		return nil
	}
	outputs, err := e.complete(ctx, machine, target.Job{Task: work.Task, Programs: work.Programs, Outputs: work.Outputs})
	if err != nil {
		return err
	}
	for _, name := range work.SecretOutputs {
		e.hider.learn(outputs[name])
	}
	for _, name := range work.Outputs {
		if !slices.Contains(work.SecretOutputs, name) {
			e.post(report.StepOutput, name+"="+outputs[name])
		}
	}
	return nil
}
