package planner

import (
	"container/heap"
	"context"
	"encoding/binary"
	"slices"
)

// A search tries every move of every instance, most promising first. It finds what fixed routes
// cannot, such as stepping aside for a conflict, but only in small problems.
type search struct {
	*quest
	useful []*lifecycle
	// most bounds the instances added, or is unbounded.
	most     int
	frontier frontier
	seen     map[string]bool
	ids      stageIDs
	distance map[[2]*stage]int
}

const unbounded = -1

// A position is a configuration, as the acts that lead to it from its parent.
type position struct {
	parent *position
	acts   []act
	added  []*actor
	// cost is that of the moves so far, and promise adds a guess at the rest.
	cost, promise, serial int
}

// The cost of moves. What is running is disturbed only as a last resort.
const (
	moveCost     = 1
	additionCost = 3
	disturbCost  = 4
	removalCost  = 16
	guessWeight  = 2
)

// search returns the acts of a plan that adds at most so many instances. The effort counts the
// instances and acts that it looks at.
func (q *quest) search(ctx context.Context, most, effort int) ([]act, bool) {
	defer q.rewind(0)
	s := &search{quest: q, useful: q.useful(), most: most, seen: map[string]bool{}, ids: stageIDs{}, distance: map[[2]*stage]int{}}
	found := s.consider(&position{}, 0)
	for !found && len(s.frontier) > 0 && effort > 0 && ctx.Err() == nil {
		at, _ := heap.Pop(&s.frontier).(*position)
		q.rewind(0)
		s.replay(at)
		found = s.expand(at, &effort)
	}
	return slices.Clone(q.log), found
}

func (s *search) replay(p *position) {
	if p != nil {
		s.replay(p.parent)
		s.do(p.acts...)
	}
}

// expand queues the positions one move away. If one is the goal it stays there, and says so.
func (s *search) expand(p *position, effort *int) bool {
	mark := len(s.log)
	*effort -= mark
	try := func(a *actor, to *stage, added []*actor, cost int) bool {
		if *effort--; *effort < 0 || s.move(a, to).kind != noHitch {
			return false
		}
		*effort -= len(s.named) + len(added) + len(s.bonds)
		if s.consider(&position{parent: p, added: added, cost: p.cost + cost}, mark) {
			return true
		}
		s.rewind(mark)
		return false
	}
	for _, a := range slices.Concat(s.named, p.added) {
		for _, to := range s.exits(a.life, a.at, a.goal) {
			if try(a, to, p.added, costOf(a, a.at, to)) {
				return true
			}
		}
	}
	return len(p.added) != s.most && slices.ContainsFunc(s.useful, func(life *lifecycle) bool {
		a := newActor("", life)
		return try(a, life.first, append(slices.Clip(p.added), a), additionCost)
	})
}

func costOf(a *actor, from, to *stage) int {
	switch {
	case a.name == "" || a.goal != nil:
		return moveCost
	case to == nowhere:
		return removalCost
	case to.depth < from.depth:
		return disturbCost
	}
	return moveCost
}

// consider says whether the site is at the goal, and otherwise queues it as a position, if it is new.
func (s *search) consider(p *position, mark int) bool {
	missing := s.settle()
	guess := s.guess(p) + len(missing)
	if guess == 0 {
		return true
	}
	if key := s.key(p, missing); !s.seen[key] {
		s.seen[key] = true
		p.acts, p.promise, p.serial = slices.Clone(s.log[mark:]), p.cost+guessWeight*guess, len(s.seen)
		heap.Push(&s.frontier, p)
	}
	return false
}

// far is the distance to a stage to which no transitions lead.
const far = 1 << 20

// guess counts the moves that are left, at the least.
func (s *search) guess(p *position) (moves int) {
	actors := slices.Concat(s.named, p.added)
	if s.target != nil {
		moves = s.moves(nowhere, s.target)
		for _, a := range actors {
			if a.life == s.target.life {
				moves = min(moves, s.moves(a.at, s.target))
			}
		}
		return moves
	}
	for _, a := range actors {
		if a.goal == nil || a.goal == nowhere {
			moves += count(a.at != nowhere)
		} else {
			moves += s.moves(a.at, a.goal)
		}
	}
	return moves
}

func (s *search) moves(from, to *stage) int {
	if from == nowhere {
		return 1 + s.moves(to.life.first, to)
	}
	n, known := s.distance[[2]*stage{from, to}]
	if !known {
		path, ok := pathThrough(from, to, s.possible.has)
		n = len(path) + far*count(!ok)
		s.distance[[2]*stage{from, to}] = n
	}
	return n
}

// key tells positions apart by their stages and missing bindings. Added instances are interchangeable.
func (s *search) key(p *position, missing []bond) string {
	var named, added []*stage
	for _, a := range s.named {
		named = append(named, a.at)
	}
	for _, a := range p.added {
		if a.at != nowhere || s.most != unbounded {
			added = append(added, a.at)
		}
	}
	return string(binary.AppendUvarint(nil, uint64(len(missing)))) + s.ids.key(named, added)
}

// stageIDs numbers stages as they are met.
type stageIDs map[*stage]uint64

// key encodes a list of stages, and a second one whose order does not matter.
func (ids stageIDs) key(ordered, unordered []*stage) string {
	numbers := make([]uint64, 0, len(ordered)+len(unordered))
	for _, at := range slices.Concat(ordered, unordered) {
		if ids[at] == 0 {
			ids[at] = uint64(len(ids)) + 1
		}
		numbers = append(numbers, ids[at])
	}
	slices.Sort(numbers[len(ordered):])
	var key []byte
	for _, n := range numbers {
		key = binary.AppendUvarint(key, n)
	}
	return string(key)
}

// A frontier is a heap of positions, the most promising first and then the newest.
type frontier []*position

func (f *frontier) Len() int      { return len(*f) }
func (f *frontier) Swap(i, j int) { (*f)[i], (*f)[j] = (*f)[j], (*f)[i] }

func (f *frontier) Less(i, j int) bool {
	a, b := (*f)[i], (*f)[j]
	return a.promise < b.promise || a.promise == b.promise && a.serial > b.serial
}

func (f *frontier) Push(item any) {
	p, _ := item.(*position)
	*f = append(*f, p)
}

func (f *frontier) Pop() any {
	p := last(*f)
	*f = (*f)[:len(*f)-1]
	return p
}
