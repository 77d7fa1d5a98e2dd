package yamlfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/units"
)

// Text returns a scalar as it was typed, so 007 keeps its zeros, or "" if there is no value.
func (n Node) Text() string {
	switch n.Kind() {
	case Scalar:
		return n.raw.Value
	case List, Map:
		n.Fail(n.Label+" must be a single value", "if the brackets or the colon are part of it, "+quoteIt)
	}
	return ""
}

// TextLine returns the line of the file on which a line of Text is, counting both from 1.
func (n Node) TextLine(line int) int {
	if n.Kind() == Scalar && n.raw.Style&yaml.LiteralStyle != 0 {
		return n.raw.Line + line
	}
	return n.At.Line
}

// Verbatim is Text for a value of which every character counts, such as a password. It refuses an
// unquoted value if YAML may have taken a part of it for something else.
func (n Node) Verbatim() (text string, ok bool) {
	if n.Kind() == List || n.Kind() == Map || n.hasForeignTag() {
		return n.Text(), false
	}
	if message := n.misreading(); message != "" {
		n.Fail(message, "if that is part of the value, "+quoteIt)
		return "", false
	}
	if !n.Given() {
		n.Fail("a value is missing here", `give one; if it is empty, ~ or null, or holds a comma or "#", `+quoteIt)
	}
	return n.Text(), n.Given()
}

func (n Node) misreading() string {
	if n.raw == nil {
		return ""
	}
	if n.raw.Anchor != "" && !n.file.aliased[n.raw] {
		return `a value that starts with "&" is read as an anchor`
	}
	if n.raw.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && n.raw.Value == "" {
		return `a value that starts with "|" or ">" is read as a block of lines, and this one has none`
	}
	if n.raw.Style&^yaml.TaggedStyle != 0 {
		return ""
	}
	source := n.file.rest(n.raw.Line, n.raw.Column)
	if len(source) > 0 && source[0] == '!' && (n.raw.Style == 0 || n.raw.Value == "") {
		return `a value that starts with "!" is read as a tag`
	}
	if inCurlyQuotes(n.raw.Value) {
		return "this value is in curly quotes, which YAML does not take for quotes"
	}
	if isCutShort(source, n.raw.Value) {
		return `" #" starts a comment, which cuts this value short`
	}
	return ""
}

// isCutShort is true of "a #b", which is more likely a value than a value and a comment, as
// "a # b" and "a  #b" are. The source starts at the value, or at its anchor or tag.
func isCutShort(source []rune, value string) bool {
	for len(source) > 0 && strings.ContainsRune("&!", source[0]) {
		source = source[max(slices.Index(source, ' '), 1):]
		for len(source) > 1 && source[0] == ' ' && source[1] != '#' {
			source = source[1:]
		}
	}
	after := source[min(utf8.RuneCountInString(value), len(source)):]
	return len(after) >= 2 && after[0] == ' ' && after[1] == '#' && (len(after) == 2 || after[2] != ' ')
}

func inCurlyQuotes(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	return isCurlyQuote(first) && isCurlyQuote(last)
}

// checkSpelling refuses a name that came through a word processor or a web page.
func (n Node) checkSpelling() bool {
	switch {
	case strings.ContainsFunc(n.raw.Value, isOddSpace):
		n.At = n.file.oddSpaceIn(n.raw)
		n.Fail(oddSpace, retypeSpace)
	case strings.ContainsFunc(n.raw.Value, isCurlyQuote):
		n.Fail("this is in curly quotes, which YAML does not take for quotes", "remove them, or type straight ones")
	case strings.ContainsAny(n.raw.Value, "\u2010\u2011\u2013\u2014\u2212"):
		n.Fail("this holds a typographic dash", `type "-" instead`)
	default:
		return true
	}
	return false
}

// Token returns a scalar that is not prose, such as a number or an address, without the spaces
// around it. It returns "" only if there is no value or it has recorded a problem.
func (n Node) Token() string {
	text := strings.TrimSpace(n.Text())
	if n.Kind() != Scalar || !n.checkSpelling() {
		return ""
	}
	if text == "" {
		n.Fail(n.Label+" is empty", "give it a value or remove it")
	}
	return text
}

// Name is Token in lower case.
func (n Node) Name() string { return strings.ToLower(n.Token()) }

// OneOf returns the Name, or "" if that is not one of the choices.
func (n Node) OneOf(choices ...string) string {
	name := n.Name()
	if name != "" && !slices.Contains(choices, name) {
		n.Fail(fmt.Sprintf("%s cannot be %s", n.Label, diag.Quote(name)), diag.Suggest(name, choices))
		return ""
	}
	return name
}

// Int returns a whole number within bounds, quoted or not, or 0 if there is none.
func (n Node) Int(least, most int) int {
	text := n.Token()
	if text == "" {
		return 0
	}
	number, err := units.ParseInt(text)
	if err != nil || number < int64(least) || number > int64(most) {
		n.Fail(n.Label+" "+describeMiss(text, least, most), fmt.Sprintf("write a whole number from %d to %d", least, most))
		return 0
	}
	return int(number)
}

func describeMiss(text string, least, most int) string {
	number, err := units.ParseNumber(text)
	switch {
	case err != nil:
		return "is not a number"
	case number < 0 && least >= 0:
		return "cannot be negative"
	case number > float64(most):
		return fmt.Sprintf("is past the limit of %d", most)
	case number == 0 && least > 0:
		return "cannot be zero"
	case number < float64(least) && number == float64(int64(number)):
		return "is too small"
	}
	return "is not a whole number"
}

// Number returns a finite number, and whether there is one.
func (n Node) Number() (float64, bool) {
	return convert(n, n.Token(), units.ParseNumber)
}

// Size returns a size in bytes, and whether there is one.
func (n Node) Size() (int64, bool) {
	return convert(n, n.Text(), units.ParseSize)
}

// Bool reads true, yes or on, and their opposites. No value is false.
func (n Node) Bool() bool {
	value, _ := convert(n, n.Token(), units.ParseBool)
	return value
}

func convert[T any](n Node, text string, parse func(string) (T, error)) (T, bool) {
	value, err := parse(text)
	if err != nil && n.Given() {
		n.Fail(n.Label+" "+err.Error(), "")
	}
	return value, err == nil
}

// Lines returns the Verbatim items of a list, one on each line.
func (n Node) Lines() (text string, ok bool) {
	var lines []string
	ok = true
	for _, item := range n.Items() {
		line, sound := item.Verbatim()
		if sound && (line == "" || strings.ContainsAny(line, "\r\n")) {
			item.Fail("an item of a list must be one line, and not empty", "split it into items, or remove it")
			sound = false
		}
		lines, ok = append(lines, line), ok && sound
	}
	return strings.Join(lines, "\n"), ok
}
