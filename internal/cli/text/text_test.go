package text_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/lipari-deploy/lipari/internal/cli/text"
)

func TestControlCharactersAreSpeltOut(t *testing.T) {
	for given, want := range map[string]string{
		"Café Ünïcode 日本":      "Café Ünïcode 日本",
		"\x1b[31mred\x1b[0m":   "red",
		"\x1b]0;title\a":       `\x1b]0;title\a`,
		"\x1b\x1b[0m[2J":       `\x1b[2J`,
		"one\rtwo\nthree\tend": `one\rtwo\nthree end`,
		"\u009b2J \u202egpj":   `\u009b2J \u202egpj`,
		"\x9b2J":               "\ufffd2J",
	} {
		if got := text.Render(text.Plain(given)); got != want {
			t.Errorf("%q: got %q, want %q", given, got, want)
		}
	}
}

func FuzzNothingCanControlTheTerminal(f *testing.F) {
	f.Add("\x1b[2J\xc2\x1b[0m\x9b")
	f.Fuzz(func(t *testing.T, s string) {
		if got := text.Clean(s); !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) {
			t.Errorf("%q became %q", s, got)
		}
	})
}

func TestFitNeverOverflows(t *testing.T) {
	line := text.Join(text.Strong("m1 "), text.Plain("日本語のタイトル"), text.Faint(" é"))
	for width := range line.Width() {
		if got := line.Fit(width); got.Width() > width || width > 0 && !strings.HasSuffix(got.String(), "…") {
			t.Errorf("in %d cells: got %q", width, got)
		}
	}
}

func plain(lines []text.Line) string {
	var all []string
	for _, line := range lines {
		all = append(all, line.String())
	}
	return strings.Join(all, "|")
}

func TestWrappingKeepsFlagsAndNamesWhole(t *testing.T) {
	got := plain(text.Join(text.Plain("add "), text.Accent("--allow-data-loss"), text.Plain(", or keep nfs-server-1")).Wrap(16))
	if want := "add|--allow-data-loss,|or keep|nfs-server-1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTablesAlignOrStackToFit(t *testing.T) {
	rows := [][]text.Line{
		{text.Plain("日本"), text.Plain("first of the two rows here")},
		{text.Plain("longer name"), text.Plain("second")},
	}
	for width, want := range map[int]string{
		80: "日本         first of the two rows here|longer name  second",
		30: "日本         first of the two|             rows here|longer name  second",
		20: "日本|  first of the two|  rows here|longer name|  second",
	} {
		if got := plain(text.Table(width, 0, rows)); got != want {
			t.Errorf("in %d cells: got %q, want %q", width, got, want)
		}
	}
}
