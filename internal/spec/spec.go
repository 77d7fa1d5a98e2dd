// Package spec reads the specification language of Zephyrus and compiles it to formulas of the solver.
package spec

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A Spec is a parsed specification, or a part of one.
type Spec struct {
	text string
	root statement
	// particulars are the packages and the filtered sets of machines in the whole text.
	particulars []addend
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
