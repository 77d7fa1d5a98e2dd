package temporal

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/lipari-deploy/lipari/internal/runner"
)

// The names of workflows and activities. Histories hold them, as they do the types and the order of
// the calls in this file: a change needs workflow.GetVersion, since runs outlive upgrades.
const (
	runWorkflow   = "run"
	aloneWorkflow = "alone"
	beginActivity = "begin"
	takeActivity  = "take"
	stepActivity  = "step"
	endActivity   = "end"
	workActivity  = "work"
)

const (
	// silence is how long a process may send no heartbeat, or leave an activity waiting, before it is
	// taken for dead.
	silence = 20 * time.Second
	// backlog is how long a step may wait to start, since a busy server is slow to hand it out.
	backlog = 2 * time.Minute
	// Temporal wants a deadline for each activity. Steps have their own.
	never = 365 * 24 * time.Hour
	// longHistory is the number of events at which a workflow continues as a new one. The steps
	// that are under way then add a few each. Temporal's limit is 51,200.
	longHistory = 8000
	// originOffers gives a process that Temporal has lost sight of some two minutes to come back.
	originOffers = 3
)

// A state is all that a run's workflow knows. The plan is in the store, so only names and numbers
// enter the history.
type state struct {
	Ticket string `json:"ticket"`
	// Pool is the queue of all who can take the run up, and Host that of the process that has it, if any.
	Pool string `json:"pool"`
	Host string `json:"host,omitempty"`
	// Origin, if set, is the queue of the process that begins it and has the first turn. It may be in no pool.
	Origin string `json:"origin,omitempty"`
	Begun  bool   `json:"begun,omitempty"`
	// Run and Turn are 0 between turns. Ready holds the steps that are due and not yet scheduled.
	Run   int64 `json:"run,omitempty"`
	Turn  int   `json:"turn,omitempty"`
	Ready []int `json:"ready,omitempty"`
}

// A taking is the result of the activity "take".
type taking struct {
	Host  string `json:"host"`
	Run   int64  `json:"run"`
	Turn  int    `json:"turn"`
	Ready []int  `json:"ready"`
}

// A call is the argument of the activities "step" and "end".
type call struct {
	Run  int64 `json:"run"`
	Turn int   `json:"turn"`
	Step int   `json:"step"`
}

func (c call) turn() runner.Turn { return runner.Turn{Run: c.Run, Number: c.Turn} }

// run has one process at a time execute a run, and then any rollback of it. Its id is that of the
// deployment, so no other can start meanwhile.
func run(ctx workflow.Context, s state) error {
	if !s.Begun && !s.begin(ctx) {
		return nil
	}
	for !long(ctx) {
		if s.Run == 0 {
			if err := s.take(ctx); err != nil || s.Run == 0 {
				return err
			}
		}
		err := s.steps(ctx)
		if err == nil && len(s.Ready) > 0 {
			continue
		}
		rollback := false
		if err == nil {
			err = workflow.ExecuteActivity(onHost(ctx, s.Host), endActivity, call{Run: s.Run, Turn: s.Turn}).Get(ctx, &rollback)
		}
		if err == nil && !rollback {
			return nil
		}
		if s.Run, s.Turn, s.Ready = 0, 0, nil; err != nil {
			s.Host = ""
			if err := workflow.Sleep(ctx, time.Second); err != nil {
				return err
			}
		}
	}
	return workflow.NewContinueAsNewError(ctx, runWorkflow, s)
}

func long(ctx workflow.Context) bool {
	return workflow.GetInfo(ctx).GetCurrentHistoryLength() > longHistory
}

// begin reports whether there may be a run. If its process died, only the store knows.
func (s *state) begin(ctx workflow.Context) bool {
	err := workflow.ExecuteActivity(onHost(ctx, s.Host), beginActivity, s.Ticket).Get(ctx, &s.Begun)
	if s.Begun = s.Begun || err != nil; err != nil || s.Origin == "" {
		s.Host = ""
	}
	return s.Begun
}

// take offers the run to its last host, if that is well, and otherwise waits for any of its pool.
// If none is there, a command that is still waiting for its run gets it back.
func (s *state) take(ctx workflow.Context) error {
	var t taking
	offer := func(queue string) bool {
		return workflow.ExecuteActivity(onHost(ctx, queue), takeActivity, s.Ticket).Get(ctx, &t) == nil
	}
	taken := s.Host != "" && offer(s.Host)
	for i := 0; i < originOffers && s.Origin != "" && !taken; i++ {
		taken = offer(s.Pool) || offer(s.Origin)
	}
	if !taken {
		if err := workflow.ExecuteActivity(onAny(ctx, s.Pool), takeActivity, s.Ticket).Get(ctx, &t); err != nil {
			return err
		}
	}
	s.Host, s.Run, s.Turn, s.Ready = t.Host, t.Run, t.Turn, t.Ready
	return nil
}

// steps returns once none is under way, or at the first sign that the host is lost. It leaves some
// in Ready if the history has grown long.
func (s *state) steps(ctx workflow.Context) (lost error) {
	ctx, cancel := workflow.WithCancel(workflow.WithScheduleToStartTimeout(onHost(ctx, s.Host), backlog))
	defer cancel()
	selector := workflow.NewSelector(ctx)
	for running := 0; lost == nil; running-- {
		if !long(ctx) {
			for _, step := range s.Ready {
				selector.AddFuture(workflow.ExecuteActivity(ctx, stepActivity, call{s.Run, s.Turn, step}), func(result workflow.Future) {
					var ready []int
					lost = result.Get(ctx, &ready)
					s.Ready = append(s.Ready, ready...)
				})
			}
			running, s.Ready = running+len(s.Ready), nil
		}
		if running == 0 {
			break
		}
		selector.Select(ctx)
	}
	return lost
}

// alone keeps one process of a queue at work.
func alone(ctx workflow.Context, queue string) error {
	if err := workflow.ExecuteActivity(onAny(ctx, queue), workActivity).Get(ctx, nil); err != nil {
		return err
	}
	return workflow.NewContinueAsNewError(ctx, aloneWorkflow, queue)
}

// onHost tries an activity once, in one process.
func onHost(ctx workflow.Context, queue string) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: queue, ScheduleToStartTimeout: silence, HeartbeatTimeout: silence, StartToCloseTimeout: never,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
}

// onAny tries an activity until some process has done it.
func onAny(ctx workflow.Context, queue string) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: queue, HeartbeatTimeout: silence, StartToCloseTimeout: never,
		RetryPolicy: &temporal.RetryPolicy{MaximumInterval: 5 * time.Second},
	})
}
