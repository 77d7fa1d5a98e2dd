package template_test

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/testseed"
)

func TestMain(m *testing.M) { testseed.MainWith(m, 25) }

var (
	fragments = []string{
		"'", `"`, `\`, "`", "$", "$8", "${a}", "$(id)", "%", "%n", ";", "#", " ", "é", "😀", "a", "n", "0",
		"--", "/*", "*/", "?>", "&", "+", "=", "~", "*", "(", ")", "{", "}", "{{",
	}
	oneLine = textOf(fragments)
	anyText = textOf(slices.Concat(fragments, []string{"\n", "\r", "\t", "\x1a"}))
)

func textOf(fragments []string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 12), func(parts []string) string { return strings.Join(parts, "") })
}

// Each reader is given a file with many values, and must print every one of them unchanged.
func TestRealReadersGetValuesBackUnchanged(t *testing.T) {
	for _, c := range []struct {
		format        template.Format
		values        *rapid.Generator[string]
		head, each    string
		before, after string
		command       []string
	}{
		{template.Shell, anyText, "", `printf '%s\000' {{ . }}`, "", "\x00", []string{"sh", "FILE"}},
		{template.Shell, anyText, "", `a={{ . }}; printf '%s\000' "$a"`, "", "\x00", []string{"bash", "FILE"}},
		{template.PHP, anyText, "<?php\n", `echo {{ . }}, "\0";`, "", "\x00", []string{"php", "-n", "FILE"}},
		{template.INI, oneLine, "[group]\n", `key = {{ . }}`, "--key=", "\n", []string{"my_print_defaults", "--defaults-file=FILE", "group"}},
	} {
		t.Run(c.command[0], func(t *testing.T) {
			if _, err := exec.LookPath(c.command[0]); err != nil {
				t.Skipf("%s is not installed", c.command[0])
			}
			file := filepath.Join(t.TempDir(), "input")
			rapid.Check(t, func(t *rapid.T) {
				values := rapid.SliceOfN(c.values, 40, 40).Draw(t, "values")
				text, err := render(c.head+"{{ range .Var.all }}"+c.each+"\n{{ end }}", c.format, &template.Scope{Var: template.Values{"all": values}})
				if err != nil {
					t.Fatal(err)
				}
				want := c.before + strings.Join(values, c.after+c.before) + c.after
				if got := readWith(t, c.command, file, text); got != want {
					t.Fatalf("got %q\nwant %q\nfrom %s", got, want, text)
				}
			})
		})
	}
}

func readWith(t *rapid.T, command []string, file, text string) string {
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	reader := exec.Command(command[0])
	reader.Dir = filepath.Dir(file)
	for _, arg := range command[1:] {
		reader.Args = append(reader.Args, strings.ReplaceAll(arg, "FILE", file))
	}
	output, err := reader.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s\nfrom %s", err, output, text)
	}
	return string(output)
}

func TestValuesSurviveInEveryPartOfAURL(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := anyText.Draw(t, "value")
		text, err := render("http://u:{{ .Var.v }}@host/{{ .Var.v }}?q={{ .Var.v }}", template.URL, &template.Scope{Var: template.Values{"v": value}})
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := url.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if password, _ := parsed.User.Password(); password != value || parsed.Path != "/"+value || parsed.Query().Get("q") != value {
			t.Fatalf("%q does not hold %q", text, value)
		}
	})
}

func TestSpellingsHideASecretInEveryFormat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := "canary" + anyText.Draw(t, "secret")
		for _, format := range template.Formats() {
			for _, source := range []string{"{{ .Var.v }}", "ExecStart={{ .Var.v }}", "{{ identifier .Var.v }}"} {
				text, err := render(source, format, &template.Scope{Var: template.Values{"v": secret}})
				if err != nil {
					continue
				}
				if !slices.ContainsFunc(template.Spellings(secret), func(spelling string) bool { return strings.Contains(text, spelling) }) {
					t.Fatalf("%s writes %q, which no spelling of %q hides", format, text, secret)
				}
			}
		}
	})
}
