// Package text builds styled lines for a terminal. Every string that enters a line is cleaned, so
// nothing that a user or a machine wrote can act as a control sequence.
package text

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A Line is one line of styled text. Its zero value is a blank line.
type Line struct{ spans []span }

type span struct {
	style string // the parameters of an SGR sequence
	text  string
}

// The styles use the terminal's own palette, which suits its background.
func styled(style, s string) Line {
	if s == "" {
		return Line{}
	}
	return Line{[]span{{style, Clean(s)}}}
}

// Plain is text in no style.
func Plain(s string) Line { return styled("", s) }

// Strong is for headings and names.
func Strong(s string) Line { return styled("1", s) }

// Faint is for what may be skipped.
func Faint(s string) Line { return styled("2", s) }

// Accent is for what is under way, and for what the user can type.
func Accent(s string) Line { return styled("36", s) }

// Good is for success.
func Good(s string) Line { return styled("32", s) }

// Caution is for warnings.
func Caution(s string) Line { return styled("33", s) }

// Bad is for failure and loss.
func Bad(s string) Line { return styled("1;31", s) }

// Plainf formats text in no style.
func Plainf(format string, args ...any) Line { return Plain(fmt.Sprintf(format, args...)) }

// Faintf formats faint text.
func Faintf(format string, args ...any) Line { return Faint(fmt.Sprintf(format, args...)) }

// Spaces is a run of n spaces.
func Spaces(n int) Line { return Plain(strings.Repeat(" ", max(n, 0))) }

// Join puts lines end to end.
func Join(parts ...Line) Line {
	var joined Line
	for _, part := range parts {
		joined.spans = append(joined.spans, part.spans...)
	}
	return joined
}

// Separate puts the parts that are not empty end to end, with a separator between them.
func Separate(separator Line, parts ...Line) Line {
	var joined Line
	for _, part := range parts {
		if !joined.Empty() && !part.Empty() {
			joined.spans = append(joined.spans, separator.spans...)
		}
		joined.spans = append(joined.spans, part.spans...)
	}
	return joined
}

// Dotted separates the parts of a heading or a summary.
func Dotted(parts ...Line) Line { return Separate(Faint(" · "), parts...) }

// Split styles each line of a text that may have several.
func Split(style func(string) Line, s string) []Line {
	var lines []Line
	for line := range strings.Lines(s) {
		lines = append(lines, style(strings.TrimRight(line, "\r\n")))
	}
	return lines
}

// Empty reports whether the line holds no text.
func (l Line) Empty() bool { return len(l.spans) == 0 }

// Width is the number of cells that the line takes.
func (l Line) Width() int {
	width := 0
	for _, s := range l.spans {
		width += ansi.StringWidth(s.text)
	}
	return width
}

// String returns the text without its styles.
func (l Line) String() string {
	var b strings.Builder
	for _, s := range l.spans {
		b.WriteString(s.text)
	}
	return b.String()
}

// Render returns lines with their styles as escape sequences, and no final line end.
func Render(lines ...Line) string {
	var b strings.Builder
	for i, line := range lines {
		if i > 0 {
			b.WriteByte('\n')
		}
		for _, s := range line.spans {
			if s.style == "" {
				b.WriteString(s.text)
			} else {
				b.WriteString("\x1b[" + s.style + "m" + s.text + ansi.ResetStyle)
			}
		}
	}
	return b.String()
}
