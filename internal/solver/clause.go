package solver

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/packing"
)

// A clause is a formula with its names resolved and no negation: an atom, or else all or any of
// its parts.
type clause struct {
	atom  *atom
	any   bool
	parts []*clause
}

// An atom says that its terms add up to at least a number.
type atom struct {
	terms []term
	least int64
}

// A term counts machines if it has a where, adds up a function if it has one, and otherwise counts
// a service, which may stand for a variable.
type term struct {
	weight  int64
	service int
	// on marks the classes that count. It is nil for all.
	on       []bool
	where    *clause
	function *function
}

// A function is a Computed with its names resolved.
type function struct {
	Computed
	services, lowering []int
	scratch            []int
}

func (t *term) counts() bool { return t.where == nil && t.function == nil }

// total reports whether the term is a multiple of all the instances of a service.
func (t *term) total() bool { return t.counts() && t.on == nil }

func (c *clause) constant() bool { return c.atom == nil && len(c.parts) == 0 }

// join flattens parts of the same sort and folds constants.
func join(anyOf bool, parts ...*clause) *clause {
	joined := &clause{any: anyOf}
	for _, part := range parts {
		switch {
		case part.atom == nil && part.any == anyOf:
			joined.parts = append(joined.parts, part.parts...)
		case part.constant():
			return part
		default:
			joined.parts = append(joined.parts, part)
		}
	}
	if len(joined.parts) == 1 {
		return joined.parts[0]
	}
	return joined
}

func (c *clause) negated() *clause {
	if c.atom != nil {
		return &clause{atom: &atom{opposite(c.atom.terms), 1 - c.atom.least}}
	}
	negated := &clause{any: !c.any, parts: make([]*clause, len(c.parts))}
	for i, part := range c.parts {
		negated.parts[i] = part.negated()
	}
	return negated
}

func opposite(terms []term) []term {
	terms = slices.Clone(terms)
	for i := range terms {
		terms[i].weight = -terms[i].weight
	}
	return terms
}

// newAtom takes over the terms, and gives them the smallest weights that say the same.
func newAtom(terms []term, least int64) *clause {
	if !slices.ContainsFunc(terms, func(t term) bool { return t.weight < 0 || t.function != nil }) {
		if least <= 0 || len(terms) == 0 {
			return &clause{any: least > 0}
		}
		for i := range terms {
			terms[i].weight = min(terms[i].weight, least)
		}
	}
	if !slices.ContainsFunc(terms, func(t term) bool { return t.weight > 0 || t.function != nil }) {
		if least > 0 {
			return &clause{any: true}
		}
		for i := range terms {
			terms[i].weight = max(terms[i].weight, least-1)
		}
	}
	var factor int64
	for _, t := range terms {
		factor = packing.GCD(factor, max(t.weight, -t.weight))
	}
	for i := range terms {
		terms[i].weight /= factor
	}
	if least > 0 {
		least += factor - 1
	}
	return &clause{atom: &atom{terms, least / factor}}
}

func (c *clause) conjuncts() []*clause {
	if c.atom == nil && !c.any {
		return c.parts
	}
	return []*clause{c}
}

// eachAtom leaves out the atoms within terms.
func (c *clause) eachAtom(visit func(*atom)) {
	if c.atom != nil {
		visit(c.atom)
	}
	for _, part := range c.parts {
		part.eachAtom(visit)
	}
}

// services lists those that a clause about one machine reads.
func (c *clause) services() []int {
	var services []int
	c.eachAtom(func(a *atom) {
		for _, t := range a.terms {
			if t.function != nil {
				services = append(services, t.function.services...)
			} else {
				services = append(services, t.service)
			}
		}
	})
	slices.Sort(services)
	return slices.Compact(services)
}

// holds judges a clause about one machine.
func (c *clause) holds(count tally) bool {
	if c.atom == nil {
		for _, part := range c.parts {
			if part.holds(count) == c.any {
				return c.any
			}
		}
		return !c.any
	}
	var sum int64
	for i := range c.atom.terms {
		t := &c.atom.terms[i]
		sum += t.weight * t.onOne(count)
	}
	return sum >= c.atom.least
}

// onOne is what one machine adds to the term's quantity.
func (t *term) onOne(count tally) int64 {
	switch {
	case t.function != nil:
		for i, s := range t.function.services {
			t.function.scratch[i] = count(s)
		}
		return t.function.Value(t.function.scratch)
	case t.where == nil:
		return int64(count(t.service))
	case t.where.holds(count):
		return 1
	}
	return 0
}

// single returns the term of a clause that bounds one service and nothing else. Its weight is 1 or -1.
func (c *clause) single() (t term, least int64, ok bool) {
	if c.atom == nil || len(c.atom.terms) != 1 || !c.atom.terms[0].total() {
		return term{}, 0, false
	}
	return c.atom.terms[0], c.atom.least, true
}
