package runner

import (
	"context"
	"errors"
)

// MaxAtOnce bounds the steps of a team's run that are under way. Temporal allows 2,000.
const MaxAtOnce = 500

// ErrHeld refuses a launch while the deployment has a workflow.
var ErrHeld = errors.New("the deployment has a run")

// ErrHandedOver is the cause with which a step's context ends when another controller is to go on
// with it. What the step has begun on a machine must be left running.
var ErrHandedOver = errors.New("the run is handed to another controller")

// A Scheduler sees that each run of a team is in the hands of one living process.
type Scheduler interface {
	// Join comes first. It names the team, and gives what executes runs in this process.
	Join(team string, host Host)
	// Serve has this process take up the runs of some pools, until Close.
	Serve(ctx context.Context, pools ...string) error
	// Launch takes a deployment, calls Begin, and returns its error. The run goes on by itself.
	Launch(ctx context.Context, l Launch) error
	// Held reports whether a deployment has a run, or may have.
	Held(ctx context.Context, deployment string) (bool, error)
	// Alone calls work whenever this is the one process of the team to do it, until ctx ends.
	Alone(ctx context.Context, name string, work func(context.Context)) error
	Close()
}

// A Launch asks for a run.
type Launch struct {
	// Ticket is a random name for the run and for any rollback of it.
	Deployment, Ticket string
	// Pool names the controllers that can take it up. With Stay, this process has the first turn,
	// and a later one if none of them is there.
	Pool string
	Stay bool
	// Begin records the run.
	Begin func(context.Context) error
}

// A Turn is one process's stretch of a run.
type Turn struct {
	// Run is 0 if nothing is left to do.
	Run    int64
	Number int
}

// A Host executes runs. An error, or a context that ends, means that its turn is over; a step that
// fails is no error. Steps are given by their index.
type Host interface {
	// Take begins a turn, and returns the steps that start it.
	Take(ctx context.Context, ticket string) (Turn, []int, error)
	// Step executes one, and returns those that start now.
	Step(ctx context.Context, turn Turn, step int) ([]int, error)
	// End follows the last step. It reports whether it began a rollback, which is then to be taken.
	End(ctx context.Context, turn Turn) (bool, error)
}
