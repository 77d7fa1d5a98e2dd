package packing

import (
	"container/heap"
	"slices"
)

// A node is the part of the search that keeps some rows.
type node struct {
	// rows begins with the total of each item.
	rows []Row
	// bound is a proved lower bound on the cost of the node's answers within the cutoff.
	bound int64
	start start
	// If listed, patterns has every pattern that such an answer could use.
	listed   bool
	patterns []*Pattern
	// listingGap is the gap at which a listing last proved too long.
	listingGap float64
	// delicate is set where costs differ by less than the linear program's usual tolerance.
	delicate      bool
	depth, serial int
}

// A frontier is a heap of open nodes: lowest bound first, and of those the newest.
type frontier []*node

func (f frontier) Len() int      { return len(f) }
func (f frontier) Swap(i, j int) { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(n any)   { *f = append(*f, n.(*node)) }

func (f frontier) Less(i, j int) bool {
	return f[i].bound < f[j].bound || f[i].bound == f[j].bound && f[i].serial > f[j].serial
}

func (f *frontier) Pop() any {
	last := len(*f) - 1
	n := (*f)[last]
	(*f)[last], *f = nil, (*f)[:last]
	return n
}

// maxFrontier bounds memory: past it, the search goes depth first.
const maxFrontier = 50_000

// explore looks for answers within the cutoff, which falls with each one found. It returns a
// bound on the cost of those that it did not rule out: above the cutoff, if it finished.
func (s *search) explore(root *node) int64 {
	open, stack := frontier{}, []*node{root}
	unresolved := int64(Unbounded)
	for visited := 0; len(open)+len(stack) > 0 && visited < s.maxNodes && s.ctx.Err() == nil; {
		var n *node
		if last := len(stack) - 1; last >= 0 {
			n, stack = stack[last], stack[:last]
		} else {
			n = heap.Pop(&open).(*node)
		}
		if n.bound > s.cutoff {
			continue
		}
		children := s.expand(n, visited&(visited-1) == 0 || visited%s.effort.diveEvery == 0)
		visited++
		if len(children) == 0 && n.bound <= s.cutoff {
			unresolved = min(unresolved, n.bound)
		}
		for _, child := range slices.Backward(children) {
			if len(open) < maxFrontier {
				heap.Push(&open, child)
			} else {
				stack = append(stack, child)
			}
		}
	}
	for _, n := range append(stack, open...) {
		unresolved = min(unresolved, n.bound)
	}
	return unresolved
}

// expand bounds a node and, unless that settles it, returns its children.
func (s *search) expand(n *node, dive bool) []*node {
	r := s.relax(n)
	if r == nil {
		return nil
	}
	alternatives := s.alternatives(n, r.shares)
	if alternatives == nil {
		s.consider(wholeMachines(r.shares))
		if n.bound > s.cutoff || n.delicate {
			return nil
		}
		n.delicate = true
		return []*node{n}
	}
	if dive {
		s.dive(n, r.shares)
	}
	if n.bound > s.cutoff {
		return nil
	}
	s.narrow(n, r)
	children := make([]*node, len(alternatives))
	for i, rows := range slices.Backward(alternatives) {
		child := *n
		s.serial++
		child.rows, child.depth, child.serial = restrict(n.rows, rows...), n.depth+1, s.serial
		children[i] = &child
	}
	return children
}

// consider takes uses as the best answer if, in exact arithmetic, they are one within the cutoff.
func (s *search) consider(uses []Use) bool {
	cost := s.costs.total(uses)
	if cost > s.cutoff {
		return false
	}
	totals := make([]int, len(s.Items))
	for i, row := range s.goal {
		value := row.Form.total(uses)
		if value < row.Low || value > row.High {
			return false
		}
		if i < len(totals) {
			totals[i] = int(value)
		}
	}
	if s.brokenCondition(totals) != nil || s.brokenChoice(Point{uses: uses}) != nil {
		return false
	}
	s.best, s.solved, s.cutoff = slices.Clone(uses), true, cost-1
	if s.anyAnswer {
		s.cutoff = -1
	}
	return true
}
