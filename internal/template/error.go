package template

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// An Error is a fault at a line of a template, counted from 1.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// A refusal says why a value cannot be written, without quoting it.
type refusal string

func (r refusal) Error() string { return string(r) }

// A Failure is a template's own word, through "fail", that its values cannot go together.
type Failure string

func (f Failure) Error() string { return string(f) }

// treeName stands for every template's name in the messages of text/template, so that they can be
// taken apart whatever the real name holds.
const treeName = "t"

var (
	syntaxMessage = lazy.Regexp(`(?s)^template: t:(\d+): (.*)$`)
	renderMessage = lazy.Regexp(`(?s)^template: t:(\d+):\d+: executing "t" at <(.*?)>: (.*)$`)
	// harmlessCause matches the causes that name only fields and types.
	harmlessCause = lazy.Regexp(`^(map has no entry for key|nil data; no entry for key|can't evaluate field|` +
		`nil pointer evaluating|wrong type for value|wrong number of args|error calling \w+: incompatible types)`)
)

func syntaxError(err error) *Error {
	parts := syntaxMessage().FindStringSubmatch(err.Error())
	if parts == nil {
		return &Error{Line: 1, Message: err.Error()}
	}
	line, _ := strconv.Atoi(parts[1])
	return &Error{Line: line, Message: parts[2]}
}

// renderError keeps only what cannot hold a value: some messages of text/template print one.
func renderError(err error) *Error {
	const misuse = "the value is not of a kind that can be used here"
	parts := renderMessage().FindStringSubmatch(err.Error())
	if parts == nil {
		return &Error{Line: 1, Message: misuse}
	}
	line, _ := strconv.Atoi(parts[1])
	source, cause := parts[2], parts[3]
	var failed *escapeFailure
	var refused refusal
	switch {
	case errors.As(err, &failed):
		source, cause = failed.source, failed.cause.Error()
	case errors.As(err, &refused):
		cause = refused.Error()
	case !harmlessCause().MatchString(cause):
		cause = misuse
	}
	return &Error{Line: line, Message: source + ": " + cause}
}
