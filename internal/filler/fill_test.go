package filler

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
)

var components = fstest.MapFS{
	"shop/component.yaml": {Data: []byte(`
name: shop
summary: A shop
variables:
  title: {default: Shop}
  workers: {type: int, min: 1, default: 4}
  key: {type: secret, generate: true}
  owner: {type: email, ask: Whose is it?}
requires:
  store: {port: sql, send: {name: "{{ .Self.Service }}", note: "key {{ .Var.key }}", contact: "{{ .Var.owner }}"}}
states: [{name: active, needs: [store]}]
`)},
	"base/component.yaml": {Data: []byte(`
name: base
summary: A database
provides:
  sql:
    accepts: {name: {type: name}, note: {}, contact: {}}
    returns: {host: "{{ .Self.Address }}"}
states: [{name: active, serves: [sql]}]
`)},
}

func fill(t *testing.T, file, set string, sources Sources) (*Values, []design.Question, error) {
	t.Helper()
	catalog, err := knowledgebase.LoadFS(components)
	if err != nil {
		t.Fatal(err)
	}
	d, err := design.Parse(file, []byte("services: {shop: {set: {"+set+"}}}"))
	if err != nil {
		t.Fatal(err)
	}
	resolved, err := topology.Resolve(catalog, d)
	if err != nil {
		t.Fatal(err)
	}
	return Fill(resolved, sources)
}

func text(values *Values, name string) string {
	value, _ := values.Get(name)
	return value.Text.Reveal()
}

func TestEachValueSaysWhereItComesFromAndOnlyTheRestIsAsked(t *testing.T) {
	values, questions, err := fill(t, "s.yaml", `workers: "8"`, Sources{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, v := range values.All() {
		got = append(got, fmt.Sprintf("%s %s %t", v.Name, v.Origin, v.Secret))
	}
	want := []string{
		"shop.title default false", "shop.workers design false", "shop.key generator true", "shop.owner missing false",
		"shop.store.name suggestion false", "shop.store.note suggestion true", "shop.store.contact missing false",
		"shop.store.host run time false",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if len(questions) != 1 || questions[0].ID != "shop.owner" {
		t.Errorf("asked %+v", questions)
	}
}

func TestGeneratedAndAnsweredValuesLast(t *testing.T) {
	first, _, err := fill(t, "s.yaml", "title: Old", Sources{Answers: map[string]string{"shop.owner": "a@example.org"}})
	if err != nil {
		t.Fatal(err)
	}
	second, questions, err := fill(t, "s.yaml", "store.name: other", Sources{Previous: first})
	if err != nil || len(questions) > 0 {
		t.Fatal(err, questions)
	}
	for name, want := range map[string]string{
		"shop.key": text(first, "shop.key"), "shop.store.contact": "a@example.org", "shop.title": "Shop", "shop.store.name": "other",
	} {
		if got := text(second, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestAFileIsReadBesideTheDesignAsEditorsSaveIt(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "key.txt"), []byte("\ufeff pa ss \r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	values, _, err := fill(t, filepath.Join(folder, "s.yaml"), "key: {file: key.txt}", Sources{Local: true})
	if err != nil || text(values, "shop.key") != " pa ss " {
		t.Errorf("got %q, %v", text(values, "shop.key"), err)
	}
}

func TestABadValueIsNamedAtItsPlace(t *testing.T) {
	for set, want := range map[string]string{
		"workers: many":            "s.yaml:1:34: shop.workers must be",
		"workers: 0":               "shop.workers must be",
		"titel: x":                 `did you mean "title"?`,
		"store.nmae: x":            `did you mean "store.name"?`,
		"key: [abc]":               "one value, not a list",
		"key: {env: NO_SUCH_NAME}": "$NO_SUCH_NAME: it is not set",
		"key: {file: none.txt}":    "cannot read shop.key from none.txt",
	} {
		if _, _, err := fill(t, "s.yaml", set, Sources{Local: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", set, err, want)
		}
	}
}
