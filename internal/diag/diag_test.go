package diag

import (
	"strings"
	"testing"
)

func TestSuggestNamesNearMissesOrListsChoices(t *testing.T) {
	known := []string{"wordpress", "galera", "nfs-server", "nfs-client", "use", "set"}
	all := "choose from galera, nfs-client, nfs-server, set, use, wordpress"
	for got, want := range map[string]string{
		"wordpres": `did you mean "wordpress"?`, "Galrea": `did you mean "galera"?`, "sue": `did you mean "use"?`,
		"word": `did you mean "wordpress"?`, "nfs": all, "redis": all, "": all,
	} {
		if suggestion := Suggest(got, known); suggestion != want {
			t.Errorf("Suggest(%q) = %q, want %q", got, suggestion, want)
		}
	}
	if got := Suggest("x", nil); got != "" {
		t.Errorf("with nothing known, got %q", got)
	}
	if got := Suggest("other", strings.Split("abcdefghijklmnop", "")); !strings.HasSuffix(got, "k, l and 4 more") {
		t.Errorf("a long list is not cut short: %q", got)
	}
}

func TestProblemsComeInOrderAndOnce(t *testing.T) {
	var list List
	if list.Err() != nil {
		t.Error("an empty list is an error")
	}
	list.Add(Position{"f", 10, 1}, "late", "")
	list.Add(Position{"f", 2, 3}, "early", "mend it")
	list.Add(Position{"f", 10, 1}, "late", "")
	if got, want := list.Err().Error(), "f:2:3: early; mend it\nf:10:1: late"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
