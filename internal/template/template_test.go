package template_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/template"
)

const awkward = `a'b"c $d\e;é 5%`

func sampleScope() *template.Scope {
	return &template.Scope{
		Self: template.Self{Name: "web-1", First: true},
		Var: template.Values{
			"text": awkward, "word": "a-b.c", "empty": "", "lines": "a\nb", "brace": `a"}b`, "nul": "a\x00b",
			"count": int64(3), "ratio": 0.5, "on": true, "list": []string{"x", "y z"},
		},
		Peers: []template.Peer{{Address: "10.0.0.1"}, {Address: "10.0.0.2"}},
		Use:   map[string]template.Values{"database": {"port": "3306"}, "files": {}},
	}
}

func render(text string, f template.Format, scope *template.Scope) (string, error) {
	parsed, err := template.Parse("sample", text, f)
	if err != nil {
		return "", err
	}
	return parsed.Render(scope)
}

func TestValuesBecomeLiteralsOfTheTargetLanguage(t *testing.T) {
	for _, c := range []struct {
		format     template.Format
		text, want string
	}{
		{template.Data, `{{ .Var.text }}`, awkward},
		{template.Data, `{{ .Var.list }}`, "x\ny z"},
		{template.Plain, `{{ .Var.word }} {{ .Var.count }} {{ .Var.ratio }} {{ .Var.on }}`, `a-b.c 3 0.5 true`},
		{template.Plain, `{{ addresses .Peers | join "," }}`, `10.0.0.1,10.0.0.2`},
		{template.Shell, `echo {{ .Var.word }} {{ .Var.empty }} $# {{ .Var.text }}`, `echo a-b.c '' $# 'a'\''b"c $d\e;é 5%'`},
		{template.Shell, `echo "{{ word .Var.word }}" \" {{ .Var.count }}`, `echo "a-b.c" \" 3`},
		{template.SQL, `{{ .Var.text }}, {{ .Var.count }}, {{ .Var.lines }}`, `'a''b"c $d\\e;é 5%', 3, 'a\nb'`},
		{template.SQL, "-- it's\nUSE {{ identifier \"a`b\" }}", "-- it's\nUSE `a``b`"},
		{template.PHP, `f('it\'s', {{ .Var.text }}, {{ not .Var.on }})`, `f('it\'s', 'a\'b"c $d\\e;é 5%', false)`},
		{template.PHP, `{{ printf "%s:%s" .Var.word .Use.database.port }}`, `'a-b.c:3306'`},
		{template.PHP, `{{ $port := .Use.database.port }}{{ word $port }}`, `3306`},
		{template.PHP, `{{ range .Var.list }}{{ . }},{{ end }}`, `'x','y z',`},
		{template.URL, `/?q={{ .Var.text }}`, `/?q=a%27b%22c%20%24d%5Ce%3B%C3%A9%205%25`},
		{template.INI, `a = {{ .Var.text }}`, `a = "a'b\"c $d\\e;é 5%"`},
		{template.Systemd, `Environment={{ .Var.text }}`, `Environment="a'b\"c $d\\e;é 5%%"`},
		{template.Systemd, "ExecStart=/x \\\n {{ .Var.text }}", "ExecStart=/x \\\n " + `"a'b\"c $$d\\e;é 5%%"`},
		{template.Systemd, "ExecStart=/x\n{{- if .Var.on }}\nA=b{{ end }}\nB={{ `$` }}", "ExecStart=/x\nA=b\nB=\"$\""},
		{template.VCL, `{{ .Var.word }} {{ .Var.text }}`, `"a-b.c" {"` + awkward + `"}`},
	} {
		if got, err := render(c.text, c.format, sampleScope()); err != nil || got != c.want {
			t.Errorf("%s %s: got %q, %v; want %q", c.format, c.text, got, err, c.want)
		}
	}
}

