package runner

import (
	"container/heap"
	"fmt"
	"math"
)

// A Step is what the runner needs to know of one node of a plan.
type Step struct {
	// After holds the indices of earlier steps that must have succeeded first.
	After []int
	// Machine, if set, runs no other step meanwhile.
	Machine string
	// Weight estimates how long the step takes, in any unit. The longest chain starts first.
	Weight int
}

// An Outcome is how a step ended.
type Outcome int

// The outcomes.
const (
	NotRun Outcome = iota // a step before it failed, or the run was cancelled
	Done
	Failed
	Begun // by a process that is gone
)

// OutcomeOf is that of a step which returned an error, or nil.
func OutcomeOf(err error) Outcome {
	if err != nil {
		return Failed
	}
	return Done
}

// A Board knows which steps may start. A failure stops only what depends on it.
type Board struct {
	Outcomes []Outcome

	steps             []Step
	parallel, running int
	followers         [][]int
	// unmet counts, for each step, those before it that have not succeeded yet.
	unmet []int
	ready queue
	busy  map[string]bool
	// parked holds the ready steps that found their machine busy. Each step that ends there lets
	// one back, so that a machine with many costs no more for each.
	parked map[string]*queue
}

// NewBoard returns a board that has at most parallel steps run at a time, unless that is 0. It goes
// on from the outcomes so far, which may be nil.
func NewBoard(steps []Step, parallel int, outcomes []Outcome) (*Board, error) {
	b := &Board{
		Outcomes: make([]Outcome, len(steps)), steps: steps, parallel: parallel,
		followers: make([][]int, len(steps)), unmet: make([]int, len(steps)),
		ready: queue{chain: make([]int, len(steps))}, busy: map[string]bool{}, parked: map[string]*queue{},
	}
	copy(b.Outcomes, outcomes)
	for i := len(steps) - 1; i >= 0; i-- {
		b.ready.chain[i] += steps[i].Weight
		for _, before := range steps[i].After {
			if before < 0 || before >= i {
				return nil, fmt.Errorf("cannot run the plan: step %d waits for step %d, which is not before it", i, before)
			}
			if b.Outcomes[before] != Done {
				b.unmet[i]++
				b.followers[before] = append(b.followers[before], i)
				b.ready.chain[before] = max(b.ready.chain[before], b.ready.chain[i])
			}
		}
		if b.Outcomes[i] == Begun { // its machine may still be at it, so no other step may come between
			b.Outcomes[i], b.ready.chain[i] = NotRun, math.MaxInt
		}
		if b.unmet[i] == 0 && b.Outcomes[i] == NotRun {
			heap.Push(&b.ready, i)
		}
	}
	return b, nil
}

// Next returns the steps that start now. Each has its machine until End.
func (b *Board) Next() (steps []int) {
	for b.ready.Len() > 0 && (b.parallel <= 0 || b.running < b.parallel) {
		step, _ := heap.Pop(&b.ready).(int)
		machine := b.steps[step].Machine
		if !b.busy[machine] {
			b.busy[machine], b.running, steps = machine != "", b.running+1, append(steps, step)
			continue
		}
		if b.parked[machine] == nil {
			b.parked[machine] = &queue{chain: b.ready.chain}
		}
		heap.Push(b.parked[machine], step)
	}
	return steps
}

// End records how a step from Next ended.
func (b *Board) End(step int, outcome Outcome) {
	machine := b.steps[step].Machine
	b.Outcomes[step], b.busy[machine], b.running = outcome, false, b.running-1
	if waiting := b.parked[machine]; waiting != nil && waiting.Len() > 0 {
		heap.Push(&b.ready, heap.Pop(waiting))
	}
	if outcome != Done {
		return
	}
	for _, follower := range b.followers[step] {
		if b.unmet[follower]--; b.unmet[follower] == 0 {
			heap.Push(&b.ready, follower)
		}
	}
}
