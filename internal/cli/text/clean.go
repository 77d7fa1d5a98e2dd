package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

var colourSequence = lazy.Regexp("\x1b\\[[0-9;]*m")

// Clean makes a string safe to show on one line. Colours, which many programs print, are dropped.
// Any other control character, and those that reorder text, are spelt out so that they can be seen.
func Clean(s string) string {
	if !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var b strings.Builder
	for _, r := range colourSequence().ReplaceAllString(s, "") {
		switch {
		case r == '\t':
			b.WriteByte(' ')
		case unsafe(r) && r != utf8.RuneError:
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
