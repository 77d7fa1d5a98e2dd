package temporal

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/lipari-deploy/lipari/internal/runner"
)

const heartbeatInterval = silence / 4

// errTurnOver is the only error that enters a history, since the text of another may hold a secret.
var errTurnOver = errors.New("the controller has left the run; its log says why")

// attend does an activity's work, with heartbeats.
func (s *Scheduler) attend(ctx context.Context, work func() error) (err error) {
	done := make(chan struct{})
	defer close(done)
	go func() {
		for tick := time.Tick(heartbeatInterval); ; {
			select {
			case <-done:
				return
			case <-tick:
				activity.RecordHeartbeat(ctx)
			}
		}
	}()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		if err != nil && !errors.Is(err, runner.ErrHandedOver) {
			info := activity.GetInfo(ctx)
			s.log.Warn("cannot go on with a run", "workflow", info.WorkflowExecution.ID, "activity", info.ActivityType.Name, "error", err)
		}
		if err != nil {
			err = errTurnOver
		}
	}()
	return work()
}

// begin reports whether the run was recorded. If not, Launch tells the cause.
func (s *Scheduler) begin(ctx context.Context, ticket string) (begun bool, err error) {
	err = s.attend(ctx, func() error {
		if l := s.claim(ticket); l != nil {
			cause := errTurnOver // if it panics
			defer func() { l.result <- cause }()
			cause = l.begin(ctx)
			begun = cause == nil
		}
		return nil
	})
	return begun, err
}

func (s *Scheduler) take(ctx context.Context, ticket string) (t taking, err error) {
	err = s.attend(ctx, func() error {
		turn, ready, err := s.host.Take(ctx, ticket)
		t = taking{Host: s.own, Run: turn.Run, Turn: turn.Number, Ready: ready}
		return err
	})
	return t, err
}

func (s *Scheduler) step(ctx context.Context, c call) (ready []int, err error) {
	err = s.attend(ctx, func() (err error) {
		ready, err = s.host.Step(ctx, c.turn(), c.Step)
		return err
	})
	return ready, err
}

func (s *Scheduler) end(ctx context.Context, c call) (rollback bool, err error) {
	err = s.attend(ctx, func() (err error) {
		rollback, err = s.host.End(ctx, c.turn())
		return err
	})
	return rollback, err
}
