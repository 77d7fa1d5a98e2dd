package app

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// A text is the lines of a script. Its methods count lines from 1, and change only copies.
type text []string

// end returns the last line, from first on, of a run that is indented by at least margin. With
// dashes, items of a list one column short of that belong to the run too.
func (t text) end(first, margin int, dashes bool) int {
	last := first
	for i := first; i < len(t); i++ {
		if !hasContent(t[i]) {
			continue
		}
		indent := indentOf(t[i])
		if indent < margin && (!dashes || indent != margin-1 || t[i][indent] != '-') {
			break
		}
		last = i + 1
	}
	return last
}

func (t text) endOfField(key diag.Position) int { return t.end(key.Line, key.Column, true) }

func (t text) endOfItem(at diag.Position) int {
	return t.end(at.Line, indentOf(t[t.dashLine(at)-1])+1, false)
}

// dashLine finds the dash of the item that starts at a place, which may stand on a line of its own.
func (t text) dashLine(at diag.Position) int {
	for line := at.Line; line >= 1; line-- {
		if strings.HasPrefix(strings.TrimSpace(t[line-1]), "-") {
			return line
		}
	}
	return at.Line
}

func (t text) insert(after, margin int, lines ...string) text {
	return slices.Concat(t[:after], indented(margin, lines), t[after:])
}

// remove deletes lines, but not their comments.
func (t text) remove(first, last int) text {
	return slices.Concat(t[:first-1], t.comments(first, last), t[last:])
}

// replace puts content in place of everything from a place to the end of a line, but the comments.
func (t text) replace(at diag.Position, last int, content string) text {
	line := t[at.Line-1]
	letters := []rune(line)
	trailer := line[len(strings.TrimRight(line[:commentAt(line)], " \t")):]
	line = string(letters[:min(at.Column-1, len(letters))]) + content + trailer
	return slices.Concat(t[:at.Line-1], text{line}, t.comments(at.Line+1, last), t[last:])
}

// comments returns the comments of some lines, each on a line of its own.
func (t text) comments(first, last int) text {
	var kept text
	for _, line := range t[first-1 : last] {
		if comment := line[commentAt(line):]; comment != "" {
			kept = append(kept, line[:indentOf(line)]+comment)
		}
	}
	return kept
}

// commentAt returns the offset at which a line's comment starts, or its length.
func commentAt(line string) int {
	var quote, before byte = 0, ' '
	for i := range len(line) {
		switch letter := line[i]; {
		case quote != 0 && letter == quote:
			quote = 0
		case quote != 0:
		case letter == '#' && (before == ' ' || before == '\t'):
			return i
		case (letter == '"' || letter == '\'') && strings.IndexByte(" [{,", before) >= 0:
			quote = letter
		}
		before = line[i]
	}
	return len(line)
}
