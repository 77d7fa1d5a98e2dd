package model

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/scenario"
)

// An Atom is true of a cluster in which at least Min workers pass a test. Every condition is a
// formula over atoms, which is what lets workers be searched one at a time.
type Atom struct {
	Min int
	// Pools marks where the test can pass. If nil, that is everywhere.
	Pools []bool
	// Wants are instances that the worker must hold. If there are none, it must admit Function.
	Wants    []Want
	Function int
	// Block, if set, must find the worker valid for Function. With First, no block that goes before
	// it may.
	Block *Block
	First bool
}

// A Want is at least Count instances of a tag.
type Want struct{ Tag, Count int }

// Covers tells whether the test can pass in a pool.
func (a *Atom) Covers(pool int) bool { return a.Pools == nil || a.Pools[pool] }

// Passes runs an atom's test on one worker.
func (m *Model) Passes(a *Atom, pool int, r Row, down Outage) bool {
	switch {
	case !a.Covers(pool):
		return false
	case a.Block != nil:
		return m.applies(a, pool, r)
	case a.Wants == nil:
		return m.Admits(pool, r, a.Function, down) != nil
	}
	for _, want := range a.Wants {
		if m.Tagged(r, want.Tag) < want.Count {
			return false
		}
	}
	return true
}

func (m *Model) applies(a *Atom, pool int, r Row) bool {
	for _, g := range m.offers[pool] {
		switch b := g.Block; {
		case !m.Functions[a.Function].Uses(b) || !m.Valid(g, pool, r, a.Function):
		case b == a.Block:
			return true
		case a.First && b.Precedes(a.Block) && b.controller == 0:
			return false
		}
	}
	return false
}

// A Formula is an atom, or all or any of its parts. Only atoms are negated.
type Formula struct {
	Atom    *Atom
	Negated bool
	Any     bool
	Parts   []Formula
}

// Atoms lists the formula's atoms.
func (f *Formula) Atoms() []*Atom {
	if f.Atom != nil {
		return []*Atom{f.Atom}
	}
	var atoms []*Atom
	for i := range f.Parts {
		atoms = append(atoms, f.Parts[i].Atoms()...)
	}
	return atoms
}

// Holds evaluates the formula, given how many workers pass each test.
func (f *Formula) Holds(passing func(*Atom) int) bool {
	if f.Atom != nil {
		return passing(f.Atom) >= f.Atom.Min != f.Negated
	}
	for i := range f.Parts {
		if f.Parts[i].Holds(passing) == f.Any {
			return f.Any
		}
	}
	return !f.Any
}

// Formula resolves a condition of the scenario.
func (m *Model) Formula(c *scenario.Condition) Formula { return m.formula(c, false) }

func (m *Model) formula(c *scenario.Condition, negated bool) Formula {
	a := &Atom{Min: 1}
	switch c.Kind {
	case scenario.Not:
		return m.formula(&c.Parts[0], !negated)
	case scenario.All, scenario.Any:
		f := Formula{Any: c.Kind == scenario.Any != negated}
		for i := range c.Parts {
			f.Parts = append(f.Parts, m.formula(&c.Parts[i], negated))
		}
		return f
	case scenario.Blocked:
		a.Function, negated = m.Function(c.Subjects[0].Text), !negated
	case scenario.Spread:
		a.Min, a.Wants = c.Min, []Want{{m.tag(c.Subjects[0].Text), 1}}
	case scenario.Runs:
		a.Pools, a.Wants = m.where(c), []Want{{m.tag(c.Subjects[0].Text), c.Min}}
	case scenario.Together:
		for _, subject := range c.Subjects {
			tag := m.tag(subject.Text)
			if i := slices.IndexFunc(a.Wants, func(w Want) bool { return w.Tag == tag }); i >= 0 {
				a.Wants[i].Count++
			} else {
				a.Wants = append(a.Wants, Want{tag, 1})
			}
		}
	}
	return Formula{Atom: a, Negated: negated}
}

func (m *Model) where(c *scenario.Condition) []bool {
	if c.On == nil && c.NotOn == nil {
		return nil
	}
	marks := slices.Repeat([]bool{c.On == nil}, len(m.Pools))
	for i, name := range slices.Concat(c.On, c.NotOn) {
		for _, pool := range m.Find(name.Text) {
			marks[pool] = i < len(c.On)
		}
	}
	return marks
}
