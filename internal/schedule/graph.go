package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/render"
)

// A node is a step whose place in the order is not settled yet.
type node struct {
	Step
	after []*node
	// yields is the source of values that the step is, and awaits those that it uses.
	yields render.Source
	awaits []render.Source
	// onStack marks a node whose predecessors are being sorted.
	onStack bool
	// index is its place in an ordering.
	index int
}

type graph struct {
	nodes []*node
}

func (g *graph) add(n *node) *node {
	g.nodes = append(g.nodes, n)
	return n
}

// A Cycle is the error for steps that wait for each other.
type Cycle struct {
	Titles []string
}

func (c *Cycle) Error() string {
	return fmt.Sprintf("these steps each wait for a value from the next: %s", strings.Join(c.Titles, ", "))
}

// sorted numbers the steps so that each comes after those that it waits for, and otherwise in the
// order in which they were added.
func (g *graph) sorted() ([]Step, error) {
	steps := make([]Step, 0, len(g.nodes))
	var stack []*node
	var visit func(*node) error
	visit = func(n *node) error {
		if n.onStack {
			cycle := &Cycle{}
			for _, waiting := range stack[slices.Index(stack, n):] {
				cycle.Titles = append(cycle.Titles, waiting.Title)
			}
			return cycle
		}
		if n.ID != 0 {
			return nil
		}
		n.onStack, stack = true, append(stack, n)
		n.After = make([]int, 0, len(n.after))
		for _, before := range n.after {
			if err := visit(before); err != nil {
				return err
			}
			n.After = append(n.After, before.ID)
		}
		n.onStack, stack = false, stack[:len(stack)-1]
		slices.Sort(n.After)
		n.ID, n.After = len(steps)+1, slices.Compact(n.After)
		steps = append(steps, n.Step)
		return nil
	}
	for _, n := range g.nodes {
		if err := visit(n); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func waitsFor(n, other *node, seen map[*node]bool) bool {
	return slices.ContainsFunc(n.after, func(before *node) bool {
		visited := seen[before]
		seen[before] = true
		return before == other || !visited && waitsFor(before, other, seen)
	})
}

// precede puts one step before another, unless it has to come after it.
func precede(first, then *node) {
	if !waitsFor(first, then, map[*node]bool{}) {
		then.after = append(slices.Clip(then.after), first)
	}
}

// follow puts steps after another. Those that wait for one of their own number need no further edge.
func follow(steps []*node, first *node) {
	among := map[*node]bool{}
	for _, n := range steps {
		among[n] = true
	}
	for _, n := range steps {
		if !slices.ContainsFunc(n.after, func(before *node) bool { return among[before] }) {
			n.after = append(slices.Clip(n.after), first)
		}
	}
}
