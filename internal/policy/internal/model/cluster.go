package model

import (
	"cmp"
	"slices"
)

// A Step schedules a function through a Group, or without one finishes an instance.
type Step struct {
	Function int
	Worker   Worker
	Group    *Group
}

// Change is the number of instances that the step adds.
func (s Step) Change() int {
	if s.Group == nil {
		return -1
	}
	return 1
}

// A Cluster is all the workers at one moment, with all controllers up. It costs only as much as the
// workers that were touched.
type Cluster struct {
	m *Model
	// rows holds the first workers of each pool. The others are as they started.
	rows  [][]Row
	marks map[int]*marks
}

// marks spare the search for a function's valid workers what it has already seen: for each block
// a group, and for each group a worker, before which none is valid.
type marks struct {
	groups  []int
	workers []Worker
}

func (c *Cluster) marksOf(function int) *marks {
	if c.marks[function] == nil {
		c.marks[function] = &marks{make([]int, len(c.m.Blocks)), make([]Worker, len(c.m.Groups))}
	}
	return c.marks[function]
}

// NewCluster returns the cluster at the start.
func (m *Model) NewCluster() *Cluster {
	return &Cluster{m: m, rows: make([][]Row, len(m.Pools)), marks: map[int]*marks{}}
}

// Row returns what a worker holds. It must not be changed.
func (c *Cluster) Row(w Worker) Row {
	if rows := c.rows[w.Pool]; w.Index < len(rows) {
		return rows[w.Index]
	}
	return c.m.starts[w.Pool]
}

// Add starts n instances on a worker, or ends them, whatever the script says.
func (c *Cluster) Add(w Worker, function, n int) {
	for len(c.rows[w.Pool]) <= w.Index {
		c.rows[w.Pool] = append(c.rows[w.Pool], slices.Clone(c.m.starts[w.Pool]))
	}
	c.m.Add(c.rows[w.Pool][w.Index], function, n)
	for _, marks := range c.marks {
		for _, g := range c.m.offers[w.Pool] {
			marks.groups[g.Block.ID] = min(marks.groups[g.Block.ID], g.Index)
			if mark := &marks.workers[g.ID]; cmp.Or(w.Pool-mark.Pool, w.Index-mark.Index) < 0 {
				*mark = w
			}
		}
	}
}

func (c *Cluster) firstValid(function int, g *Group) (Step, bool) {
	mark := &c.marksOf(function).workers[g.ID]
	from, _ := slices.BinarySearch(g.Pools, mark.Pool)
	for _, pool := range g.Pools[from:] {
		if pool != mark.Pool {
			*mark = Worker{Pool: pool}
		}
		// The first untouched worker speaks for the rest.
		for end := min(len(c.rows[pool])+1, c.m.Pools[pool].Count); mark.Index < end; mark.Index++ {
			if c.m.Valid(g, pool, c.Row(*mark), function) {
				return Step{function, *mark, g}, true
			}
		}
	}
	*mark = Worker{Pool: len(c.m.Pools)}
	return Step{}, false
}

// Instead returns a step that the scheduler would take rather than a valid one, if there is any.
// That step can be taken at once.
func (c *Cluster) Instead(s Step) (Step, bool) {
	own := s.Group.Block
	for _, b := range c.m.Functions[s.Function].Chain {
		var before []*Group
		switch {
		case b == own && b.Ordered:
			before = b.Groups[:s.Group.Index]
		case b.Precedes(own):
			before = b.Groups
		}
		for mark := &c.marksOf(s.Function).groups[b.ID]; *mark < len(before); *mark++ {
			if other, found := c.firstValid(s.Function, before[*mark]); found {
				return other, true
			}
		}
	}
	if s.Group.Ordered {
		if other, _ := c.firstValid(s.Function, s.Group); other != s {
			return other, true
		}
	}
	return Step{}, false
}

// Choice returns a step by which the scheduler may now put a function on a worker, if there is one.
func (c *Cluster) Choice(function int, w Worker) (Step, bool) {
	for _, g := range c.m.offers[w.Pool] {
		if c.m.Functions[function].Uses(g.Block) && c.m.Valid(g, w.Pool, c.Row(w), function) {
			s := Step{function, w, g}
			if _, overruled := c.Instead(s); !overruled {
				return s, true
			}
		}
	}
	return Step{}, false
}
