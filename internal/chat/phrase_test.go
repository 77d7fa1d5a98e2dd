package chat

import (
	"slices"
	"testing"
)

func TestCaseSpacesQuotesAndStopsMakeNoDifference(t *testing.T) {
	for _, typed := range []string{"status blog", "  Status\u00a0 BLOG. ", "status “blog”.", "‘status blog’", "status blog ."} {
		if got := wordsOf(typed); !slices.Equal(got, []string{"status", "blog"}) {
			t.Errorf("%q reads as %q", typed, got)
		}
	}
}

func TestAValueKeepsWhatIsInsideIt(t *testing.T) {
	for typed, want := range map[string]string{
		" My Blog. ": "My Blog", "“Acme Inc.”": "Acme Inc.", `"back".`: "back", "Ann’s “best”": "Ann’s “best”", `"`: `"`,
	} {
		if got, _ := valueOf(typed); got != want {
			t.Errorf("%q reads as %q; want %q", typed, got, want)
		}
	}
}
