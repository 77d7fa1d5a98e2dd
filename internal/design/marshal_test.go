package design

import (
	"errors"
	"flag"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/lipari-deploy/lipari/internal/diag"
)

var (
	anyName = rapid.OneOf(rapid.StringMatching(`[a-z][a-z0-9-]{0,8}`), rapid.SampledFrom([]string{"no", "null", "set", "x-a"}))
	anyText = rapid.Custom(func(t *rapid.T) string {
		nasty := rapid.SampledFrom([]string{
			"007", "no", "~", "null", "1e3", " ", "\t", "\n", "\r", " #", ": ", "- ", "'", `"`, `\`, "!", "&", "*", "{", "]", ",",
			"|", "<<", "---", "é", "“", "”", "\u00a0", "\u0085", "\u2028", "\ufeff", "\x00", "\x7f", "a",
		})
		return strings.Join(rapid.SliceOfN(rapid.OneOf(nasty, nasty, rapid.String()), 0, 4).Draw(t, "parts"), "")
	})
	anyLine = anyText.Filter(func(s string) bool { return strings.TrimSpace(s) != "" && !strings.ContainsAny(s, "\r\n") })
)

func drawNames(t *rapid.T, least int) []string {
	return rapid.SliceOfNDistinct(anyName, least, 4, rapid.ID).Draw(t, "names")
}

func drawService(t *rapid.T, name string) Service {
	s := Service{
		Name:      name,
		Component: rapid.OneOf(rapid.Just(name), anyName).Draw(t, "component"),
		Replicas:  rapid.IntRange(0, MaxReplicas).Draw(t, "replicas"),
		State:     rapid.OneOf(rapid.Just(""), anyName).Draw(t, "state"),
	}
	for _, name := range drawNames(t, 0) {
		s.Use = append(s.Use, Use{Requirement: name, Provider: anyName.Draw(t, "provider")})
		s.Set = append(s.Set, rapid.SampledFrom([]Setting{
			{Name: name, Value: anyText.Draw(t, "value")},
			{Name: name + ".x", Value: anyText.Draw(t, "value")},
			{Name: name, File: anyLine.Draw(t, "file")},
			{Name: name, Env: "NULL"},
			{Name: name, List: true, Value: strings.Join(rapid.SliceOfN(anyLine, 0, 3).Draw(t, "items"), "\n")},
		}).Draw(t, "setting"))
	}
	return s
}

func drawGroups(t *rapid.T) []Group {
	var groups []Group
	for range rapid.IntRange(0, 2).Draw(t, "groups") {
		var group Group
		for _, name := range drawNames(t, 2) {
			group.Services = append(group.Services, Reference{Name: name})
		}
		groups = append(groups, group)
	}
	return groups
}

func checkRoundTrip(t rapid.TB, d *Design) {
	text := d.Marshal()
	again, err := Parse("a.yaml", text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	if diff := cmp.Diff(d, again, butForPositions); diff != "" {
		t.Fatalf("%s in\n%s", diff, text)
	}
}

func TestAWrittenDesignReadsBackTheSame(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		targets := []Target{{}, {Kind: "simulated"}, {Kind: "local", Mirror: "http://127.0.0.1:8080/debian"}}
		d := &Design{
			Name: anyName.Draw(t, "name"), Target: rapid.SampledFrom(targets).Draw(t, "target"),
			Apart: drawGroups(t), Together: drawGroups(t),
		}
		for _, name := range drawNames(t, 1) {
			d.Services = append(d.Services, drawService(t, name))
		}
		checkRoundTrip(t, d)
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(farmText))
	f.Add([]byte("x-a: &a {set: {a: [b, 'c'], d: {file: e}, f: \"\\n\"}}\nservices: [a, b: {<<: *a}]\nplacement: {together: [a, b]}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		d, err := Parse("a.yaml", data)
		if err == nil {
			checkRoundTrip(t, d)
		} else if _, ok := errors.AsType[diag.List](err); !ok {
			t.Fatalf("got a %T, want a list of problems", err)
		}
	})
}
