// Package runner decides when each step of a plan starts. It knows nothing of what a step does.
package runner

import (
	"container/heap"
	"context"
	"fmt"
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
)

// Run executes every step as soon as it is ready, at most parallel at a time unless that is 0.
// A failure stops only what depends on it. When ctx ends no further step starts. Run returns once
// no step is executing.
func Run(ctx context.Context, steps []Step, parallel int, execute func(ctx context.Context, step int) error) ([]Outcome, error) {
	r, err := newRunner(steps)
	if err != nil {
		return nil, err
	}
	type ending struct {
		step int
		err  error
	}
	outcomes, ended, running := make([]Outcome, len(steps)), make(chan ending), 0
	for {
		for ctx.Err() == nil && (parallel <= 0 || running < parallel) {
			step, found := r.next()
			if !found {
				break
			}
			running++
			go func() { ended <- ending{step, execute(ctx, step)} }()
		}
		if running == 0 {
			return outcomes, nil
		}
		e := <-ended
		running--
		outcomes[e.step] = Failed
		if e.err == nil {
			outcomes[e.step] = Done
		}
		r.end(e.step, e.err == nil)
	}
}

// A runner decides which step starts next.
type runner struct {
	steps     []Step
	followers [][]int
	// unmet counts, for each step, those before it that have not succeeded yet.
	unmet []int
	ready queue
	busy  map[string]bool
	// parked holds the ready steps that found their machine busy. Each step that ends there lets
	// one back, so that a machine with many costs no more for each.
	parked map[string]*queue
}

func newRunner(steps []Step) (*runner, error) {
	r := &runner{
		steps: steps, followers: make([][]int, len(steps)), unmet: make([]int, len(steps)),
		ready: queue{chain: make([]int, len(steps))}, busy: map[string]bool{}, parked: map[string]*queue{},
	}
	for i := len(steps) - 1; i >= 0; i-- {
		r.ready.chain[i] += steps[i].Weight
		r.unmet[i] = len(steps[i].After)
		for _, before := range steps[i].After {
			if before < 0 || before >= i {
				return nil, fmt.Errorf("cannot run the plan: step %d waits for step %d, which is not before it", i, before)
			}
			r.followers[before] = append(r.followers[before], i)
			r.ready.chain[before] = max(r.ready.chain[before], r.ready.chain[i])
		}
		if r.unmet[i] == 0 {
			heap.Push(&r.ready, i)
		}
	}
	return r, nil
}

// next returns a ready step whose machine is free, and takes the machine.
func (r *runner) next() (int, bool) {
	for r.ready.Len() > 0 {
		step, _ := heap.Pop(&r.ready).(int)
		machine := r.steps[step].Machine
		if !r.busy[machine] {
			r.busy[machine] = machine != ""
			return step, true
		}
		if r.parked[machine] == nil {
			r.parked[machine] = &queue{chain: r.ready.chain}
		}
		heap.Push(r.parked[machine], step)
	}
	return 0, false
}

func (r *runner) end(step int, succeeded bool) {
	machine := r.steps[step].Machine
	r.busy[machine] = false
	if waiting := r.parked[machine]; waiting != nil && waiting.Len() > 0 {
		heap.Push(&r.ready, heap.Pop(waiting))
	}
	if !succeeded {
		return
	}
	for _, follower := range r.followers[step] {
		if r.unmet[follower]--; r.unmet[follower] == 0 {
			heap.Push(&r.ready, follower)
		}
	}
}

// A queue is a heap of steps, the one that heads the longest chain first.
type queue struct {
	steps, chain []int
}

func (q *queue) Len() int      { return len(q.steps) }
func (q *queue) Swap(i, j int) { q.steps[i], q.steps[j] = q.steps[j], q.steps[i] }

func (q *queue) Less(i, j int) bool {
	a, b := q.steps[i], q.steps[j]
	return q.chain[a] > q.chain[b] || q.chain[a] == q.chain[b] && a < b
}

func (q *queue) Push(step any) {
	if index, ok := step.(int); ok {
		q.steps = append(q.steps, index)
	}
}

func (q *queue) Pop() any {
	last := q.steps[len(q.steps)-1]
	q.steps = q.steps[:len(q.steps)-1]
	return last
}
