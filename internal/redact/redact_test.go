package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lipari-deploy/lipari/internal/testseed"
)

func TestMain(m *testing.M) { testseed.Main(m) }

func TestSecretsAreHiddenWhole(t *testing.T) {
	for _, test := range []struct {
		secrets    []string
		text, want string
	}{
		{[]string{""}, "plain", "plain"},
		{[]string{"pass", "password1"}, "a password1 b pass", "a # b #"},
		{[]string{"abcd", "cdef"}, "<abcdef>", "<#>"},
		{[]string{"aba"}, "<ababa>", "<#>"},
		{[]string{`it's\ é`}, `'it\'s\\ é' 'it'\''s\ é' it%27s%5C+%C3%A9`, `'#' '#' #`},
		{[]string{"{\n  first-line\r\nsecond-line\n}"}, "{ second-line }", "{ # }"},
		{[]string{"pin\n"}, "pin", "#"},
	} {
		if got := New(test.secrets).String(test.text); got != strings.ReplaceAll(test.want, "#", Mask) {
			t.Errorf("hiding %q in %q gave %q", test.secrets, test.text, got)
		}
	}
}

func TestACutShowsNoPartOfASecret(t *testing.T) {
	if got := New([]string{"hunter2"}).Prefix("is hunter2 ok", 6); got != "is "+Mask {
		t.Errorf("got %q", got)
	}
}

func TestNoSecretSurvivesAndOtherTextDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOf(rapid.StringMatching(`[ab'é]{1,4}`)).Draw(t, "secrets")
		text := rapid.StringMatching(`[ab'é#]{0,40}`).Draw(t, "text")
		shown := New(secrets).String(text)
		for _, secret := range secrets {
			if strings.Contains(shown, secret) {
				t.Fatalf("%q is left in %q", secret, shown)
			}
		}
		if strings.Count(shown, "#") != strings.Count(text, "#") {
			t.Fatalf("%q lost other text", shown)
		}
	})
}
