package spec

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A scanner reads tokens on demand, since what a name may hold depends on where it stands.
// After the first error it is at the end of the text.
type scanner struct {
	text string
	// at is the start of the next token, and end the end of the last.
	at, end int
	err     *Error
}

func (s *scanner) fail(offset int, format string, args ...any) {
	if s.err == nil {
		s.err = errorAt(s.text, offset, format, args...)
	}
	s.at = len(s.text)
}

func (s *scanner) expected(what string) {
	found := "the end"
	if token := s.peek(); token != "" {
		found = strconv.Quote(token[:min(len(token), 40)])
	}
	s.fail(s.at, "expected %s, found %s", what, found)
}

func (s *scanner) advance(bytes int) {
	s.end = s.at + bytes
	s.at = len(s.text) - len(strings.TrimLeftFunc(s.text[s.end:], unicode.IsSpace))
}

func startsWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// nameLength measures a bare name, within which punctuation must lead on to more of it.
func nameLength(text string) int {
	for i, r := range text {
		inner := i > 0 && strings.ContainsRune("-./:", r) && startsWord(strings.TrimLeft(text[i+1:min(i+8, len(text))], "-/"))
		if !inner && r != '@' && !startsWord(text[i:]) {
			return i
		}
	}
	return len(text)
}

// peek returns the next token, which is empty at the end.
func (s *scanner) peek() string {
	rest := s.text[s.at:]
	if n := nameLength(rest); n > 0 {
		return rest[:n]
	}
	switch two := rest[:min(2, len(rest))]; two {
	case "->", "=>", "<=", ">=", "!=", "&&", "||":
		return two
	}
	_, size := utf8.DecodeRuneInString(rest)
	return rest[:size]
}

func (s *scanner) accept(token string) bool {
	if !strings.HasPrefix(s.text[s.at:], token) || s.peek() != token {
		return false
	}
	s.advance(len(token))
	return true
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.expected(strconv.Quote(token))
	}
}

// name reads a bare or a quoted name.
func (s *scanner) name(what string) string {
	rest := s.text[s.at:]
	if n := nameLength(rest); n > 0 {
		s.advance(n)
		return rest[:n]
	}
	if !strings.HasPrefix(rest, `"`) {
		s.expected(what)
		return ""
	}
	name, _, closed := strings.Cut(rest[1:], `"`)
	if !closed || name == "" {
		s.fail(s.at, "expected a name and a closing quote")
		return ""
	}
	s.advance(len(name) + 2)
	return name
}

// number reads digits, unless they begin a name.
func (s *scanner) number() (n int64, ok bool) {
	rest := s.text[s.at:]
	after := strings.TrimLeft(rest, "0123456789")
	if len(after) == len(rest) || startsWord(after) {
		return 0, false
	}
	n, err := strconv.ParseInt(rest[:len(rest)-len(after)], 10, 64)
	if err != nil || n > MaxNumber {
		s.fail(s.at, "the number is above the limit of %d", int64(MaxNumber))
		return 0, true
	}
	s.advance(len(rest) - len(after))
	return n, true
}

// closing returns the offset of the round bracket that closes so many open ones, or the end.
func (s *scanner) closing(open int) int {
	quoted := false
	for i := s.at; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(':
			open++
		case c == ')':
			if open--; open == 0 {
				return i
			}
		}
	}
	return len(s.text)
}

// afterBrackets returns the token that follows the bracketed text which comes next.
func (s *scanner) afterBrackets() string {
	ahead := *s
	ahead.advance(min(s.closing(0)+1, len(s.text)) - s.at)
	return ahead.peek()
}
