package intake

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// maxStatement is what a server takes at most.
const maxStatement = 1 << 30

// A statement has lost its delimiter and its comments, but for those that a server runs.
type statement struct {
	text []byte
	line int
}

// A splitter reads statements as the mysql client does.
type splitter struct {
	r         *bufio.Reader
	delimiter string
	line      int
	// comment is given each comment that runs to the end of its line.
	comment func(string)
}

// chatter matches what the dumping program said on the same stream as the dump.
var chatter = lazy.Regexp(`^(mysqldump: \[Warning\]|Warning: Using a password|\S*mysqldump: Deprecated program name|Warning: A partial dump from|Enter password:)`)

// next returns io.EOF after the last statement. The text is good until the next call.
func (s *splitter) next(text []byte) (statement, error) {
	st := statement{text: text[:0]}
	for {
		if len(st.text) == 0 {
			if st.line = s.line; s.skipBetween() {
				continue
			}
		}
		c, err := s.r.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && len(st.text) == 0:
			return st, io.EOF
		case err != nil:
		case c == s.delimiter[0] && starts(s.r, s.delimiter[1:]):
			_, _ = s.r.Discard(len(s.delimiter) - 1)
			if len(st.text) > 0 {
				return st, nil
			}
		case c == '\'' || c == '"' || c == '`':
			st.text, err = s.quoted(append(st.text, c), c)
		case c == '#' || c == '-' && s.dashesFollow():
			s.comment(s.restOfLine())
			st.text = spaced(st.text, '\n')
		case c == '/' && starts(s.r, "*") && (!starts(s.r, "*!") && !starts(s.r, "*M!") || starts(s.r, "*M!999999") || starts(s.r, "*!999999")):
			err, st.text = s.skipBlock(), spaced(st.text, ' ')
		case c <= ' ' && c != 0:
			if st.text = spaced(st.text, c); c == '\n' {
				s.line++
			}
		case len(st.text) == 0 && !isLetter(c) && c != '/':
			return st, fmt.Errorf("line %d is not SQL", s.line)
		default:
			st.text = append(st.text, c)
		}
		switch {
		case errors.Is(err, io.EOF):
			return st, fmt.Errorf("it ends in the middle of the statement on line %d, so it is cut short or not SQL", st.line)
		case len(st.text) > maxStatement:
			return st, fmt.Errorf("the statement on line %d is longer than the limit of 1 GiB", st.line)
		case err != nil:
			return st, damaged(err)
		}
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func spaced(text []byte, space byte) []byte {
	if len(text) == 0 {
		return text
	}
	return append(text, space)
}

// skipBetween takes a line that is meant for the client, or for nobody.
func (s *splitter) skipBetween() bool {
	head, _ := s.r.Peek(80)
	switch {
	case len(head) > 10 && strings.EqualFold(string(head[:9]), "delimiter") && (head[9] == ' ' || head[9] == '\t'):
		if words := strings.Fields(s.restOfLine()); len(words) > 1 {
			s.delimiter = words[1]
		}
	case bytes.HasPrefix(head, []byte("Enter password: ")):
		_, _ = s.r.Discard(len("Enter password: "))
	case len(head) > 0 && head[0] > ' ' && chatter().Match(head):
		s.restOfLine()
	default:
		return false
	}
	return true
}

func (s *splitter) dashesFollow() bool {
	head, _ := s.r.Peek(2)
	return len(head) > 0 && head[0] == '-' && (len(head) == 1 || head[1] <= ' ')
}

// restOfLine returns no more than the start of a long line.
func (s *splitter) restOfLine() string {
	piece, err := s.r.ReadSlice('\n')
	line := string(piece)
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = s.r.ReadSlice('\n')
	}
	s.line++
	return line
}

func (s *splitter) skipBlock() error {
	_, _ = s.r.Discard(1)
	for star := false; ; {
		c, err := s.r.ReadByte()
		if err != nil || star && c == '/' {
			return err
		}
		if star = c == '*'; c == '\n' {
			s.line++
		}
	}
}

// quoted appends up to the closing quote. A doubled quote reads as two texts side by side.
func (s *splitter) quoted(text []byte, quote byte) ([]byte, error) {
	for escaped := false; len(text) <= maxStatement; {
		c, err := s.r.ReadByte()
		if err != nil {
			return text, err
		}
		if text = append(text, c); c == '\n' {
			s.line++
		}
		if c == quote && !escaped {
			break
		}
		escaped = !escaped && c == '\\' && quote != '`'
	}
	return text, nil
}
