package assistant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/runner"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/store"
)

const (
	// maxTurns keeps a run that brings down each controller from doing so for ever.
	maxTurns = 25
	// standingInterval is how soon a turn sees that its run was cancelled.
	standingInterval = 500 * time.Millisecond
	// heldInterval is how soon it sees that its workflow is gone, if no step's heartbeat tells it.
	heldInterval = 10 * time.Second
)

// A turn is a team's run while this process has it.
type turn struct {
	*job
	number int
	// inherited holds the outcomes that earlier turns left.
	inherited []runner.Outcome
	// running ends when the run is cancelled or left, and present only when it is left.
	running, present context.Context
	stop             context.CancelFunc
	leave            context.CancelCauseFunc

	// working is read-locked by each call under way, and scheduling guards the board.
	working    sync.RWMutex
	scheduling sync.Mutex
	// ended is set if the job's end was called.
	ended bool
	left  sync.Once
}

// Take implements runner.Host.
func (t *teamwork) Take(ctx context.Context, ticket string) (runner.Turn, []int, error) {
	if t.isClosed() {
		return runner.Turn{}, nil, runner.ErrHandedOver
	}
	for _, earlier := range t.allTurns() {
		if earlier.ticket == ticket {
			t.drop(earlier)
		}
	}
	taken, err := orNothing(t.store.TakeRun(ctx, ticket))
	if taken == nil || err != nil {
		return runner.Turn{}, nil, err
	}
	j, outcomes, err := t.resume(ctx, ticket, taken)
	if err != nil && ctx.Err() == nil {
		err = t.decline(ctx, taken, err)
	}
	if j == nil {
		return runner.Turn{}, nil, err
	}
	parallel := runner.MaxAtOnce
	if j.options.Parallel > 0 {
		parallel = min(parallel, j.options.Parallel)
	}
	ready := j.ready(parallel, outcomes)
	u, err := t.host(j, taken.Number, outcomes)
	if err != nil {
		return runner.Turn{}, nil, err
	}
	var steps []int
	if t.checkStanding(ctx, u); ready && u.running.Err() == nil {
		steps = j.board.Next()
	}
	return runner.Turn{Run: taken.Run.ID, Number: taken.Number}, steps, nil
}

// resume returns the job of a turn, and the outcomes so far, which are nil if no step was begun.
func (t *teamwork) resume(ctx context.Context, ticket string, taken *store.Turn) (*job, []runner.Outcome, error) {
	if j := t.kept(ticket); j != nil && taken.Number == 1 && j.journal.Run() == taken.Run.ID {
		return &job{
			Assistant: t.Assistant, store: t.store, plan: j.plan, options: j.options, actor: j.actor, ticket: ticket, nonce: j.nonce,
			revision: j.revision, journal: taken.Journal,
		}, nil, nil
	}
	if taken.Number > maxTurns {
		return nil, nil, fmt.Errorf("it has changed hands %d times", maxTurns)
	}
	j := &job{Assistant: t.Assistant, store: t.store, actor: taken.Run.By(), ticket: ticket, revision: taken.Revision, journal: taken.Journal}
	shown, outcomes, err := j.replay(ctx)
	if err == nil {
		err = j.readScript(ctx, taken, shown, outcomes != nil)
	}
	if err != nil {
		return nil, nil, err
	}
	return j, outcomes, nil
}

// replay reads the plan's report, and how far its steps have come, from the events.
func (j *job) replay(ctx context.Context) (shown *report.Plan, outcomes []runner.Outcome, _ error) {
	meanings := map[report.EventKind]runner.Outcome{report.StepStarted: runner.Begun, report.StepDone: runner.Done, report.StepFailed: runner.Failed}
	for seq := int64(0); ; {
		events, err := j.store.Events(ctx, j.journal.Run(), seq, eventBatch)
		if err != nil || len(events) == 0 {
			return shown, outcomes, err
		}
		for _, e := range events {
			outcome, tells := meanings[e.Kind]
			if seq = e.Seq; e.Kind == report.RunStarted {
				shown = e.Plan
			} else if tells {
				if outcomes == nil {
					outcomes = make([]runner.Outcome, len(shown.Steps))
				}
				if outcomes[e.Step-1] = outcome; outcome == runner.Failed {
					j.fail(stepFailure(e.Title, errors.New(e.Text)))
				}
			}
		}
	}
}

// decline deals with a run that cannot be taken up here. A controller passes it on while it has turns
// left, since a cloud may answer the next time, and another controller may have the right version or
// credentials. Otherwise the run ends. A removal whose deployment is forgotten lacks only its end.
func (t *teamwork) decline(ctx context.Context, taken *store.Turn, cause error) error {
	end := report.Event{Kind: report.RunEnded, State: report.RunFailed, Text: "cannot take the run up: " + cause.Error()}
	if _, err := t.store.Deployment(ctx, taken.Run.Deployment); taken.Run.Removal && errors.Is(err, store.ErrNotFound) {
		end.State, end.Text = report.RunDone, ""
	} else if stop, _, _ := taken.Journal.Standing(ctx); !stop && t.serving.Load() && taken.Number < maxTurns {
		return cause
	}
	taken.Journal.Post(end)
	if err := taken.Journal.Flush(); err != nil {
		return errors.Join(cause, err)
	}
	run := taken.Run
	t.observer().RunTaken(run, true)
	run.State = end.State
	t.observer().RunLeft(run)
	return nil
}

