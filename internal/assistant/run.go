package assistant

import (
	"context"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/runner"
	"github.com/lipari-deploy/lipari/internal/store"
)

// A Run is a plan that this process has started.
type Run struct {
	ID     int64
	cancel func()
	wait   func() error
}

// Cancel stops the steps that are running, and starts no more. It does not wait for them.
func (r *Run) Cancel() { r.cancel() }

// Wait returns once the run, and any rollback of it, has ended: nil if all its steps are done, or else a *RunFailed.
func (r *Run) Wait() error { return r.wait() }

// startHere runs a plan in this process, under the deployment's lock file.
func (a *Assistant) startHere(ctx context.Context, s *store.Store, j *job) (*Run, error) {
	unlock, err := lock(ctx, s, j.plan.Report.Name)
	if err != nil {
		return nil, err
	}
	if err := j.plan.checkCurrent(ctx, s); err != nil {
		unlock()
		return nil, err
	}
	unlock = reserve(s, j.plan, unlock)
	if err := j.begin(ctx); err != nil {
		unlock()
		return nil, err
	}
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	var failure error
	r := &Run{ID: j.journal.Run(), cancel: cancel, wait: func() error {
		<-done
		return failure
	}}
	a.track(r)
	go func() {
		defer a.untrack(r)
		defer close(done)
		defer unlock()
		defer cancel()
		failure = j.runHere(running, cancel)
	}()
	return r, nil
}

// runHere executes a job, and then any rollback of it.
func (j *job) runHere(ctx context.Context, cancel func()) error {
	go obeyStopRequests(ctx, j.store, j.journal.Run(), cancel)
	if j.ready(j.options.Parallel, nil) {
		runner.Run(ctx, j.board, j.execute)
	}
	end, rollback, err := j.end(ctx)
	switch {
	case err != nil:
		return &RunFailed{report.RunFailed, err.Error()}
	case rollback != nil:
		return afterRollback(end, rollback.runHere(ctx, cancel))
	}
	return failureOf(end)
}

// Outcome turns the last event of a run into the result of Wait. await gives that of its rollback, if it has one.
func Outcome(end report.Event, await func(rollback int64) error) error {
	if end.Rollback != 0 {
		return afterRollback(end, await(end.Rollback))
	}
	return failureOf(end)
}

func failureOf(end report.Event) error {
	if end.State == report.RunDone {
		return nil
	}
	return &RunFailed{end.State, end.Text}
}

func afterRollback(end report.Event, failure error) error {
	if failure != nil {
		return &RunFailed{report.RunFailed, fmt.Sprintf("%s; putting the previous values back failed too: %v", end.Text, failure)}
	}
	return &RunFailed{report.RunFailed, end.Text + "; the previous values are back"}
}
