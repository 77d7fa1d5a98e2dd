// Package diag reports what is wrong with a user's input, and where.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Position is a place in a file. Lines and columns count from 1; 0 means unknown.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, max(p.Column, 1))
}

// A Problem is one fault in the input.
type Problem struct {
	At      Position `json:"at"`
	Message string   `json:"message"`
	// Suggestion says what to do about it.
	Suggestion string `json:"suggestion,omitempty"`
}

func (p Problem) String() string {
	text := p.Message
	if where := p.At.String(); where != "" {
		text = where + ": " + text
	}
	if p.Suggestion != "" {
		text += "; " + p.Suggestion
	}
	return text
}

// A List collects problems, so that a user gets all of them at once. As an error it means that
// the input was bad and nothing was changed.
type List []Problem

// Add records a problem. The suggestion may be empty.
func (l *List) Add(at Position, message, suggestion string) {
	*l = append(*l, Problem{At: at, Message: message, Suggestion: suggestion})
}

// Err returns the problems in the order of their positions, each once, or nil if there are none.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b Problem) int {
		return cmp.Or(
			cmp.Compare(a.At.File, b.At.File),
			cmp.Compare(a.At.Line, b.At.Line),
			cmp.Compare(a.At.Column, b.At.Column),
			cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, p := range l {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Error returns an error that holds one problem.
func Error(at Position, message, suggestion string) error {
	return List{{At: at, Message: message, Suggestion: suggestion}}
}
