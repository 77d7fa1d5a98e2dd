package lipari

import (
	"context"
	"errors"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
)

// The errors that a program can act on. Look for them with [errors.Is].
var (
	// ErrStalePlan refuses a plan that was launched already, or made before its deployment last changed.
	ErrStalePlan = assistant.ErrStalePlan
	// ErrBusy refuses a launch while another run, of any process, holds the deployment.
	ErrBusy = errors.New("the deployment is busy")
	// ErrClosed ends a call that comes during or after [Assistant.Close].
	ErrClosed = errors.New("the assistant is closed")
)

// NoPlacement is the error of a design that no machines can meet.
type NoPlacement struct {
	// Causes are the things that collide, in words.
	Causes []string
}

func (e *NoPlacement) Error() string { return (&assistant.NoPlacement{Causes: e.Causes}).Error() }

// exported turns the errors that a program can act on into those that it can name.
func exported(err error) error {
	if none, ok := errors.AsType[*assistant.NoPlacement](err); ok {
		return &NoPlacement{Causes: none.Causes}
	}
	if _, ok := errors.AsType[*assistant.Busy](err); ok {
		return fmt.Errorf("%w: %w", ErrBusy, err)
	}
	if failed, ok := errors.AsType[*assistant.RunFailed](err); ok && failed.State == report.RunCancelled {
		return fmt.Errorf("%w: %w", err, context.Canceled)
	}
	return err
}
