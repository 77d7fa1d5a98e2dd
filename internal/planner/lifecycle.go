package planner

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// none stands for no step, where a step is meant.
const none = -1

// A stage is a State with its names resolved and its ports in a fixed order.
type stage struct {
	State
	life               *lifecycle
	next               []*stage
	provided, required []string
	// parent and depth place the stage on a shortest path from the first one.
	parent *stage
	depth  int
}

// nowhere is the stage of an instance that does not exist. Nothing writes to it.
var nowhere = &stage{depth: -1}

// capacity is the number of bindings that the stage serves: 0 if it lacks the port.
func (s *stage) capacity(port string) int {
	if n := s.Provides[port]; n != Unlimited {
		return n
	}
	return math.MaxInt
}

func (s *stage) serves(port string) bool   { return s.Provides[port] != 0 }
func (s *stage) needs(port string) bool    { return s.Requires[port] > 0 }
func (s *stage) excludes(port string) bool { return slices.Contains(s.Conflicts, port) }

// provides also holds for a capacity of 0, which serves nobody but still counts in a conflict.
func (s *stage) provides(port string) bool {
	_, ok := s.Provides[port]
	return ok
}

// clashes says whether two instances cannot be in these stages at once.
func (s *stage) clashes(other *stage) bool {
	return slices.ContainsFunc(s.Conflicts, other.provides) || slices.ContainsFunc(other.Conflicts, s.provides)
}

// title names the stage as TYPE:STATE.
func (s *stage) title() string { return strings.TrimSuffix(s.life.name+":"+s.Name, ":") }

// A lifecycle is a Type ready to be walked.
type lifecycle struct {
	name   string
	first  *stage
	stages map[string]*stage
	// trees caches shortest paths: by start, the stage from which each other one is reached.
	trees map[*stage]map[*stage]*stage
}

func newLifecycles(types []Type) (map[string]*lifecycle, error) {
	all := make(map[string]*lifecycle, len(types))
	for _, t := range types {
		if all[t.Name] != nil {
			return nil, fmt.Errorf("type %q is listed twice", t.Name)
		}
		l, err := newLifecycle(t)
		if err != nil {
			return nil, fmt.Errorf("type %q: %w", t.Name, err)
		}
		all[t.Name] = l
	}
	return all, nil
}

func newLifecycle(t Type) (*lifecycle, error) {
	l := &lifecycle{name: t.Name, stages: map[string]*stage{}, trees: map[*stage]map[*stage]*stage{}}
	for _, s := range t.States {
		if l.stages[s.Name] != nil {
			return nil, fmt.Errorf("state %q is listed twice", s.Name)
		}
		made, err := newStage(s)
		if err != nil {
			return nil, err
		}
		made.life, l.stages[s.Name] = l, made
	}
	for _, s := range t.States {
		for _, name := range s.Next {
			if l.stages[name] == nil {
				return nil, fmt.Errorf("state %q leads to unknown state %q", s.Name, name)
			}
			l.stages[s.Name].next = append(l.stages[s.Name].next, l.stages[name])
		}
	}
	if len(t.States) > 0 {
		l.first = l.stages[t.States[0].Name]
		explore(l.first, anyStage, func(from, to *stage) { to.parent, to.depth = from, from.depth+1 })
	}
	return l, nil
}

func newStage(s State) (*stage, error) {
	made := &stage{State: s, provided: slices.Sorted(maps.Keys(s.Provides)), required: slices.Sorted(maps.Keys(s.Requires))}
	made.Conflicts = slices.Compact(slices.Sorted(slices.Values(s.Conflicts)))
	for _, port := range made.provided {
		if s.Provides[port] < Unlimited {
			return nil, fmt.Errorf("state %q gives port %q a negative capacity", s.Name, port)
		}
	}
	for _, port := range made.required {
		if s.Requires[port] < 0 {
			return nil, fmt.Errorf("state %q requires a negative number of %q", s.Name, port)
		}
	}
	return made, nil
}

func anyStage(*stage) bool { return true }

// explore visits, breadth first, the transition that first reaches each open stage.
func explore(start *stage, open func(*stage) bool, visit func(from, to *stage)) {
	seen := map[*stage]bool{start: true}
	for queue := []*stage{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range queue[0].next {
			if !seen[next] && open(next) {
				seen[next] = true
				visit(queue[0], next)
				queue = append(queue, next)
			}
		}
	}
}

// path returns the stages after from on a shortest way to to, and whether there is one.
func (l *lifecycle) path(from, to *stage) ([]*stage, bool) {
	tree := l.trees[from]
	if tree == nil {
		tree = map[*stage]*stage{}
		explore(from, anyStage, func(from, to *stage) { tree[to] = from })
		l.trees[from] = tree
	}
	return climb(tree, from, to)
}

// pathThrough is path over the open stages alone.
func pathThrough(from, to *stage, open func(*stage) bool) ([]*stage, bool) {
	tree := map[*stage]*stage{}
	explore(from, open, func(from, to *stage) { tree[to] = from })
	return climb(tree, from, to)
}

func climb(tree map[*stage]*stage, from, to *stage) ([]*stage, bool) {
	var path []*stage
	for at := to; at != from; at = tree[at] {
		if at == nil {
			return nil, false
		}
		path = append(path, at)
	}
	slices.Reverse(path)
	return path, true
}
