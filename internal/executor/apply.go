package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
	"github.com/lipari-deploy/lipari/internal/template"
)

// An application is rendered work, and the record that keeps track of it.
type application struct {
	machine string
	work    *render.Work
	// applied is part of record.
	applied *inventory.Applied
	record  inventory.Record
	// first goes before the work's own actions, to clear what an earlier rendering left.
	first []agent.Action
	// force runs the work even if it was done as it is.
	force bool
	// succeeded, if set, makes further changes to the record.
	succeeded func()
}

// apply records the work as begun, has it carried out, and records how it ended.
func (e *execution) apply(ctx context.Context, a application) error {
	if len(a.work.Awaits) > 0 {
		return fmt.Errorf("it needs a value from the step %q, which gave none", a.work.Awaits[0])
	}
	var current bool
	var unknown *inventory.Attempt
	e.locked(func() { current, unknown = a.applied.Digest == a.work.Digest, a.applied.Attempt })
	if current && !a.force {
		e.post(report.StepOutput, "already up to date")
		return nil
	}
	var result agent.Result
	var err error
	if unknown != nil && unknown.Digest == a.work.Digest {
		var done bool
		if result, done, err = e.rejoin(ctx, a, unknown.Key); done || err != nil {
			return e.conclude(a, result, err)
		}
	}
	if !a.work.Idle() || len(a.first) > 0 {
		result, err = e.attempt(ctx, a, e.newKey(a.work.Digest))
	}
	return e.conclude(a, result, err)
}

func (e *execution) attempt(ctx context.Context, a application, key string) (agent.Result, error) {
	e.locked(func() {
		a.applied.Digest, a.applied.Undo = "", a.work.Undo
		noteStrays(a.applied, a.work)
		a.applied.Attempt = &inventory.Attempt{Key: key, Digest: a.work.Digest}
		e.Journal.Put(a.record)
	})
	job := target.Job{Task: a.work.Task, Programs: a.work.Programs, Outputs: a.work.Outputs}
	job.Task.Key, job.Task.Actions = key, slices.Concat(a.first, job.Task.Actions)
	return e.perform(ctx, a.machine, job)
}

func (e *execution) conclude(a application, result agent.Result, unknown error) error {
	if unknown != nil {
		return unknown
	}
	err := verdict(result, a.work.Outputs)
	undo := a.work.Undo
	for _, name := range a.work.SecretOutputs {
		e.hider.learn(result.Outputs[name])
		undo.Secrets = slices.Concat(undo.Secrets, template.Spellings(result.Outputs[name]))
	}
	e.locked(func() {
		a.applied.Attempt = nil
		if err == nil {
			*a.applied = inventory.Applied{
				Digest: a.work.Digest, Outputs: result.Outputs, Checks: a.work.Task.Checks, Readings: a.work.Readings,
				Files: a.work.Files, Providers: a.work.Providers, Partings: a.work.Partings, Undo: undo,
			}
			if a.succeeded != nil {
				a.succeeded()
			}
		}
		e.Journal.Put(a.record)
	})
	return err
}

// verdict turns a result into an error, if the task failed or left out an output.
func verdict(result agent.Result, outputs []string) error {
	if result.Error != "" {
		return errors.New(result.Error)
	}
	for _, name := range outputs {
		if _, given := result.Outputs[name]; !given {
			return fmt.Errorf("its script did not write the output %q to $LIPARI_OUTPUT", name)
		}
	}
	return nil
}

// undo runs a stored task that takes an effect back.
func (e *execution) undo(ctx context.Context, task agent.Task) error {
	if e.step.Offline || len(task.Actions) == 0 {
		return nil
	}
	result, err := e.perform(ctx, e.step.Machine, target.Job{Task: e.keyed(task)})
	unknown := err != nil
	if !unknown {
		err = verdict(result, nil)
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case unknown && e.step.Lenient && !e.ForceRemoval && e.machine(e.step.Machine).Owned:
		// The host stays, so a passing fault must not leave it half cleared.
		return fmt.Errorf("%w; run the command again, which hands the host back as it is if it does not answer", err)
	case e.step.Lenient || e.ForceRemoval:
		e.post(report.StepOutput, fmt.Sprintf("going on regardless: %v", err))
		return nil
	}
	return fmt.Errorf("%w; to go on regardless, use \"lipari up --force-removal\"", err)
}
