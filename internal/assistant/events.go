package assistant

import (
	"context"
	"errors"
	"iter"
	"math"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

const (
	eventBatch = 500
	// pollInterval is how soon a follower sees what another process wrote.
	pollInterval = 200 * time.Millisecond
)

// Runs lists a deployment's runs, oldest first. Those of a removed one stay until its name is reused.
func (a *Assistant) Runs(ctx context.Context, name string) ([]report.Run, error) {
	runs, err := orNothing(read(ctx, a, func(s *store.Store) ([]report.Run, error) { return s.Runs(ctx, normal(name)) }))
	if err == nil && len(runs) == 0 {
		_, _, err = a.find(ctx, name)
	}
	return runs, err
}

// Events returns what a run has logged so far, from the event after seq.
func (a *Assistant) Events(ctx context.Context, run, seq int64) ([]report.Event, error) {
	return orNothing(read(ctx, a, func(s *store.Store) ([]report.Event, error) { return s.Events(ctx, run, seq, math.MaxInt32) }))
}

// Follow yields a run's events from the one after seq, as they come, up to one of kind RunEnded.
// Each follower reads the log at its own pace, so a slow one holds up no other.
func (a *Assistant) Follow(ctx context.Context, run, seq int64) iter.Seq2[report.Event, error] {
	return func(yield func(report.Event, error) bool) {
		_, err := read(ctx, a, func(s *store.Store) (struct{}, error) { return struct{}{}, follow(ctx, s, run, seq, yield) })
		if errors.Is(err, store.ErrNotFound) {
			err = refuse("", "there is no run %d", run)
		}
		if err != nil {
			yield(report.Event{}, err)
		}
	}
}

func follow(ctx context.Context, s *store.Store, id, seq int64, yield func(report.Event, error) bool) error {
	last := report.Event{Seq: seq, Run: id}
	for ended := (*report.Run)(nil); ; {
		changed := s.Logged(id)
		events, err := s.Events(ctx, id, last.Seq, eventBatch)
		if err != nil {
			return err
		}
		for _, last = range events {
			if !yield(last, nil) || last.Kind == report.RunEnded {
				return nil
			}
		}
		if len(events) == eventBatch {
			continue
		}
		if ended != nil {
			yield(ending(ended, last), nil)
			return nil
		}
		select {
		case <-changed:
			continue
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
		run, err := s.Run(ctx, id)
		if err != nil {
			return err
		}
		if run.State != report.RunRunning {
			ended = &run // after one more read, for what it wrote last
		}
	}
}

// ending stands in for the last event of a run that could not write one, or whose own the follower
// has already passed.
func ending(run *report.Run, last report.Event) report.Event {
	e := report.Event{
		Seq: last.Seq, Time: last.Time, Deployment: run.Deployment, Run: run.ID, Simulated: last.Simulated,
		Kind: report.RunEnded, State: run.State,
	}
	if run.State == report.RunInterrupted {
		e.Text = "the run was interrupted: its process ended, or could not write to the store"
	}
	return e
}

// Run returns what is recorded of a run.
func (a *Assistant) Run(ctx context.Context, id int64) (report.Run, error) {
	run, err := read(ctx, a, func(s *store.Store) (report.Run, error) { return s.Run(ctx, id) })
	if errors.Is(err, store.ErrNotFound) {
		err = refuse("", "there is no run %d", id)
	}
	return run, err
}
