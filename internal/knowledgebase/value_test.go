package knowledgebase

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestValuesHaveOneSpelling(t *testing.T) {
	for _, c := range []struct {
		kind             VariableType
		typed, canonical string
		seen             any
	}{
		{Text, " Café ", " Café ", " Café "},
		{Secret, ` 0'"$\;é`, ` 0'"$\;é`, ` 0'"$\;é`},
		{Lines, "a\r\nb\n", "a\nb\n", "a\nb\n"},
		{Name, " my_db ", "my_db", "my_db"},
		{Int, " 010 ", "10", int64(10)},
		{Float, "0,50", "0.5", 0.5},
		{Bool, "Yes", "true", true},
		{Bool, "off", "false", false},
		{Size, "2GiB", "2147483648", int64(2 << 30)},
		{Host, "Example.ORG.", "example.org", "example.org"},
		{Host, "::1", "::1", "::1"},
		{Email, "a@example.org ", "a@example.org", "a@example.org"},
		{Path, "/srv//a/", "/srv/a", "/srv/a"},
		{List, "a\r\n\n b c\n", "a\nb c", []string{"a", "b c"}},
		{List, "", "", []string{}},
	} {
		v := Variable{Type: c.kind}
		got, err := v.Parse(c.typed)
		if err != nil || got != c.canonical || !cmp.Equal(v.Typed(got), c.seen) {
			t.Errorf("%s %q: got %q, %#v, %v", c.kind, c.typed, got, v.Typed(got), err)
		}
	}
}

func TestABadValueIsRefusedAndNotQuoted(t *testing.T) {
	for _, c := range []struct {
		v           Variable
		typed, want string
	}{
		{Variable{Type: Secret}, "hunter2\nx", "one line"},
		{Variable{Type: Secret}, "hunter2\x00", "control character"},
		{Variable{Type: Secret}, "hunter2\xe9", "UTF-8"},
		{Variable{Type: Secret}, "", "not be empty"},
		{Variable{Type: Secret, Min: new(9.0)}, "hunter2é", "at least 9 characters"},
		{Variable{Type: Secret, Choices: []string{"hunter2"}}, "x", "allowed values"},
		{Variable{Type: Text, Pattern: "x|hunter"}, "hunter2", "pattern"},
		{Variable{Type: Name}, "hunter2;", "letters"},
		{Variable{Type: Int}, "hunter2", "whole number"},
		{Variable{Type: Int, Max: new(5.0)}, "6", "at most 5"},
		{Variable{Type: Bool}, "hunter2", "true or false"},
		{Variable{Type: Size, Min: new(float64(1 << 20))}, "512", "at least 1 MiB"},
		{Variable{Type: Host}, "hunter2:80", "host name"},
		{Variable{Type: Host}, "10.0.0.256", "host name"},
		{Variable{Type: Email}, "hunter2 <a@example.org>", "email"},
		{Variable{Type: Path}, "hunter2", `starts with "/"`},
		{Variable{Type: List, Choices: []string{"a", "b"}}, "a\nhunter2", "one of a, b"},
	} {
		got, err := c.v.Parse(c.typed)
		if err == nil || got != "" || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s %q: got %q, %v, want %q", c.v.Type, c.typed, got, err, c.want)
		}
	}
}
