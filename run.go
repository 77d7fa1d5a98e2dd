package lipari

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
)

// LaunchOptions say how to run a plan.
type LaunchOptions struct {
	// AllowDataLoss consents to what the plan lists under DataLoss. A removal needs no such consent.
	AllowDataLoss bool

	_ [0]func() // not comparable, so that it can gain a field of any type
}

// A Run is a plan that is being executed.
type Run struct {
	assistant *Assistant
	inner     *assistant.Run

	_ [0]func() // not comparable, so that it can gain a field of any type
}

// Launch begins a run, which goes on when ctx ends. On the local target it may ask for sudo's password
// on the terminal. After a failure or a crash, plan and launch again: that does what is left. So too
// after [ErrStalePlan], and after [ErrBusy] once the other run has ended.
func (a *Assistant) Launch(ctx context.Context, plan *Plan, options LaunchOptions) (*Run, error) {
	switch {
	case plan == nil || plan.inner == nil:
		return nil, errors.New("there is no plan to launch; get one from Plan or PlanRemoval")
	case plan.maker != a:
		return nil, errors.New("another assistant made this plan; launch it there, or plan again here")
	}
	return call(ctx, a, func(ctx context.Context) (*Run, error) {
		if plan.launched.Swap(true) {
			return nil, ErrStalePlan
		}
		inner, err := a.inner.Start(ctx, plan.inner, assistant.RunOptions{AllowDataLoss: options.AllowDataLoss})
		plan.launched.Store(err == nil)
		return &Run{assistant: a, inner: inner}, err
	})
}

// Wait returns once the run has ended, and the rollback that follows a failed change. Its error is nil
// only if every step was done, and matches [context.Canceled] if the run was cancelled.
func (r *Run) Wait() error { return exported(r.inner.Wait()) }

// Cancel stops the steps that are running, and starts no more. It does not wait.
func (r *Run) Cancel() { r.inner.Cancel() }

// An EventKind says what happened. Later versions may add kinds.
type EventKind string

// The kinds of event.
const (
	RunStarted  EventKind = "run-started"
	StepStarted EventKind = "step-started"
	StepWaiting EventKind = "step-waiting" // Text is what for
	StepOutput  EventKind = "step-output"  // Text is one line
	StepDone    EventKind = "step-done"
	StepFailed  EventKind = "step-failed"  // Text is the cause
	StepSkipped EventKind = "step-skipped" // Text is the reason
	RunEnded    EventKind = "run-ended"    // Text is the cause of a failure; else Endpoints are set
)

// An Event is one entry of a run's log. It holds no secret.
type Event struct {
	Time time.Time
	Kind EventKind
	// Step is the ID of the plan's step that it is about, or 0. Title and Machine are that step's.
	Step           int
	Title, Machine string
	Text           string
	Endpoints      []Endpoint
}

// An Endpoint is where visitors reach a service.
type Endpoint struct {
	Service, URL string

	_ [0]func() // not comparable, so that it can gain a field of any type
}

// Events yields the run's log from its start, as it grows, up to the event of kind RunEnded or an
// error. It can be read many times and at any pace, and never slows the run. A rollback has no events here.
func (r *Run) Events(ctx context.Context) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for e, err := range r.assistant.inner.Follow(ctx, r.inner.ID, 0) {
			if err != nil {
				err = cmp.Or(r.assistant.interruption(ctx), err)
			}
			if !yield(eventOf(e), err) {
				return
			}
		}
	}
}

func eventOf(e report.Event) Event {
	event := Event{Time: e.Time, Kind: EventKind(e.Kind), Step: e.Step, Title: e.Title, Machine: e.Machine, Text: e.Text}
	for _, endpoint := range e.Endpoints {
		event.Endpoints = append(event.Endpoints, Endpoint{Service: endpoint.Service, URL: endpoint.URL})
	}
	return event
}
