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
	return e.step.Errand(ctx, schedule.Runner{Perform: e.performOnce, Say: say, Busy: e.waiting})
}

func (e *execution) performOnce(ctx context.Context, work *render.Work) error {
	return e.performOn(ctx, e.step.Machine, work)
}

// performOn carries out work that leaves no record, so its outputs go to the log.
func (e *execution) performOn(ctx context.Context, machine string, work *render.Work) error {
	if work.Idle() {
		return nil
	}
	result, err := e.perform(ctx, machine, target.Job{Task: e.keyed(work.Task), Programs: work.Programs, Outputs: work.Outputs})
	if err == nil {
		err = verdict(result, work.Outputs)
	}
	if err != nil {
		return err
	}
	for _, name := range work.SecretOutputs {
		e.hider.learn(result.Outputs[name])
	}
	for _, name := range work.Outputs {
		if !slices.Contains(work.SecretOutputs, name) {
			e.post(report.StepOutput, name+"="+result.Outputs[name])
		}
	}
	return nil
}
