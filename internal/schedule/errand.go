package schedule

import (
	"context"

	"github.com/lipari-deploy/lipari/internal/render"
)

// An Errand is what a step does that changes no record, such as an operation or a part of a backup.
type Errand func(ctx context.Context, r Runner) error

// A Runner is an errand's way to its step's machine and log.
type Runner struct {
	// Perform carries work out on the machine.
	Perform func(ctx context.Context, work *render.Work) error
	// Say logs a line of output, and Busy what the step is now occupied with.
	Say, Busy func(text string)
}
