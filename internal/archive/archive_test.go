package archive

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func begin(t *testing.T, path string, content []byte) (*Writer, secret.Cipher) {
	t.Helper()
	key, err := secret.CreateKey(filepath.Join(t.TempDir(), "key.txt"))
	must(t, err)
	w, err := Create(path, key.Cipher(), report.BackupContents{Deployment: "site"})
	must(t, err)
	t.Cleanup(w.Close)
	_, err = w.Add(report.BackupPart{Name: "app.data"}, func(to io.Writer) error {
		_, err := to.Write(content)
		return err
	})
	must(t, err)
	return w, key.Cipher()
}

func TestAnyChangeToTheFileIsNoticed(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "backup"), make([]byte, 200<<10)
	_, _ = rand.Read(content)
	w, cipher := begin(t, path, content)
	_, err := w.Commit(t.Context())
	must(t, err)
	whole, err := os.ReadFile(path)
	must(t, err)
	load := func(file []byte) ([]byte, error) {
		must(t, os.WriteFile(path, file, 0o600))
		r, err := Open(path, cipher)
		if err != nil {
			return nil, err
		}
		defer r.Close()
		if err := r.Verify(t.Context()); err != nil {
			return nil, err
		}
		part, err := r.Part("app.data")
		must(t, err)
		back, _ := io.ReadAll(part)
		return back, nil
	}
	if back, err := load(whole); !bytes.Equal(back, content) {
		t.Fatalf("%d of %d bytes came back: %v", len(back), len(content), err)
	}
	for at := 0; at < len(whole); at += 1 + at/4 {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 4
		for change, file := range map[string][]byte{"a flipped bit": flipped, "a cut": whole[:at]} {
			if _, err := load(file); err == nil {
				t.Errorf("%s at byte %d went unnoticed", change, at)
			}
		}
	}
}

func TestAFileThatCameMeanwhileIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "backup")
	w, _ := begin(t, path, nil)
	must(t, os.WriteFile(path, []byte("mine"), 0o600))
	_, err := w.Commit(t.Context())
	if kept, _ := os.ReadFile(path); !errors.Is(err, fs.ErrExist) || string(kept) != "mine" {
		t.Errorf("committing gave %v, and left %.20q", err, kept)
	}
}

func TestOnlyAbandonedDraftsAreClearedAway(t *testing.T) {
	folder := t.TempDir()
	abandoned := filepath.Join(folder, draftPrefix+"1")
	must(t, os.WriteFile(abandoned, []byte("half"), 0o600))
	first, _ := begin(t, filepath.Join(folder, "first"), nil)
	begin(t, filepath.Join(folder, "second"), nil)
	_, err := first.Commit(t.Context())
	must(t, err)
	if _, err := os.Stat(abandoned); err == nil {
		t.Error("the abandoned draft is still there")
	}
}
