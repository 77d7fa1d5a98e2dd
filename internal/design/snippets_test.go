package design

import (
	"strings"
	"testing"
)

func TestSnippetsAreWrittenBackAsTheyWereGiven(t *testing.T) {
	const given = "services:\n  web:\n    set: {a: b}\n    snippets:\n      Site: |\n        # it's {{ text }}\n        \tindented\n      php: {file: own.ini}\n"
	d, err := Parse("a.yaml", []byte(given))
	if err != nil {
		t.Fatal(err)
	}
	written := d.Marshal()
	if d, err = Parse("a.yaml", written); err != nil || !strings.Contains(string(written), "    snippets:\n      site: ") {
		t.Fatalf("%v in\n%s", err, written)
	}
	if set := d.Services[0].Set; len(set) != 3 || set[1].Value != "# it's {{ text }}\n\tindented\n" || set[2].Name != "snippets.php" || set[2].File != "own.ini" {
		t.Errorf("got %+v", set)
	}
}

func TestASnippetNeedsOneKind(t *testing.T) {
	for snippets, want := range map[string]string{
		"some text":              "a.yaml:3:15: a snippet needs its kind",
		"[site]":                 "needs its kind and its text",
		"{file: own.conf}":       "a snippet needs its kind",
		"[{site: a}, {site: b}]": "given twice",
	} {
		if _, err := Parse("a.yaml", []byte("services:\n  web:\n    snippets: "+snippets+"\n")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v; want %q", snippets, err, want)
		}
	}
}