func (t *teamwork) host(j *job, number int, inherited []runner.Outcome) (*turn, error) {
	u := &turn{job: j, number: number, inherited: inherited}
	u.present, u.leave = context.WithCancelCause(context.Background())
	u.running, u.stop = context.WithCancel(u.present)
	t.hosting.Lock()
	// Temporal may have given up on a slow Take, and called again.
	other := t.turns[j.journal.Run()]
	late := t.closed || other != nil && other.number > number
	if !late {
		t.turns[j.journal.Run()] = u
	}
	t.hosting.Unlock()
	if late {
		t.drop(u)
		return nil, runner.ErrHandedOver
	}
	go t.mind(u)
	return u, nil
}

// mind looks out, until a turn is over, for what ends it from outside.
func (t *teamwork) mind(u *turn) {
	for standing, holding := time.Tick(standingInterval), time.Tick(heldInterval); ; {
		select {
		case <-u.present.Done():
			return
		case <-standing:
			t.checkStanding(u.present, u)
		case <-holding:
			if held, err := t.scheduler.Held(u.present, u.plan.Report.Name); !held && err == nil {
				t.drop(u)
			}
		}
	}
}

// checkStanding obeys a request to stop, and lets go of a run that has passed to another process.
func (t *teamwork) checkStanding(ctx context.Context, u *turn) {
	// A store that cannot be read holds the run up at its next write.
	switch stop, ours, _ := u.journal.Standing(ctx); {
	case !ours:
		t.drop(u)
	case stop:
		u.stop()
	}
}

// Step implements runner.Host.
func (t *teamwork) Step(ctx context.Context, at runner.Turn, step int) (next []int, err error) {
	err = t.within(ctx, at, func(u *turn) error {
		outcome := runner.NotRun
		if u.running.Err() == nil {
			outcome = runner.OutcomeOf(u.execute(u.running, step))
		}
		u.scheduling.Lock()
		defer u.scheduling.Unlock()
		if u.board.End(step, outcome); u.running.Err() == nil {
			next = u.board.Next()
		}
		return context.Cause(u.present)
	})
	return next, err
}

// End implements runner.Host.
func (t *teamwork) End(ctx context.Context, at runner.Turn) (rolling bool, err error) {
	err = t.within(ctx, at, func(u *turn) error {
		defer func() { go t.drop(u) }()
		u.ended = true
		u.cancelLeftovers(ctx)
		_, rollback, err := u.end(u.running)
		rolling = rollback != nil
		return err
	})
	return rolling, err
}

// cancelLeftovers stops what earlier turns began, if the run was cancelled before this one finished it.
func (u *turn) cancelLeftovers(ctx context.Context) {
	if u.board == nil || !errors.Is(context.Cause(u.running), context.Canceled) {
		return
	}
	var begun []*schedule.Step
	for i, outcome := range u.inherited {
		if outcome == runner.Begun && u.board.Outcomes[i] != runner.Done {
			begun = append(begun, &u.plan.steps[i])
		}
	}
	if len(begun) > 0 {
		u.executor.CancelLeftovers(ctx, begun)
	}
}

// within calls work if the turn is this process's. The turn ends with ctx.
func (t *teamwork) within(ctx context.Context, at runner.Turn, work func(*turn) error) error {
	u := t.turnAt(at.Run)
	if u == nil || u.number != at.Number {
		return runner.ErrHandedOver
	}
	defer context.AfterFunc(ctx, func() { t.drop(u) })()
	u.working.RLock()
	defer u.working.RUnlock()
	if cause := context.Cause(u.present); cause != nil {
		return cause
	}
	return work(u)
}

func (t *teamwork) turnAt(run int64) *turn {
	t.hosting.Lock()
	defer t.hosting.Unlock()
	return t.turns[run]
}

func (t *teamwork) allTurns() []*turn {
	t.hosting.Lock()
	defer t.hosting.Unlock()
	return slices.Collect(maps.Values(t.turns))
}

func (t *teamwork) isClosed() bool {
	t.hosting.Lock()
	defer t.hosting.Unlock()
	return t.closed
}

// drop ends a turn, and returns once its steps have. The journal goes first, so that it does not
// record as failed the steps that are only let go.
func (t *teamwork) drop(u *turn) {
	u.left.Do(func() {
		u.journal.Leave()
		u.leave(runner.ErrHandedOver)
		u.working.Lock()
		defer u.working.Unlock()
		if !u.ended {
			u.release()
			t.observer().RunLeft(u.asRun(report.RunRunning))
		}
		t.hosting.Lock()
		defer t.hosting.Unlock()
		if run := u.journal.Run(); t.turns[run] == u {
			delete(t.turns, run)
		}
	})
}

// handOver leaves all runs to other controllers, and takes no more.
func (t *teamwork) handOver() {
	t.hosting.Lock()
	t.closed = true
	t.hosting.Unlock()
	var leaving sync.WaitGroup
	for _, u := range t.allTurns() {
		leaving.Go(func() { t.drop(u) })
	}
	leaving.Wait()
}
