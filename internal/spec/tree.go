package spec

import "github.com/lipari-deploy/lipari/internal/solver"

// A span is a range of bytes of the text.
type span struct{ from, to int }

func (s *span) place() span      { return *s }
func (s *span) cover(wider span) { *s = wider }

// A statement is a truth, negation, chain, comparison or each.
type statement interface {
	place() span
	cover(span)
}

type truth struct{ span }

type negation struct {
	span
	of statement
}

// A chain groups leftwards, whatever its connectives.
type chain struct {
	span
	first statement
	links []link
}

type link struct {
	connective string // and, or, implies
	next       statement
}

type comparison struct {
	span
	left, right []addend
	relation    solver.Relation
}

// An each is "everywhere" or "at".
type each struct {
	span
	machines Filter
	local    statement
}

// An addend is a multiple of a thing, a variable, a number of machines, or else of 1.
type addend struct {
	at       int
	weight   int64
	thing    *Thing
	variable string
	machines *each
}

func (a *addend) constant() bool { return a.thing == nil && a.variable == "" && a.machines == nil }
