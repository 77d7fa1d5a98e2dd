package temporal

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/lipari-deploy/lipari/internal/runner"
)

const (
	// heldFor is how long it is believed that a deployment has a run. Every live view asks often.
	heldFor         = 2 * time.Second
	describeTimeout = 3 * time.Second
)

// A launch waits for its workflow to call it.
type launch struct {
	begin  func(context.Context) error
	result chan error
}

func (s *Scheduler) workflowID(deployment string) string {
	return s.prefix + "deployment/" + deployment
}

// Launch implements runner.Scheduler.
func (s *Scheduler) Launch(ctx context.Context, l runner.Launch) error {
	if err := s.start(ctx); err != nil {
		return err
	}
	pending := &launch{result: make(chan error, 1), begin: func(held context.Context) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(held, cancel)()
		return l.Begin(ctx)
	}}
	s.mu.Lock()
	s.launches[l.Ticket] = pending
	s.mu.Unlock()
	first := state{Ticket: l.Ticket, Pool: s.prefix + l.Pool, Host: s.own}
	if l.Stay {
		first.Origin = s.own
	}
	waiting, cancel := context.WithTimeout(ctx, 3*silence)
	defer cancel()
	_, err := s.client.ExecuteWorkflow(waiting, client.StartWorkflowOptions{
		ID: s.workflowID(l.Deployment), TaskQueue: s.prefix + workflowQueue, WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, runWorkflow, first)
	if err == nil {
		select {
		case err := <-pending.result:
			return err
		case <-waiting.Done():
			err = waiting.Err()
		}
	}
	switch {
	case s.claim(l.Ticket) == nil: // it is under way
		return <-pending.result
	case errors.As(err, new(*serviceerror.WorkflowExecutionAlreadyStarted)):
		return runner.ErrHeld
	}
	return fmt.Errorf("cannot start the run on Temporal at %s: %w; nothing was changed", s.address, err)
}

// claim returns a launch to the first that asks for it.
func (s *Scheduler) claim(ticket string) *launch {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.launches, ticket)
	return s.launches[ticket]
}

// Held implements runner.Scheduler. While Temporal does not answer, a run waits for it, and so is held.
func (s *Scheduler) Held(ctx context.Context, deployment string) (bool, error) {
	s.mu.Lock()
	seen := s.seen[deployment]
	s.mu.Unlock()
	if time.Since(seen) < heldFor {
		return true, nil
	}
	asking, cancel := context.WithTimeout(ctx, describeTimeout)
	defer cancel()
	found, err := s.client.DescribeWorkflow(asking, s.workflowID(deployment), "")
	if errors.As(err, new(*serviceerror.NotFound)) ||
		err == nil && found.Status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING && found.Status != enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW {
		return false, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen[deployment] = time.Now()
	return true, ctx.Err()
}

// Alone implements runner.Scheduler.
func (s *Scheduler) Alone(ctx context.Context, name string, work func(context.Context)) error {
	var working sync.Mutex // Temporal may call again before the last call has heard that it is over
	queue := s.prefix + name
	w, err := s.startWorker(queue, map[string]any{workActivity: func(held context.Context) error {
		return s.attend(held, func() error {
			working.Lock()
			defer working.Unlock()
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(held, cancel)()
			work(ctx)
			return runner.ErrHandedOver
		})
	}})
	if err != nil {
		return err
	}
	defer w.Stop()
	// Starting it again changes nothing, unless someone has ended it or Temporal has lost it.
	for tick := time.Tick(time.Minute); ; {
		_, err := s.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: queue, TaskQueue: s.prefix + workflowQueue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		}, aloneWorkflow, queue)
		if err != nil && ctx.Err() == nil {
			s.log.Warn("cannot start a workflow", "workflow", queue, "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
	}
}
