package search

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
)

// A question asks for several literals to hold at once. A mask has a bit for each of them.
type question struct {
	m        *model.Model
	literals []*model.Formula
	down     model.Outage
	// wanted marks the atoms that are not negated, and banned those that no worker may pass.
	wanted, banned uint64
	// caps holds the most instances of each function that are worth starting on one worker.
	caps []int
}

func newQuestion(m *model.Model, literals []*model.Formula, down model.Outage) *question {
	q := &question{m: m, literals: literals, down: down, caps: make([]int, len(m.Functions))}
	crowding := false
	for i, l := range literals {
		a := l.Atom
		crowding = crowding || a.Wants == nil && (l.Negated || a.First)
		switch {
		case l.Negated && a.Min == 1:
			q.banned |= 1 << i
		case !l.Negated:
			q.wanted |= 1 << i
			for _, want := range a.Wants {
				q.need(want.Tag, want.Count)
			}
			if a.Wants == nil {
				q.needPartners(a.Function)
			}
		}
	}
	if crowding {
		// Any instance can help to keep a function out.
		seen := map[[2]int]bool{}
		for i, f := range m.Functions {
			if key := [2]int{f.Tag, f.Size}; !seen[key] {
				seen[key], q.caps[i] = true, math.MaxInt
			}
		}
	}
	return q
}

// need allows instances of a tag. Its smallest function can go wherever the others can, and an
// instance that is neither wanted nor somebody's partner is only ever in the way.
func (q *question) need(tag, count int) {
	smallest := -1
	for i, f := range q.m.Functions {
		if f.Tag == tag && (smallest < 0 || f.Size < q.m.Functions[smallest].Size) {
			smallest = i
		}
	}
	if smallest >= 0 && q.caps[smallest] < count {
		q.caps[smallest] = count
		q.needPartners(smallest)
	}
}

func (q *question) needPartners(function int) {
	for _, b := range q.m.Functions[function].Chain {
		for _, tag := range b.Needs {
			q.need(tag, 1)
		}
	}
}

// A class is workers that are the same to the script and to the question.
type class struct {
	pools    []int
	size     int
	covered  uint64
	outcomes []outcome
}

// An outcome is a way for one worker to pass exactly the tests of a mask.
type outcome struct {
	passes uint64
	moves  []Move
	// cost guesses how many steps the moves take in the cluster.
	cost int
}

func (q *question) classes() []*class {
	var classes []*class
	known := map[[2]uint64]*class{}
	for pool, p := range q.m.Pools {
		var covered uint64
		for i, l := range q.literals {
			if l.Atom.Covers(pool) {
				covered |= 1 << i
			}
		}
		key := [2]uint64{uint64(q.m.Kinds[pool]), covered}
		c := known[key]
		if c == nil {
			c = &class{covered: covered}
			known[key], classes = c, append(classes, c)
		}
		c.pools, c.size = append(c.pools, pool), c.size+p.Count
	}
	return classes
}

// An exploration is a breadth-first search of one worker.
type exploration struct {
	*question
	class *class
	pool  int
	// active lists the functions whose counts make a state.
	active []int
	states []state
	seen   map[string]int
	found  map[uint64]bool
	// ideal says that an outcome was found that no other can beat.
	ideal bool
	row   model.Row
	key   []byte
}

type state struct {
	key    string
	parent int
	move   Move
}

// explore gives a class its outcomes. It returns the number of states, and whether any outcome that
// it did not find is impossible or useless.
func (q *question) explore(ctx context.Context, c *class, limit int) (states int, complete bool) {
	e := &exploration{question: q, class: c, pool: c.pools[0], seen: map[string]int{}, found: map[uint64]bool{}}
	e.row = slices.Clone(q.m.Start(e.pool))
	for f, most := range q.caps {
		if most > 0 || e.row[f] > 0 {
			e.active = append(e.active, f)
		}
	}
	e.visit(-1, Move{})
	for next := 0; next < len(e.states) && !e.ideal; next++ {
		if next%1024 == 1023 && ctx.Err() != nil {
			return len(e.states), false
		}
		if len(e.states) > limit {
			e.fill(limit)
			return len(e.states), e.ideal
		}
		e.load(next)
		for _, f := range e.active {
			if g := e.admits(f); g != nil {
				q.m.Add(e.row, f, 1)
				e.visit(next, Move{f, g})
				q.m.Add(e.row, f, -1)
			}
			if e.row[f] > 0 {
				q.m.Add(e.row, f, -1)
				e.visit(next, Move{Function: f})
				q.m.Add(e.row, f, 1)
			}
		}
	}
	return len(e.states), true
}

// fill looks past the limit for the states in which a large worker refuses things, by filling it
// with one function at a time.
func (e *exploration) fill(limit int) {
	for from, steps := 0, 0; from < limit && steps < 4*limit && !e.ideal; from++ {
		for _, f := range e.active {
			e.load(from)
			for at, g := from, e.admits(f); g != nil && steps < 4*limit && !e.ideal; g = e.admits(f) {
				e.m.Add(e.row, f, 1)
				at, steps = e.visit(at, Move{f, g}), steps+1
			}
		}
	}
}

func (e *exploration) admits(f int) *model.Group {
	if e.row[f] >= e.caps[f] {
		return nil
	}
	return e.m.Admits(e.pool, e.row, f, 0)
}

func (e *exploration) load(index int) {
	e.key = append(e.key[:0], e.states[index].key...)
	rest := e.key
	for _, f := range e.active {
		count, size := binary.Uvarint(rest)
		e.m.Add(e.row, f, int(count)-e.row[f])
		rest = rest[size:]
	}
}

// visit records the current row, and returns its number.
func (e *exploration) visit(parent int, move Move) int {
	e.key = e.key[:0]
	for _, f := range e.active {
		e.key = model.AppendInts(e.key, e.row[f])
	}
	if index, known := e.seen[string(e.key)]; known {
		return index
	}
	index, key := len(e.states), string(e.key)
	e.seen[key], e.states = index, append(e.states, state{key, parent, move})
	var passes uint64
	for i, l := range e.literals {
		if e.m.Passes(l.Atom, e.pool, e.row, e.down) {
			passes |= 1 << i
		}
	}
	if passes&e.banned == 0 && !e.found[passes] {
		e.found[passes], e.ideal = true, e.ideal || passes == e.wanted&e.class.covered
		e.class.outcomes = append(e.class.outcomes, e.outcome(index, passes))
	}
	return index
}

func (e *exploration) outcome(index int, passes uint64) outcome {
	const detour = 4 // a guess at what it takes to get past a block
	o := outcome{passes: passes}
	for s := e.states[index]; s.parent >= 0; s = e.states[s.parent] {
		o.moves, o.cost = append(o.moves, s.move), o.cost+1
		if g := s.move.Group; g != nil {
			o.cost += detour * slices.Index(e.m.Functions[s.move.Function].Chain, g.Block)
		}
	}
	slices.Reverse(o.moves)
	return o
}
