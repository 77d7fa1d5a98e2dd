// Package search decides whether a condition can be reached, and finds the steps that lead there.
//
// It rests on one fact: workers are independent. A worker's validity depends on that worker alone,
// and a request that the scheduler sends elsewhere can be repeated until it arrives, and the surplus
// finished. So the cluster can reach exactly the combinations of what each worker can reach by
// itself, and one worker of each kind is searched instead of the cluster.
package search

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

// The limits of one decision.
const (
	// MaxStates is the usual bound on the states of one worker.
	MaxStates   = 2_000_000
	firstStates = 5_000
	maxCases    = 100_000
	maxLiterals = 64
	maxOutages  = 12
)

// A LimitError says which limit left a question undecided.
type LimitError struct{ Reason string }

func (e *LimitError) Error() string { return e.Reason }

func limitf(format string, args ...any) error { return &LimitError{fmt.Sprintf(format, args...)} }

// An Answer is a Witness, or without one a proof that there is none.
type Answer struct {
	Witness *Witness
	// States is how many states of single workers were looked at.
	States int
}

// Upholds tells whether a property holds, given this answer for its condition.
func (a Answer) Upholds(p *scenario.Property) bool { return (a.Witness == nil) == p.Never }

// A Witness says what each worker does by itself for the goal to hold.
type Witness struct {
	Parts []Part
	// Down are the controllers that must then fail.
	Down model.Outage
}

// A Part is the moves that each of Count workers makes, from First on in its pool.
type Part struct {
	First model.Worker
	Count int
	Moves []Move
}

// A Move adds an instance through a Group, or without one finishes an instance.
type Move struct {
	Function int
	Group    *model.Group
}

// Decide tells whether the goal can be reached, looking at up to maxStates states of each kind of
// worker. Its error is a *LimitError or the context's.
func Decide(ctx context.Context, m *model.Model, goal model.Formula, maxStates int) (Answer, error) {
	// A witness of an easy case should not wait for the proof of a hard one.
	for limit := min(firstStates, maxStates); ; limit = min(20*limit, maxStates) {
		d := &decision{ctx: ctx, m: m, limit: limit}
		err := d.run(goal)
		if d.Witness != nil {
			return d.Answer, nil
		}
		if !errors.Is(err, errStates) {
			return d.Answer, err
		}
		if limit == maxStates {
			return d.Answer, limitf("one worker has more than %d states that matter", maxStates)
		}
	}
}

var errStates = errors.New("too many states")

type decision struct {
	Answer
	ctx          context.Context
	m            *model.Model
	limit, cases int
	down         model.Outage
	// doubt is why a case was left open.
	doubt error
}

func (d *decision) run(goal model.Formula) error {
	for _, d.down = range d.outages(goal) {
		if d.split(nil, &agenda{formula: &goal}) {
			break
		}
	}
	return d.doubt
}

// outages lists the sets of controllers to try as down, the smallest first. An outage only takes
// choices away, so it matters to nothing but whether a function is refused.
func (d *decision) outages(goal model.Formula) []model.Outage {
	n := len(d.m.Controllers)
	if !slices.ContainsFunc(goal.Atoms(), func(a *model.Atom) bool { return a.Wants == nil && a.Block == nil }) {
		n = 0
	}
	if n > maxOutages {
		d.doubt = limitf("more than %d controllers may be down", maxOutages)
		return []model.Outage{0, 1<<n - 1}
	}
	all := make([]model.Outage, 1<<n)
	for i := range all {
		all[i] = model.Outage(i)
	}
	slices.SortStableFunc(all, func(a, b model.Outage) int { return bits.OnesCount64(uint64(a)) - bits.OnesCount64(uint64(b)) })
	return all
}

// An agenda is the formulas that a case has yet to meet.
type agenda struct {
	formula *model.Formula
	rest    *agenda
}

// split goes through the ways to meet the agenda, each a list of literals, and tells whether to stop.
func (d *decision) split(literals []*model.Formula, todo *agenda) bool {
	if todo == nil {
		return d.try(literals)
	}
	f, rest := todo.formula, todo.rest
	if f.Atom != nil {
		return d.split(append(literals, f), rest)
	}
	if !f.Any {
		for i := range slices.Backward(f.Parts) {
			rest = &agenda{&f.Parts[i], rest}
		}
		return d.split(literals, rest)
	}
	if len(f.Parts) == 0 {
		return d.spent()
	}
	for i := range f.Parts {
		if d.split(literals, &agenda{&f.Parts[i], rest}) {
			return true
		}
	}
	return false
}

// spent counts a case, and tells whether a limit has been reached.
func (d *decision) spent() bool {
	if err := d.ctx.Err(); err != nil {
		d.doubt = err
		return true
	}
	if d.cases++; d.cases > maxCases {
		d.doubt = limitf("the condition splits into more than %d cases", maxCases)
		return true
	}
	return false
}

func (d *decision) try(literals []*model.Formula) bool {
	if d.spent() {
		return true
	}
	if len(literals) > maxLiterals {
		d.doubt = limitf("more than %d conditions must hold at once", maxLiterals)
		return false
	}
	q := newQuestion(d.m, literals, d.down)
	classes, complete := q.classes(), true
	for _, c := range classes {
		states, all := q.explore(d.ctx, c, d.limit)
		d.States, complete = d.States+states, complete && all
		if err := d.ctx.Err(); err != nil {
			d.doubt = err
			return true
		}
		if all && len(c.outcomes) == 0 {
			return false
		}
	}
	witness, err := q.combine(d.ctx, classes)
	switch {
	case err != nil:
		d.doubt = err
	case witness == nil && !complete:
		d.doubt = errStates
	}
	d.Witness = witness
	return witness != nil
}
