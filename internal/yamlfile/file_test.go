package yamlfile

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
)

var testLimits = Limits{Bytes: 1 << 16, Depth: 8, Values: 1000}

// flatten reads every value of a file, as "path=value" words.
func flatten(source string) (string, error) {
	f, err := Parse("f", []byte(source), testLimits)
	if err != nil {
		return "", err
	}
	var words []string
	var walk func(path string, n Node)
	walk = func(path string, n Node) {
		switch n.Kind() {
		case Map:
			for _, entry := range n.Entries() {
				walk(path+"/"+entry.Name, entry.Value)
			}
		case List:
			for i, item := range n.Items() {
				walk(fmt.Sprint(path, "/", i), item)
			}
		default:
			text, _ := n.Verbatim()
			words = append(words, path+"="+text)
		}
	}
	walk("", f.Root())
	return strings.Join(words, " "), f.Problems.Err()
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	const clean = "a: Café 😀\nb:\n  - x\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, source := range map[string]string{
		"BOM":              "\ufeff" + clean,
		"CRLF":             crlf,
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE":         inUTF16("\ufeff"+crlf, binary.LittleEndian),
		"UTF-16BE":         inUTF16("\ufeff"+crlf, binary.BigEndian),
		"UTF-16LE, no BOM": inUTF16(clean, binary.LittleEndian),
		"UTF-16BE, no BOM": inUTF16(clean, binary.BigEndian),
		"markers":          "# note\n%YAML 1.2\n---\n" + clean + "...\n",
		"empty documents":  "---\n---\n" + clean + "---\n",
		"stray tabs":       "a:\tCafé 😀\t\n\t\nb:\n  - x",
		"JSON":             `{"A": "Caf\u00e9 😀", "b": ["x"]}`,
		"merge":            "<<: [{a: other}, {b: [x]}]\na: Café 😀\n",
	} {
		got, err := flatten(source)
		if err != nil || got != "/a=Café 😀 /b/0=x" && got != "/b/0=x /a=Café 😀" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestScalarsStayAsTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"007": "007", "no": "no", "1e3": "1e3", "0x1F": "0x1F", "1_000": "1_000", "1.50": "1.50", "2024-01-01": "2024-01-01",
		"'~'": "~", "''": "", "a\tb": "a\tb", "a#b": "a#b", "a # note": "a", "a   #note": "a", `a\nb`: `a\nb`, "!!str 007": "007",
		"l’été\u00a0!": "l’été\u00a0!", "<<": "<<",
	} {
		if got, err := flatten("k: " + typed + "\n"); err != nil || got != "/k="+want {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
}

func TestErrorsNameThePlaceAndTheCauseButNoValue(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for _, c := range []struct{ source, at, cause string }{
		{"# nothing\n", "1:1", "empty"},
		{"a:\n\tb: hunter2\n", "2:1", "tab"},
		{"a:\n  b: c\n  \td: hunter2\n", "3:3", "tab"},
		{"a: b\nA: hunter2\n", "2:1", "repeated; merge it with the one on line 1"},
		{"a:\n\u00a0\u00a0b: hunter2\n", "2:1", "non-breaking"},
		{"a:\u00a0hunter2\nb: c\n", "1:3", "non-breaking"},
		{"“a”: hunter2\n", "1:1", "curly"},
		{"a: “hunter2”\n", "1:4", "curly"},
		{"a: b\nc: hunter2\xe9\n", "2:11", "Windows-1252"},
		{"a: hunter2\x1b\n", "1:11", "control character"},
		{"a: b\n---\nc: hunter2\n", "2:1", "second document"},
		{"a: hunter2 #1\n", "1:4", "comment"},
		{"a: !!str hunter2 #1\n", "1:4", "comment"},
		{"a: #hunter2\n", "1:3", "comment"},
		{"a: !hunter2\n", "1:4", "tag"},
		{"a: !!hunter2 x\n", "1:4", "tag"},
		{"a: !a!hunter2\n", "1:4", "tag"},
		{"a: ! hunter2\n", "1:4", "tag"},
		{"a: &hunter2\n", "1:4", "anchor"},
		{"a: &x hunter2\n", "1:4", "anchor"},
		{"a: *hunter2\n", "1:4", "alias"},
		{"a: >hunter2\n", "1:4", "block"},
		{"a: @hunter2\n", "1:4", "cannot start"},
		{"a: x: hunter2\n", "1:5", "colon"},
		{"a: \"x\\hunter2\"\n", "1:6", "backslash"},
		{"a: 'hunter2\nb: c\n", "1:4", "never closed"},
		{"a: [hunter2\nb: c\n", "1:4", "not closed"},
		{"a: {b:hunter2}\n", "1:5", "space after the colon"},
		{"a: ~\n", "1:4", "missing"},
		{"a: b\n<<<<<<< HEAD\nc: d\n", "2:1", "merge conflict"},
		{"a: &a [*a]\n", "1:8", "holds it"},
		{bomb, "4:14", "limit of 1000 values"},
		{strings.Repeat("[", 9) + strings.Repeat("]", 9), "1:9", "8 levels"},
		{strings.Repeat("[", 60000), "1:", "8 levels"},
	} {
		_, err := flatten(c.source)
		got := fmt.Sprint(err)
		if !strings.HasPrefix(got, "f:"+c.at) || !strings.Contains(got, c.cause) || strings.Contains(got, "hunter2") || strings.Contains(got, "\n") {
			t.Errorf("%.40q: got %q, want one problem at %s about %q", c.source, got, c.at, c.cause)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestReadingStopsAtTheLimit(t *testing.T) {
	if _, err := ReadAll("f", endless{}, 1024); !strings.Contains(fmt.Sprint(err), "limit of 1 KiB") {
		t.Errorf("got %v", err)
	}
}
