package yamlfile

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
)

const (
	quoteIt     = "put the value in single quotes"
	alignIt     = "line it up with the keys beside it, or " + quoteIt
	spaceIt     = `write "key: value", with a space after the colon`
	oddSpace    = "there is a non-breaking or invisible space here"
	retypeSpace = "replace it with an ordinary space"
)

// syntaxErrors rewords the parser's messages, which are never shown, as some quote the source.
// The first whose cause is part of the message, or of its context, applies.
var syntaxErrors = []struct {
	cause, message, suggestion string
	// atStart points at the start of the construct rather than at where the parser gave up.
	atStart bool
}{
	{"unknown anchor", `a value that starts with "*" is read as an alias, and no anchor has this name`, quoteIt, false},
	{"an alias", `a value that starts with "*" is read as an alias`, quoteIt, true},
	{"an anchor", `a value that starts with "&" is read as an anchor`, quoteIt, true},
	{" tag", `a value that starts with "!" is read as a tag`, quoteIt, true},
	{"escape", "a backslash in double quotes starts an escape, and this is not one", quoteIt, false},
	{"hexadecimal", "a backslash in double quotes starts an escape, and this is not one", quoteIt, false},
	{"quoted scalar", "this quote is never closed", "close it, and write a quote inside single quotes twice", true},
	{"block scalar", `a value that starts with "|" or ">" is read as a block of lines`, "indent the lines below it, or " + quoteIt, true},
	{"cannot start any token", "a value cannot start with this character", quoteIt, false},
	{"',' or ']'", `this "[" is not closed, or a comma is missing`, "close it, or " + quoteIt, true},
	{"',' or '}'", `this "{" is not closed, or a comma is missing`, "close it, or " + quoteIt, true},
	{"expected ':'", "this line is not a key and a value", spaceIt, true},
	{"mapping values are not allowed", "this colon cannot start a value here",
		`check the indentation, and that each key up to here ends in ": "; if the colon is part of a value, ` + quoteIt, false},
	{"sequence entries are not allowed", "a list cannot start here", "start it on the next line, or " + quoteIt, false},
	{"mapping keys are not allowed", "a value cannot start with this character", quoteIt, false},
	{"expected key", "a key was expected here", alignIt, false},
	{"'-' indicator", "an item of the list was expected here", `start it with "- ", lined up with the others`, false},
	{"node content", "a value was expected here", "check the brackets and commas, or " + quoteIt, false},
	{"document start", "this does not belong to what comes before it", "check the indentation of the lines above", false},
}

// explain turns an error of the parser into one that names the cause.
func (f *File) explain(err error, limits Limits) error {
	failure, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return diag.Error(f.position(1, 1), "this is not valid YAML", "check that it is the right file")
	}
	at := f.position(max(failure.Mark.Line, 1), max(failure.Mark.Column, 1))
	cause := failure.ContextMsg + ": " + failure.Message
	if strings.Contains(cause, "max depth") {
		return tooDeep(at, limits)
	}
	if err := f.findHiddenCause(at.Line); err != nil {
		return err
	}
	for _, known := range syntaxErrors {
		if strings.Contains(cause, known.cause) {
			if start := failure.ContextMark; known.atStart && start.Line > 0 {
				at = f.position(start.Line, start.Column)
			}
			return diag.Error(at, known.message, known.suggestion)
		}
	}
	return diag.Error(at, "this is not valid YAML", alignIt)
}

var conflictMarker = lazy.Regexp(`(?m)^<{7} `)

// findHiddenCause looks, up to the line at which parsing failed, for a cause that the parser sees
// only by its effects.
func (f *File) findHiddenCause(failed int) error {
	if found := conflictMarker().FindIndex(f.Source); found != nil {
		return diag.Error(locate(f.Name, f.Source, found[0]), "a merge conflict starts here", "keep one side and delete the markers")
	}
	for column, letter := range f.rest(failed, 1) {
		if letter == '\t' {
			return diag.Error(f.position(failed, column+1), "this line is indented with a tab", "indent with spaces")
		}
		if letter != ' ' && letter != '-' {
			break
		}
	}
	for line := 1; line <= failed; line++ {
		text := f.rest(line, 1)
		if strings.HasPrefix(string(text), "```") {
			return diag.Error(f.position(line, 1), "this line is a Markdown code fence", "delete it")
		}
		if column := slices.IndexFunc(text, isOddSpace); column >= 0 && isStructural(string(text[:column])) {
			return diag.Error(f.position(line, column+1), oddSpace, retypeSpace)
		}
	}
	return nil
}

// isStructural tells whether a space after this start of a line would mean something to YAML.
func isStructural(before string) bool {
	before = strings.TrimLeft(before, " -")
	return before == "" || !strings.Contains(before, "#") && strings.HasSuffix(strings.TrimRight(before, " "), ":")
}
