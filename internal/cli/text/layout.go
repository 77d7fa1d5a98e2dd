package text

import (
	"math"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Unbounded is the width of a pipe or a file, in which no line is wrapped.
const Unbounded = math.MaxInt32

// narrowest is the least room in which wrapped text is still readable.
const narrowest = 16

// Pad adds spaces until the line takes a width.
func (l Line) Pad(width int) Line { return Join(l, Spaces(width-l.Width())) }

// AlignRight puts spaces first until the line takes a width.
func (l Line) AlignRight(width int) Line { return Join(Spaces(width-l.Width()), l) }

// Fit cuts the line to a width, ending it with an ellipsis if anything is lost.
func (l Line) Fit(width int) Line {
	if l.Width() <= width {
		return l
	}
	var cut Line
	for _, s := range l.spans {
		room := width - cut.Width()
		if room <= 0 {
			break
		}
		if ansi.StringWidth(s.text) >= room {
			cut.spans = append(cut.spans, span{s.style, ansi.Truncate(s.text, room-1, "") + "…"})
			break
		}
		cut.spans = append(cut.spans, s)
	}
	return cut
}

// Wrap breaks the line at spaces only, so that names, flags and URLs can be copied whole.
func (l Line) Wrap(width int) []Line {
	if l.Width() <= width {
		return []Line{l}
	}
	lines := []Line{{}}
	used := 0
	for _, word := range l.words() {
		size := word.Width()
		if used > 0 && used+word.trimmed().Width() > width {
			lines[len(lines)-1] = lines[len(lines)-1].trimmed()
			lines, used = append(lines, Line{}), 0
		}
		last := &lines[len(lines)-1]
		last.spans = append(last.spans, word.spans...)
		used += size
	}
	return lines
}

// words splits the line after each space.
func (l Line) words() []Line {
	words := []Line{{}}
	for _, s := range l.spans {
		for piece := range strings.SplitAfterSeq(s.text, " ") {
			last := &words[len(words)-1]
			last.spans = append(last.spans, span{s.style, piece})
			if strings.HasSuffix(piece, " ") {
				words = append(words, Line{})
			}
		}
	}
	return words
}

// trimmed drops the spaces at the end.
func (l Line) trimmed() Line {
	for n := len(l.spans); n > 0; n-- {
		last := l.spans[n-1]
		if last.text = strings.TrimRight(last.text, " "); last.text != "" {
			return Join(Line{l.spans[:n-1]}, Line{[]span{last}})
		}
	}
	return Line{}
}

// Hang wraps paragraphs beside a label.
func Hang(width int, label Line, paragraphs ...Line) []Line {
	if len(paragraphs) == 0 {
		return []Line{label.trimmed()}
	}
	var lines []Line
	indent := label.Width()
	for _, paragraph := range paragraphs {
		for _, line := range paragraph.Wrap(max(width-indent, narrowest)) {
			lines = append(lines, Join(label, line).trimmed())
			label = Spaces(indent)
		}
	}
	return lines
}

// Indent wraps paragraphs behind a margin.
func Indent(width, margin int, paragraphs ...Line) []Line {
	if len(paragraphs) == 0 {
		return nil
	}
	return Hang(width, Spaces(margin), paragraphs...)
}

// Table aligns rows behind a margin. The last column wraps, or goes on lines of its own where
// the others leave it too little room. All rows have the same number of cells.
func Table(width, margin int, rows [][]Line) []Line {
	if len(rows) == 0 {
		return nil
	}
	last := len(rows[0]) - 1
	widths := make([]int, last+1)
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], cell.Width())
		}
	}
	var lines []Line
	for _, row := range rows {
		label := Spaces(margin)
		for i, cell := range row[:last] {
			if widths[i] > 0 {
				label = Join(label, cell.Pad(widths[i]+2))
			}
		}
		if width-label.Width() >= min(widths[last], narrowest) {
			lines = append(lines, Hang(width, label, row[last])...)
			continue
		}
		lines = append(lines, Indent(width, margin, Separate(Spaces(2), row[:last]...))...)
		if !row[last].Empty() {
			lines = append(lines, Indent(width, margin+2, row[last])...)
		}
	}
	return lines
}
