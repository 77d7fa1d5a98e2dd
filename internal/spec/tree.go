// Package spec reads the specification language of Zephyrus and compiles it to formulas of the solver.
package spec

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lipari-deploy/lipari/internal/solver"
)

// A Spec is a parsed specification, or a part of one.
type Spec struct {
	text string
	root statement
	// particulars are the packages and the filtered sets of machines in the whole text.
	particulars []addend
}

// An Error is a fault at a place in the text. Lines and columns count from 1.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

func errorAt(text string, offset int, format string, args ...any) *Error {
	before := text[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &Error{1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(line), fmt.Sprintf(format, args...)}
}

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

// A Thing is what # counts. It sets one of Type, Port, and Repository with Package.
type Thing struct {
	// Type is as written: "Type" or "Type:State".
	Type string
	// Port begins with @.
	Port                string
	Repository, Package string
}

// A Filter selects machines. The zero value selects all.
type Filter struct {
	// Names are those of at{}, which has no other filter.
	Names        []string
	Limits       []Limit
	Repositories []string
}

// A Limit asks for an amount of a resource.
type Limit struct {
	Resource string
	Relation solver.Relation
	Amount   int64
}

// All reports whether the filter selects every machine.
func (f Filter) All() bool { return f.Names == nil && f.Limits == nil && f.Repositories == nil }

// Admits reports whether a machine with these resources keeps the filter's limits.
func (f Filter) Admits(resources map[string]int64) bool {
	for _, limit := range f.Limits {
		if !related(resources[limit.Resource], limit.Relation, limit.Amount) {
			return false
		}
	}
	return true
}

func related(a int64, relation solver.Relation, b int64) bool {
	switch {
	case a < b:
		return relation == solver.Less || relation == solver.AtMost || relation == solver.Unequal
	case a > b:
		return relation == solver.More || relation == solver.AtLeast || relation == solver.Unequal
	}
	return relation == solver.Equal || relation == solver.AtMost || relation == solver.AtLeast
}

// String is the text as written, on one line.
func (s *Spec) String() string {
	at := s.root.place()
	return strings.Join(strings.Fields(s.text[at.from:at.to]), " ")
}

// Line is where it begins.
func (s *Spec) Line() int { return 1 + strings.Count(s.text[:s.root.place().from], "\n") }

// Conjuncts splits a specification into the parts that must all hold.
func (s *Spec) Conjuncts() []*Spec {
	c, ok := s.root.(*chain)
	if !ok || c.links[len(c.links)-1].connective != "and" {
		return []*Spec{s}
	}
	cut := len(c.links)
	for cut > 0 && c.links[cut-1].connective == "and" {
		cut--
	}
	head := c.first
	if cut > 0 {
		head = &chain{span{c.first.place().from, c.links[cut-1].next.place().to}, c.first, c.links[:cut]}
	}
	parts := (&Spec{text: s.text, root: head}).Conjuncts()
	for _, l := range c.links[cut:] {
		parts = append(parts, (&Spec{text: s.text, root: l.next}).Conjuncts()...)
	}
	return parts
}
