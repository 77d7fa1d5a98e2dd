package knowledgebase_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

func TestAComponentTakesItsOwnCopyOfASharedFile(t *testing.T) {
	dir := t.TempDir()
	for path, text := range map[string]string{
		"catalog/shared/hello.sh":       "echo shared",
		"catalog/one/component.yaml":    "states: [{name: up, enter: {run: shared/hello.sh}}]",
		"catalog/two/component.yaml":    "states: [{name: up, enter: {run: shared/hello.sh}}]",
		"catalog/two/shared/hello.sh":   "echo own",
		"outside.sh":                    "echo outside",
		"linked/three/component.yaml":   "states: [{name: up, enter: {run: shared/link.sh}}]",
		"linked/shared/placeholder.txt": "",
		"slip/four/component.yaml":      "states: [{name: up, enter: {run: shared/helo.sh}}]",
		"slip/shared/hello.sh":          "",
	} {
		path = filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	catalog, err := knowledgebase.Load(filepath.Join(dir, "catalog"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"one": "echo shared", "two": "echo own"} {
		if got := string(catalog.Component(name).Files["shared/hello.sh"]); got != want {
			t.Errorf("%s holds %q, not %q", name, got, want)
		}
	}
	if err := os.Symlink("../../outside.sh", filepath.Join(dir, "linked/shared/link.sh")); err != nil {
		t.Fatal(err)
	}
	if _, err := knowledgebase.Load(filepath.Join(dir, "linked")); err == nil || !strings.Contains(err.Error(), `no file "shared/link.sh"`) {
		t.Errorf("a link out of the shared folder gave %v", err)
	}
	if _, err := knowledgebase.Load(filepath.Join(dir, "slip")); err == nil || !strings.Contains(err.Error(), `did you mean "shared/hello.sh"?`) {
		t.Errorf("a misspelt name gave %v", err)
	}
}
