package template

import "strings"

// A span is a stretch of a language, such as a string or a comment, in which a literal is not read
// as one.
type span struct {
	open string
	// An empty close means that the span is taken to last to the end of the text.
	close string
	what  string
	// escapes means that a backslash hides the next character.
	escapes bool
	// after, if set, holds the characters that may come before open.
	after string
	// oneLine means that the end of the line closes it too.
	oneLine bool
}

const (
	inQuotes  = "inside quotes"
	inComment = "inside a comment"
	inHeredoc = "after the start of a here-document"
)

// spans lists those of each format, longer openings first.
var spans = map[Format][]span{
	Shell: {
		{open: "$'", close: "'", what: inQuotes, escapes: true},
		{open: "'", close: "'", what: inQuotes},
		{open: `"`, close: `"`, what: inQuotes, escapes: true},
		{open: "`", close: "`", what: inQuotes, escapes: true},
		{open: "$((", close: "))", what: "inside arithmetic"},
		{open: "${", close: "}", what: "inside an expansion"},
		{open: "#", close: "\n", what: inComment, after: " \t\n;&|("},
		{open: "<<", what: inHeredoc},
	},
	SQL: {
		{open: "'", close: "'", what: inQuotes, escapes: true},
		{open: `"`, close: `"`, what: inQuotes, escapes: true},
		{open: "`", close: "`", what: inQuotes},
		{open: "--", close: "\n", what: inComment},
		{open: "#", close: "\n", what: inComment},
		{open: "/*", close: "*/", what: inComment},
	},
	PHP: {
		{open: "'", close: "'", what: inQuotes, escapes: true},
		{open: `"`, close: `"`, what: inQuotes, escapes: true},
		{open: "`", close: "`", what: inQuotes, escapes: true},
		{open: "//", close: "\n", what: inComment},
		{open: "#", close: "\n", what: inComment},
		{open: "/*", close: "*/", what: inComment},
		{open: "?>", close: "<?php", what: "outside <?php ?>"},
		{open: "<<<", what: inHeredoc},
	},
	INI: {
		{open: `"`, close: `"`, what: inQuotes, escapes: true, oneLine: true},
		{open: "'", close: "'", what: inQuotes, escapes: true, oneLine: true},
		{open: "#", close: "\n", what: inComment},
		{open: ";", close: "\n", what: inComment, after: "\n"},
	},
	Systemd: {
		{open: `"`, close: `"`, what: inQuotes, escapes: true, oneLine: true},
		{open: "'", close: "'", what: inQuotes, escapes: true, oneLine: true},
		{open: "#", close: "\n", what: inComment, after: "\n"},
		{open: ";", close: "\n", what: inComment, after: "\n"},
	},
	VCL: {
		{open: `"""`, close: `"""`, what: inQuotes},
		{open: `{"`, close: `"}`, what: inQuotes},
		{open: `"`, close: `"`, what: inQuotes},
		{open: "//", close: "\n", what: inComment},
		{open: "#", close: "\n", what: inComment},
		{open: "/*", close: "*/", what: inComment},
	},
}

// A place is where the text so far has left a reader of the target language.
type place struct {
	// within is nil where a literal may stand.
	within *span
	// escaped is true just after a backslash that hides the next character.
	escaped bool
	// command is true in an Exec line of a unit.
	command bool
	// unsure is true if it depends on a condition whether this line is a command.
	unsure bool
	last   byte
}

// readsAlike tells whether a value would be read the same way in both places.
func (p place) readsAlike(q place) bool {
	return p.within == q.within && p.escaped == q.escaped && p.command == q.command && p.unsure == q.unsure
}

// after gives the place that follows some text of a format.
func (p place) after(f Format, text string) place {
	for text != "" {
		n := p.step(f, text)
		p.last, text = text[n-1], text[n:]
	}
	return p
}

// step reads one token, and gives its length.
func (p *place) step(f Format, text string) int {
	if p.escaped {
		p.escaped = false
		return 1
	}
	if text[0] == '\n' {
		p.command, p.unsure = false, false
	}
	if p.within != nil {
		return p.stepWithin(text)
	}
	if f == Systemd && strings.HasPrefix(text, "Exec") && strings.IndexByte(" \t\n", p.last) >= 0 {
		p.command = true
	}
	for i := range spans[f] {
		s := &spans[f][i]
		if strings.HasPrefix(text, s.open) && (s.after == "" || strings.IndexByte(s.after, p.last) >= 0) {
			p.within = s
			return len(s.open)
		}
	}
	p.escaped = text[0] == '\\' && (f == Shell || f == Systemd || f == INI)
	return 1
}

func (p *place) stepWithin(text string) int {
	s := p.within
	switch {
	case s.close != "" && strings.HasPrefix(text, s.close):
		p.within = nil
		return len(s.close)
	case s.oneLine && text[0] == '\n':
		p.within = nil
	case s.escapes && text[0] == '\\':
		p.escaped = true
	}
	return 1
}

// objection says why a literal cannot stand here, or is empty if it can.
func (p place) objection(f Format) string {
	switch {
	case p.within != nil:
		return p.within.what
	case p.escaped:
		return "just after a backslash"
	case p.unsure:
		return "on a line that is a command only under some conditions"
	case f == Shell && p.last == '$':
		return "just after a dollar sign"
	}
	return ""
}
