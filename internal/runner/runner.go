// Package runner decides when each step of a plan starts, in one process or in a team's workflow.
// It knows nothing of what a step does.
package runner

import "context"

// Run executes the steps of a board as they become ready. When ctx ends no further step starts. It
// returns once no step is executing.
func Run(ctx context.Context, board *Board, execute func(ctx context.Context, step int) error) {
	type ending struct {
		step    int
		outcome Outcome
	}
	ended := make(chan ending)
	for {
		if ctx.Err() == nil {
			for _, step := range board.Next() {
				go func() { ended <- ending{step, OutcomeOf(execute(ctx, step))} }()
			}
		}
		if board.running == 0 {
			return
		}
		e := <-ended
		board.End(e.step, e.outcome)
	}
}
