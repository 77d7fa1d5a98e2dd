package runner

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// elapsed runs steps that each take their weight in seconds, on a simulated clock.
func elapsed(t *testing.T, steps []Step, parallel int) (d time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		if _, err := run(t.Context(), steps, parallel, func(_ context.Context, i int) error {
			time.Sleep(time.Duration(steps[i].Weight) * time.Second)
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		d = time.Since(start)
	})
	return d
}

func TestStepsOverlapAsFarAsEdgesMachinesAndTheBoundAllow(t *testing.T) {
	for name, c := range map[string]struct {
		steps    []Step
		parallel int
		seconds  time.Duration
	}{
		"apart":       {[]Step{{Machine: "a", Weight: 3}, {Machine: "b", Weight: 3}, {Weight: 3}, {Weight: 3}}, 0, 3},
		"one machine": {[]Step{{Machine: "a", Weight: 3}, {Machine: "a", Weight: 3}}, 0, 6},
		"an edge":     {[]Step{{Weight: 3}, {After: []int{0}, Weight: 3}}, 0, 6},
		"bounded":     {[]Step{{Weight: 3}, {Weight: 3}, {Weight: 3}, {Weight: 3}}, 2, 6},
		"longest chain first": {
			[]Step{{Machine: "a", Weight: 5}, {Machine: "a", Weight: 1}, {After: []int{1}, Machine: "b", Weight: 9}}, 0, 10,
		},
	} {
		if got := elapsed(t, c.steps, c.parallel); got != c.seconds*time.Second {
			t.Errorf("%s: took %s, want %d s", name, got, c.seconds)
		}
	}
}

func TestAFailureStopsOnlyWhatFollowsIt(t *testing.T) {
	steps := []Step{{Machine: "a"}, {After: []int{0}}, {Machine: "a"}, {After: []int{1, 2}}}
	got, err := run(t.Context(), steps, 0, func(_ context.Context, i int) error {
		if i == 0 {
			return errors.New("no")
		}
		return nil
	})
	if want := []Outcome{Failed, NotRun, Done, NotRun}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestNoStepStartsAfterCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	got, err := run(ctx, []Step{{}, {After: []int{0}}}, 0, func(context.Context, int) error {
		cancel()
		return nil
	})
	if want := []Outcome{Done, NotRun}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func run(ctx context.Context, steps []Step, parallel int, execute func(context.Context, int) error) ([]Outcome, error) {
	board, err := NewBoard(steps, parallel, nil)
	if err != nil {
		return nil, err
	}
	Run(ctx, board, execute)
	return board.Outcomes, nil
}

func TestABoardGoesOnWithTheStepsThatWereBegun(t *testing.T) {
	steps := []Step{{}, {}, {After: []int{1}}, {Machine: "m", Weight: 9, After: []int{0}}, {Machine: "m", Weight: 1}}
	board, err := NewBoard(steps, 0, []Outcome{Done, Failed, NotRun, NotRun, Begun})
	if err != nil {
		t.Fatal(err)
	}
	var order []int
	Run(t.Context(), board, func(_ context.Context, i int) error {
		order = append(order, i)
		return nil
	})
	if want := []Outcome{Done, Failed, NotRun, Done, Done}; !slices.Equal(order, []int{4, 3}) || !slices.Equal(board.Outcomes, want) {
		t.Errorf("ran %v, with the outcomes %v", order, board.Outcomes)
	}
}
