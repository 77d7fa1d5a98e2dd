// Package transcript turns what programs print into lines that are safe to keep and to show:
// bounded, valid UTF-8, and free of secrets and of terminal controls.
package transcript

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/redact"
)

// longestLine is the number of bytes after which a line is cut.
const longestLine = 2000

// A Transcript cleans lines and passes them on. It is not safe for concurrent use.
type Transcript struct {
	redactor *redact.Redactor
	emit     func(agent.Line)
	lastWait string
}

// New returns a transcript that gives its lines to emit.
func New(secrets []string, emit func(agent.Line)) *Transcript {
	return &Transcript{redactor: redact.New(secrets), emit: emit}
}

// Say adds a line.
func (t *Transcript) Say(format string, args ...any) {
	t.emit(agent.Line{Text: t.Clean(fmt.Sprintf(format, args...))})
}

// Wait says what the task is now waiting for or busy with, unless that has not changed.
func (t *Transcript) Wait(format string, args ...any) {
	t.wait(t.Clean(fmt.Sprintf(format, args...)))
}

func (t *Transcript) wait(text string) {
	if text != t.lastWait {
		t.lastWait = text
		t.emit(agent.Line{Text: text, Wait: true})
	}
}

// Relay adds a line from a Splitter, which is a wait if it says so.
func (t *Transcript) Relay(line string) {
	if strings.HasPrefix(line, "waiting for ") {
		t.wait(line)
	} else {
		t.emit(agent.Line{Text: line})
	}
}

// Control sequences such as colours, and operating system commands such as titles.
var escapeSequence = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)`)

// Clean makes any text one safe line.
func (t *Transcript) Clean(text string) string {
	line := t.redactor.Prefix(text, longestLine)
	if len(text) > longestLine {
		line += " [cut]"
	}
	if plain := strings.Map(harmless, escapeSequence.ReplaceAllString(line, "")); plain != line {
		// A colour in the middle of a secret hid it from the first pass.
		return t.redactor.String(plain)
	}
	return line
}

// harmless also sees each byte of invalid UTF-8, as the replacement character.
func harmless(r rune) rune {
	switch {
	case r == '\t':
		return r
	case r == '\n' || r == '\r':
		return ' '
	case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
		return unicode.ReplacementChar
	}
	return r
}
