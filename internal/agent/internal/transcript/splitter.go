package transcript

import "bytes"

// A Splitter is a writer that cuts a program's output into clean lines. Blank lines are left out,
// and a carriage return ends a line, as in a progress meter.
type Splitter struct {
	transcript *Transcript
	onLine     func(string)
	line       []byte
}

// Split returns a splitter that calls onLine with lines that have not yet been added.
func (t *Transcript) Split(onLine func(string)) *Splitter {
	return &Splitter{transcript: t, onLine: onLine}
}

func (s *Splitter) Write(output []byte) (int, error) {
	for rest := output; ; {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			s.keep(rest)
			return len(output), nil
		}
		s.keep(rest[:end])
		s.Flush()
		rest = rest[end+1:]
	}
}

// keep holds enough of a long line to recognise a secret that lies across the cut.
func (s *Splitter) keep(text []byte) {
	room := longestLine + s.transcript.redactor.Reach() + 1 - len(s.line)
	s.line = append(s.line, text[:min(len(text), room)]...)
}

// Flush ends the current line.
func (s *Splitter) Flush() {
	if len(bytes.TrimSpace(s.line)) > 0 {
		s.onLine(s.transcript.Clean(string(s.line)))
	}
	s.line = s.line[:0]
}
