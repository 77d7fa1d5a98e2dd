package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/executor"
	"github.com/lipari-deploy/lipari/internal/provider/aws"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/runner"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/store"
)

// A job is a run in the hands of this process. It begins, gets ready, executes steps and ends in
// the same way whether this process or a team's workflow says when.
type job struct {
	*Assistant
	store   *store.Store
	plan    *Plan
	options RunOptions
	// actor started it. ticket is empty unless a team has it, and nonce sets its tasks apart from all others.
	actor, ticket, nonce string

	// These are set once it has begun.
	revision int
	journal  *store.Journal
	// These are set once it is ready.
	executor *executor.Executor
	board    *runner.Board

	failing sync.Mutex
	// failure is the first.
	failure error
}

// ready reports whether steps can be executed. outcomes is nil if none has been begun.
func (j *job) ready(parallel int, outcomes []runner.Outcome) bool {
	p := j.plan
	j.executor = executor.New(executor.Options{
		Targets: p.targets, Credentials: p.before.credentials(), Journal: j.journal, Nonce: j.nonce, Renderer: p.renderer(),
		Lost: p.seen.Lost(), Moved: p.seen.Moved, Zones: aws.Route53, ForceRemoval: j.options.ForceRemoval,
	})
	j.observer().RunTaken(j.asRun(report.RunRunning), outcomes != nil)
	var err error
	if outcomes == nil {
		err = j.executor.RecordIntent()
	}
	if err == nil {
		j.board, err = runner.NewBoard(runnerSteps(p.steps), parallel, outcomes)
	}
	j.fail(err)
	return err == nil
}

func (j *job) asRun(state string) report.Run {
	r := j.plan.Report
	return report.Run{ID: j.journal.Run(), Deployment: r.Name, Removal: r.Removal, Errand: r.Errand, State: state, Actor: report.ParseActor(j.actor)}
}

func (j *job) fail(err error) {
	j.failing.Lock()
	defer j.failing.Unlock()
	j.failure = cmp.Or(j.failure, err)
}

func (j *job) execute(ctx context.Context, index int) error {
	step, began := &j.plan.steps[index], time.Now()
	err := j.executor.Execute(ctx, step)
	if err != nil {
		j.fail(stepFailure(step.Title, err))
	}
	if !errors.Is(context.Cause(ctx), runner.ErrHandedOver) {
		j.observer().StepEnded(j.asRun(report.RunRunning), step.Step, time.Since(began), err)
	}
	return err
}

func stepFailure(title string, cause error) error { return fmt.Errorf("cannot %s: %w", title, cause) }

// release frees what the job holds in this process.
func (j *job) release() {
	j.executor.Close()
	if j.plan.tidy != nil {
		j.plan.tidy()
	}
}

// end writes the last event, which it returns with the rollback that it began, if any. An error means
// that the end is not on record.
func (j *job) end(ctx context.Context) (end report.Event, rollback *job, err error) {
	j.release()
	end = j.ending(ctx)
	defer func() {
		if j.ticket != "" && err != nil {
			end.State = report.RunRunning // the next turn ends it
		}
		j.observer().RunLeft(j.asRun(end.State))
	}()
	if end.State == report.RunFailed && j.failedUpdate() && !j.options.NoRollback {
		if rollback, err = j.rollBack(ctx, end); rollback != nil {
			return end, rollback, nil
		} else if err != nil {
			end.Text += "; " + report.NotRolledBack + ": " + err.Error()
		}
	}
	j.journal.Post(end)
	return end, nil, j.journal.Flush()
}

func (j *job) ending(ctx context.Context) report.Event {
	p, err := j.plan, j.failure
	if j.board != nil && postSkipped(j.journal, p.steps, j.board.Outcomes) && err == nil {
		err = errors.New("steps were left undone")
	}
	if err == nil && p.Report.Errand == "" {
		err = j.forgetWhatIsGone(context.WithoutCancel(ctx))
	}
	end := report.Event{Kind: report.RunEnded, State: report.RunDone}
	switch inv := p.before.inventory; {
	case err != nil && ctx.Err() != nil:
		end.State, end.Text = report.RunCancelled, "the run was cancelled"
	case err != nil:
		end.State, end.Text = report.RunFailed, err.Error()
	case p.Report.Errand == report.Restoring:
		end.Endpoints = describeEndpoints(inv)
	case p.Report.Errand == "" && !p.Report.Removal:
		end.Endpoints, end.Logins = describeEndpoints(inv), describeLogins(p.logins(), p.values)
		end.DNSRecords, end.Outputs = describeRecords(inv), describeOutputs(outputs(p.design, p.values, inv))
	}
	return end
}

// forgetWhatIsGone erases the deployment that was removed, or the targets that it has left.
func (j *job) forgetWhatIsGone(ctx context.Context) error {
	d, dropped := j.plan.before.stored, j.plan.dropped()
	if !j.plan.Report.Removal && len(dropped) == 0 {
		return nil
	}
	if err := j.journal.Flush(); err != nil {
		return err
	}
	if j.plan.Report.Removal {
		return j.journal.Fenced().ForgetDeployment(ctx, d.ID)
	}
	d.Targets = slices.DeleteFunc(d.Targets, func(t store.Target) bool { return slices.Contains(dropped, t.ID()) })
	return j.journal.Fenced().PutDeployment(ctx, d)
}

// failedUpdate reports whether a change failed in a step that changed something which was working.
func (j *job) failedUpdate() bool {
	if j.board == nil || j.plan.design == nil {
		return false
	}
	for i, outcome := range j.board.Outcomes {
		if outcome == runner.Failed && j.plan.steps[i].Update {
			return true
		}
	}
	return false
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
