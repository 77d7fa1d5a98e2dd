package temporal

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.temporal.io/api/enums/v1"

	"github.com/lipari-deploy/lipari/internal/runner"
	"github.com/lipari-deploy/lipari/internal/teamtest"
)

// A ledger is a run whose steps do nothing but count.
type ledger struct {
	steps []runner.Step
	// trip, if set, can end a turn at a step.
	trip  func(step int) error
	ended chan struct{}

	mu       sync.Mutex
	board    *runner.Board
	outcomes []runner.Outcome
	turn     int
	counts   []int
}

// newLedger has a chain of steps on each of some machines.
func newLedger(steps, machines int) *ledger {
	l := &ledger{steps: make([]runner.Step, steps), counts: make([]int, steps), ended: make(chan struct{})}
	for i := machines; i < steps; i++ {
		l.steps[i].After = []int{i - machines}
	}
	return l
}

func (l *ledger) Take(context.Context, string) (turn runner.Turn, ready []int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.board, err = runner.NewBoard(l.steps, runner.MaxAtOnce, l.outcomes); err != nil {
		return turn, nil, err
	}
	l.turn, l.outcomes = l.turn+1, l.board.Outcomes
	return runner.Turn{Run: 1, Number: l.turn}, l.board.Next(), nil
}

func (l *ledger) Step(_ context.Context, turn runner.Turn, step int) ([]int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if turn.Number != l.turn {
		return nil, runner.ErrHandedOver
	}
	if l.trip != nil {
		if err := l.trip(step); err != nil {
			return nil, err
		}
	}
	l.counts[step]++
	l.board.End(step, runner.Done)
	return l.board.Next(), nil
}

func (l *ledger) End(context.Context, runner.Turn) (bool, error) {
	close(l.ended)
	return false, nil
}

func join(t *testing.T, host runner.Host) *Scheduler {
	s, err := New(teamtest.Temporal(t), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	s.Join(rand.Text(), host)
	if err := s.Serve(t.Context(), "all"); err != nil {
		t.Fatal(err)
	}
	return s
}

func launchSite(t *testing.T, s *Scheduler, begin func(context.Context) error) error {
	return s.Launch(t.Context(), runner.Launch{Deployment: "site", Ticket: rand.Text(), Pool: "all", Begin: begin})
}

// finish runs a ledger, and returns the length of each history that it took, and the text of them all.
func (l *ledger) finish(t *testing.T) (lengths []int, text string) {
	s := join(t, l)
	if err := launchSite(t, s, func(context.Context) error { return nil }); err != nil {
		t.Fatal(err)
	}
	<-l.ended
	if err := s.client.GetWorkflow(t.Context(), s.workflowID("site"), "").Get(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	for step, count := range l.counts {
		if count != 1 {
			t.Fatalf("step %d ran %d times", step, count)
		}
	}
	var all strings.Builder
	for id := ""; len(lengths) == 0 || id != ""; {
		events, length := s.client.GetWorkflowHistory(t.Context(), s.workflowID("site"), id, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT), 0
		for ; events.HasNext(); length++ {
			e, err := events.Next()
			if err != nil {
				t.Fatal(err)
			}
			if all.WriteString(e.String()); length == 0 {
				id = e.GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
			}
		}
		lengths = append(lengths, length)
	}
	return lengths, all.String()
}

func TestThousandsOfStepsStayWithinTheLimitsOfAHistory(t *testing.T) {
	steps := 3000
	if os.Getenv("LIPARI_TEST_FULL") != "" {
		steps = 18_000 // which one history could not hold
	}
	lengths, _ := newLedger(steps, 100).finish(t)
	t.Logf("%d steps took histories of %v events", steps, lengths)
	for _, length := range lengths {
		if len(lengths) < 2 || length > longHistory+6*runner.MaxAtOnce {
			t.Errorf("the histories have %v events", lengths)
		}
	}
}

func TestALostTurnIsFollowedByAnotherAndItsCauseStaysOutOfTheHistory(t *testing.T) {
	l := newLedger(20, 3)
	l.trip = func(step int) error {
		switch {
		case step == 5 && l.turn == 1:
			return errors.New("the password is swordfish")
		case step == 14 && l.turn == 2:
			panic("swordfish again")
		}
		return nil
	}
	if _, history := l.finish(t); l.turn != 3 || strings.Contains(history, "swordfish") || !strings.Contains(history, errTurnOver.Error()) {
		t.Errorf("after %d turns, the history is %s", l.turn, history)
	}
}

func TestACommandGetsItsRunBackIfThereIsNoController(t *testing.T) {
	t.Parallel()
	l := newLedger(3, 1)
	l.trip = func(step int) error {
		if step == 1 && l.turn == 1 {
			return runner.ErrHandedOver
		}
		return nil
	}
	err := join(t, l).Launch(t.Context(), runner.Launch{
		Deployment: "site", Ticket: rand.Text(), Pool: "nobody", Stay: true, Begin: func(context.Context) error { return nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	if <-l.ended; l.turn != 2 || !slices.Equal(l.counts, []int{1, 1, 1}) {
		t.Errorf("in %d turns the steps ran %v times", l.turn, l.counts)
	}
}

func TestADeploymentHasOneWorkflowAtATime(t *testing.T) {
	s, refusal := join(t, newLedger(0, 0)), errors.New("the plan is stale")
	err := launchSite(t, s, func(ctx context.Context) error {
		if err := launchSite(t, s, nil); !errors.Is(err, runner.ErrHeld) {
			t.Errorf("a second launch: %v", err)
		}
		site, _ := s.Held(ctx, "site")
		if other, _ := s.Held(ctx, "other"); !site || other {
			t.Errorf("site is held: %t, and other: %t", site, other)
		}
		return refusal
	})
	if !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
}

func TestAnAddressMustHaveAHostAndAPort(t *testing.T) {
	for _, address := range []string{"localhost", ":7233", "http://localhost:7233"} {
		if _, err := New(address, slog.Default()); err == nil || !strings.Contains(err.Error(), "HOST:PORT") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
