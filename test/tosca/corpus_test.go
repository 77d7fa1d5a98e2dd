package tosca_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
)

// A fault in a generated file would be Lipari's, and of no use to the template's author.
func TestPublicTemplatesArePlannedOrRefusedInTheirOwnTerms(t *testing.T) {
	if os.Getenv("LIPARI_SHARED") == "" || testing.Short() {
		t.Skip("needs the corpus; set LIPARI_SHARED")
	}
	corpus, r, planned := filepath.Join(os.Getenv("LIPARI_SHARED"), "corpus", "tosca"), rehearse(t), 0
	must(t, filepath.WalkDir(corpus, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if !bytes.Contains(data, []byte("node_templates:")) && !bytes.Contains(data, []byte("NodeTemplate ")) {
			return err
		}
		original := design.Original{File: path}
		if repository, _, found := strings.Cut(path, "/servicetemplates/"); found {
			original.TypePath = []string{repository}
		}
		d, err := r.ReadFile(t.Context(), original)
		if err == nil {
			_, err = r.Plan(t.Context(), assistant.Request{Design: simulate(d), Local: true})
		}
		_, bad := errors.AsType[diag.List](err)
		_, impossible := errors.AsType[*assistant.NoPlacement](err)
		switch {
		case err == nil:
			planned++
		case !bad && !impossible || strings.Contains(err.Error(), "/component.yaml:") || strings.Contains(err.Error(), "as a design"):
			t.Errorf("%s: %v", path, err)
		case d != nil:
			t.Logf("%s: %v", path, err)
		}
		return nil
	}))
	if t.Logf("%d templates were planned", planned); planned == 0 {
		t.Error("none was planned")
	}
}
