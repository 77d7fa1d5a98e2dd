package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lipari-deploy/lipari/internal/executor"
	"github.com/lipari-deploy/lipari/internal/provider/aws"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/runner"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/store"
)

// A Run is a plan that this process is executing.
type Run struct {
	ID     int64
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

// Cancel stops the steps that are running, and starts no more. It does not wait.
func (r *Run) Cancel() { r.cancel() }

// Wait returns once the run, and any rollback of it, has ended: nil if all its steps are done, or else a *RunFailed.
func (r *Run) Wait() error {
	<-r.done
	return r.err
}

// execute runs a plan, and ends its journal.
func (a *Assistant) execute(ctx context.Context, s *store.Store, r *Run, journal *store.Journal, p *Plan, options RunOptions) error {
	err := runSteps(ctx, journal, p, options)
	if err == nil && p.Report.Removal {
		if err = journal.Flush(); err == nil {
			err = s.ForgetDeployment(context.WithoutCancel(ctx), p.before.stored.ID)
		}
	}
	if dropped := p.dropped(); err == nil && !p.Report.Removal && len(dropped) > 0 {
		d := p.before.stored
		d.Targets = slices.DeleteFunc(d.Targets, func(t store.Target) bool { return slices.Contains(dropped, t.ID()) })
		if err = journal.Flush(); err == nil {
			err = s.PutDeployment(context.WithoutCancel(ctx), d)
		}
	}
	end := report.Event{Kind: report.RunEnded, State: report.RunDone}
	switch {
	case err != nil && ctx.Err() != nil:
		end.State, end.Text = report.RunCancelled, "the run was cancelled"
	case err != nil:
		end.State, end.Text = report.RunFailed, err.Error()
	case !p.Report.Removal:
		end.Endpoints, end.Logins = describeEndpoints(p.before.inventory), describeLogins(p.logins(), p.values)
		end.DNSRecords = describeRecords(p.before.inventory)
		end.Outputs = describeOutputs(outputs(p.design, p.values, p.before.inventory))
	}
	if _, update := errors.AsType[failedUpdate](err); update && end.State == report.RunFailed && !options.NoRollback {
		if ended, err := a.rollBack(ctx, s, r, journal, p, options, &end); ended {
			return err
		}
	}
	journal.Post(end)
	if err := journal.Flush(); err != nil {
		return &RunFailed{report.RunFailed, err.Error()}
	}
	if end.State != report.RunDone {
		return &RunFailed{end.State, end.Text}
	}
	return nil
}

func runSteps(ctx context.Context, journal *store.Journal, p *Plan, options RunOptions) error {
	x := executor.New(executor.Options{
		Targets: p.targets, Credentials: p.before.credentials(), Journal: journal, Renderer: p.renderer(), Lost: p.seen.Lost(),
		Zones: aws.Route53,
		Moved: p.seen.Moved, ForceRemoval: options.ForceRemoval || p.repeatsRemoval(),
	})
	defer x.Close()
	if err := x.RecordIntent(); err != nil {
		return err
	}
	var once sync.Once
	var failure error
	outcomes, err := runner.Run(ctx, runnerSteps(p.steps), options.Parallel, func(ctx context.Context, i int) error {
		err := x.Execute(ctx, &p.steps[i])
		if err != nil {
			once.Do(func() { failure = fmt.Errorf("cannot %s: %w", p.steps[i].Title, err) })
		}
		return err
	})
	if err != nil {
		return err
	}
	if postSkipped(journal, p.steps, outcomes) && failure == nil {
		return errors.New("steps were left undone")
	}
	for i, outcome := range outcomes {
		if outcome == runner.Failed && p.steps[i].Update {
			return failedUpdate{failure}
		}
	}
	return failure
}

func runnerSteps(steps []schedule.Step) []runner.Step {
	converted := make([]runner.Step, len(steps))
	for i, step := range steps {
		converted[i].Weight = step.Weight
		// Keeping the books need not wait for a machine's long installation.
		if !step.Quiet && step.Do != schedule.Expose {
			converted[i].Machine = cmp.Or(step.Lane, step.Machine)
		}
		for _, id := range step.After {
			converted[i].After = append(converted[i].After, id-1)
		}
	}
	return converted
}

// postSkipped tells why each step that did not run was left out, and reports whether any was.
func postSkipped(journal *store.Journal, steps []schedule.Step, outcomes []runner.Outcome) bool {
	skipped, causes := false, make([]string, len(steps))
	for i, step := range steps {
		switch outcomes[i] {
		case runner.Failed:
			causes[i] = fmt.Sprintf("it comes after %q, which did not finish", step.Title)
		case runner.NotRun:
			skipped, causes[i] = true, "the run was cancelled"
			for _, id := range step.After {
				if causes[id-1] != "" {
					causes[i] = causes[id-1]
				}
			}
			journal.Post(report.Event{Kind: report.StepSkipped, Step: step.ID, Machine: step.Machine, Title: step.Title, Text: causes[i]})
		}
	}
	return skipped
}
