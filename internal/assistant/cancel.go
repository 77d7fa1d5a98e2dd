package assistant

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

// Cancel asks a run to stop, whichever process has it. It does not wait.
func (a *Assistant) Cancel(ctx context.Context, id int64) error {
	run, err := a.Run(ctx, id)
	if err != nil {
		return err
	}
	s, err := a.store(ctx)
	if err != nil {
		return err
	}
	if err := s.RequestStop(ctx, id); err != nil || run.State != report.RunRunning {
		return err
	}
	return a.record(ctx, report.CancelledRun, run.Deployment, fmt.Sprint(id))
}

func obeyStopRequests(ctx context.Context, s *store.Store, run int64, cancel func()) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// A store that cannot be read fails the run at its next write.
		if stop, _ := s.StopRequested(ctx, run); stop {
			cancel()
		}
	}
}

func (a *Assistant) track(r *Run) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.running[r] = true
}

func (a *Assistant) untrack(r *Run) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.running, r)
}

// stopRuns cancels this process's runs, and waits for them to record it.
func (a *Assistant) stopRuns() {
	a.mu.Lock()
	runs := slices.Collect(maps.Keys(a.running))
	a.mu.Unlock()
	for _, r := range runs {
		r.Cancel()
	}
	for _, r := range runs {
		_ = r.Wait() // how it ended is on record
	}
}