func TestTemplatesThatCouldMisquoteAreRefusedAtTheirLine(t *testing.T) {
	for _, c := range []struct {
		format     template.Format
		text, want string
	}{
		{template.Shell, `echo "{{ .Var.text }}"`, "inside quotes"},
		{template.Shell, `echo 'a {{ .Var.text }}'`, "inside quotes"},
		{template.Shell, `echo "a\" {{ .Var.text }}"`, "inside quotes"},
		{template.Shell, `echo "{{ word .Var.word | printf "%s;" }}"`, "inside quotes"},
		{template.Shell, `echo ${{ .Var.text }}`, "dollar sign"},
		{template.Shell, `echo \{{ .Var.text }}`, "backslash"},
		{template.Shell, `# {{ .Var.lines }}`, "inside a comment"},
		{template.Shell, `cat <<END {{ .Var.text }}`, "here-document"},
		{template.SQL, `SELECT 'it''s {{ .Var.text }}'`, "inside quotes"},
		{template.SQL, "USE `{{ .Var.text }}`", "inside quotes"},
		{template.PHP, `/* {{ .Var.text }} */`, "inside a comment"},
		{template.PHP, `?> {{ .Var.text }}`, "outside <?php"},
		{template.INI, `a = "{{ .Var.text }}"`, "inside quotes"},
		{template.Systemd, `Environment="A={{ .Var.text }}"`, "inside quotes"},
		{template.Systemd, `{{ if .Var.on }}ExecStart=/x{{ end }} {{ .Var.text }}`, "only under some conditions"},
		{template.VCL, `set a = {"x" {{ .Var.text }}"};`, "inside quotes"},
		{template.PHP, `{{ if .Var.on }}'{{ end }}{{ .Var.text }}`, "open and close"},
		{template.PHP, `{{ range .Peers }}'{{ else }}'{{ end }}`, "open and close"},
		{template.PHP, `{{ range .Peers }}'{{ if .Self }}{{ break }}{{ end }}'{{ end }}`, "open and close"},
		{template.Plain, `{{ template "other" }}`, "cannot call another"},
		{template.Plain, `{{ _escape "data" "" .Var.text }}`, "not defined"},
		{template.Plain, `{{ .Var.text `, "unclosed action"},
	} {
		_, err := template.Parse("a: b", "\n"+c.text, c.format)
		var fault *template.Error
		if !errors.As(err, &fault) || fault.Line != 2 || !strings.Contains(fault.Message, c.want) {
			t.Errorf("%s %s: got %v; want %q at line 2", c.format, c.text, err, c.want)
		}
	}
}

func TestRenderErrorsNameTheCauseAndNeverTheValue(t *testing.T) {
	for _, c := range []struct {
		format     template.Format
		text, want string
	}{
		{template.Plain, `{{ .Var.text }}`, "line 1: .Var.text: the value must be one word"},
		{template.PHP, `{{ word .Var.text }}`, "must be one word"},
		{template.Data, `{{ .Var.missing }}`, `no entry for key "missing"`},
		{template.Data, `{{ index .Var "missing" }}`, "no such value"},
		{template.Data, `{{ .Self.Absent }}`, "can't evaluate field Absent"},
		{template.Data, `{{ .Var }}`, "not a single value"},
		{template.Data, `{{ range .Var.text }}{{ end }}`, "not of a kind"},
		{template.Data, `{{ eq .Var .Var }}`, "not of a kind"},
		{template.Data, `{{ join "," .Var.text }}`, "wrong type"},
		{template.Data, `{{ addresses .Var.text }}`, "addresses takes"},
		{template.Shell, `{{ .Var.nul }}`, "NUL"},
		{template.Shell, `{{ identifier .Var.text }}`, "SQL templates only"},
		{template.INI, `{{ .Var.lines }}`, "line break"},
		{template.VCL, `{{ .Var.brace }}`, "would end a VCL string"},
	} {
		_, err := render(c.text, c.format, sampleScope())
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "$d") {
			t.Errorf("%s %s: got %v; want %q", c.format, c.text, err, c.want)
		}
	}
}

func TestConditionsRenderAsTrueOrNothing(t *testing.T) {
	for pipeline, want := range map[string]string{
		".Self.First": "true", "not .Self.First": "", ".Use.database": "true", ".Use.files": "", `eq .Var.word "a-b.c"`: "true",
	} {
		condition, err := template.Condition("if", pipeline)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := condition.Render(sampleScope()); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", pipeline, got, err, want)
		}
	}
	if _, err := template.Condition("if", "{{ .Self.First }}"); err == nil {
		t.Error("a condition in braces was accepted")
	}
}

func TestFixedTextsAreConstant(t *testing.T) {
	commented, err := template.Parse("sample", "a{{/* note */}}b", template.Plain)
	if err != nil {
		t.Fatal(err)
	}
	for want, fixed := range map[string]*template.Template{"": nil, "ab": commented, "{{ .Var.text }}": template.Literal("{{ .Var.text }}")} {
		constant, ok := fixed.Constant()
		rendered, err := fixed.Render(sampleScope())
		if !ok || err != nil || constant != want || rendered != want {
			t.Errorf("got %q, %v and %q, %v; want %q", constant, ok, rendered, err, want)
		}
	}
}

func TestFieldsAreReportedFromTheRoot(t *testing.T) {
	parsed, err := template.Parse("sample", `{{ .Var.a }}{{ .Var.a }}{{ with .Use.db }}{{ .host }}{{ else }}{{ .Site.URL }}{{ end }}
		{{ range .Peers }}{{ .Address }}{{ $.Out.b }}{{ end }}{{ if not (index .Var "c-d") }}{{ end }}`, template.Data)
	if err != nil {
		t.Fatal(err)
	}
	want := [][]string{{"Var", "a"}, {"Use", "db"}, {"Use", "db", "host"}, {"Site", "URL"}, {"Peers"}, {"Out", "b"}, {"Var", "c-d"}}
	if diff := cmp.Diff(want, parsed.Fields()); diff != "" {
		t.Error(diff)
	}
}
