package planner

import (
	"context"
	"fmt"
	"slices"
)

// The effort of each search is counted, not timed, so that answers do not depend on the machine.
const briefEffort = 30_000

// fullEffort is some seconds' work. Tests lower it.
var fullEffort = 10_000_000

// Reach is Plan for the Aeolus model. Where Plan's steps would not do, it also takes longer ways
// through lifecycles, makes bindings for a while, and adds temporary instances, named TYPE-N. It may
// delete an instance from any state, and that removes the bindings which the instance requires.
// An instance of both configurations is never deleted. Machines, Stale and Serial are not for Reach.
//
// If it finds no plan, or ctx ends first, the error is a *NoPlanError, which says whether it is
// proved that none exists. Any other error means that the input is malformed.
func Reach(ctx context.Context, types []Type, current, wanted Configuration) ([]Step, error) {
	lifecycles, err := newLifecycles(types)
	if err != nil {
		return nil, fmt.Errorf("cannot plan: %w", err)
	}
	r := request{lifecycles: lifecycles, current: current, wanted: wanted, strict: true}
	q, err := newQuest(types, r)
	if err != nil {
		return nil, err
	}
	waits := q.goalFaults()
	for _, a := range q.named {
		if a.goal != nowhere && !q.couldReach(a, a.goal) {
			waits = append(waits, q.whyNot(a.name, a.start, a.goal)...)
		}
	}
	if len(waits) > 0 {
		return nil, &NoPlanError{Waits: waits, Proved: true}
	}
	if steps, err := r.plan(); err == nil {
		return steps, nil
	}
	acts, waits := q.scaffold(ctx, nil)
	return q.conclude(ctx, acts, waits)
}

// ReachState is Reach for any configuration that has an instance of the type in the state. The
// instances that it adds stay only if they are still needed at the end. Running ones may move
// forward; they step back, or are deleted, only if it finds no other way.
func ReachState(ctx context.Context, types []Type, current Configuration, typeName, state string) ([]Step, error) {
	lifecycles, err := newLifecycles(types)
	if err != nil {
		return nil, fmt.Errorf("cannot plan: %w", err)
	}
	life := lifecycles[typeName]
	if life == nil || life.stages[state] == nil {
		return nil, fmt.Errorf("cannot plan: there is no type %q with a state %q", typeName, state)
	}
	q, err := newQuest(types, request{lifecycles: lifecycles, current: current})
	if err != nil {
		return nil, err
	}
	q.target = life.stages[state]
	for _, a := range q.named {
		a.goal = nil
	}
	if slices.ContainsFunc(q.named, q.atTarget) {
		return nil, nil
	}
	heroes := q.heroes()
	if len(heroes) == 0 {
		return nil, &NoPlanError{Waits: q.whyNot("", nowhere, q.target), Proved: true}
	}
	var acts []act
	var waits []Wait
	for _, hero := range heroes {
		hero.goal = q.target
		acts, waits = q.scaffold(ctx, hero)
		if hero.goal = nil; waits == nil {
			break
		}
	}
	return q.conclude(ctx, acts, waits)
}

func (q *quest) couldReach(a *actor, goal *stage) bool {
	from := a.start
	if from == nowhere {
		if from = a.life.first; !q.fresh.has(from) {
			return false
		}
	}
	_, ok := pathThrough(from, goal, q.possible.has)
	return ok
}

// heroes lists who might reach the target: a running instance that is on its way there, a new one,
// and then any running one, with one instance for each stage.
func (q *quest) heroes() []*actor {
	var ahead, others []*actor
	seen := map[*stage]bool{}
	for _, a := range append(slices.Clone(q.named), newActor("", q.target.life)) {
		if a.life != q.target.life || seen[a.start] || !q.couldReach(a, q.target) {
			continue
		}
		seen[a.start] = true
		if _, onTheWay := climb(q.fresh.via, a.start, q.target); onTheWay || a.name == "" {
			ahead = append(ahead, a)
		} else {
			others = append(others, a)
		}
	}
	return append(ahead, others...)
}

// conclude takes the scaffold's acts, or the waits where it failed, and searches for better.
func (q *quest) conclude(ctx context.Context, acts []act, waits []Wait) ([]Step, error) {
	found := waits == nil
	for effort := briefEffort; !found && effort <= fullEffort; effort *= 16 {
		if acts, found = q.search(ctx, unbounded, effort); !found && q.refuted(ctx, effort) {
			return nil, &NoPlanError{Waits: waits, Proved: true}
		}
	}
	if !found {
		return nil, &NoPlanError{Waits: waits}
	}
	for acts = q.trim(acts); ; {
		added, harm := weigh(acts)
		if added == 0 {
			break
		}
		fewer, found := q.search(ctx, added-1, briefEffort)
		if _, worse := weigh(fewer); !found || worse > harm {
			break
		}
		acts = q.trim(fewer)
	}
	return q.transcribe(acts), nil
}

// weigh counts the instances that acts add, and the cost of setting back running ones that have no goal.
func weigh(acts []act) (added, harm int) {
	for _, a := range acts {
		if a.who != nil {
			added += count(a.from == nowhere && a.who.name == "")
			harm += costOf(a.who, a.from, a.to) - moveCost
		}
	}
	return added, harm
}
