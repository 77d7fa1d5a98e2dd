package store

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
)

func open(t *testing.T, home string) *Store {
	t.Helper()
	s, err := Open(t.Context(), home)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func TestAMissingOrWrongKeyIsAnErrorThatOverwritesNothing(t *testing.T) {
	home := t.TempDir()
	open(t, home)
	path := filepath.Join(home, KeyFile)
	if err := os.Rename(path, path+".saved"); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), home); err == nil || !strings.Contains(err.Error(), "is missing") {
		t.Errorf("without a key: %v", err)
	}
	if _, err := os.Stat(path); err == nil {
		t.Fatal("a new key was made")
	}
	if _, err := secret.CreateKey(path); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), home); err == nil || !strings.Contains(err.Error(), "is not its key") {
		t.Errorf("with another key: %v", err)
	}
	if err := os.Rename(path+".saved", path); err != nil {
		t.Fatal(err)
	}
	open(t, home)
}

func TestAHomeOfANewerFormatIsRefused(t *testing.T) {
	home := t.TempDir()
	if _, err := open(t, home).db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), home); err == nil || !strings.Contains(err.Error(), "use a newer one") {
		t.Errorf("got %v", err)
	}
}

func TestARunWhoseLockIsGoneWasInterrupted(t *testing.T) {
	home := t.TempDir()
	s, other := open(t, home), open(t, home)
	d := &Deployment{ID: "id", Name: "site"}
	unlock, err := s.Lock(t.Context(), d.Name)
	if err == nil {
		err = s.PutDeployment(t.Context(), d)
	}
	if err == nil {
		_, err = s.BeginRun(t.Context(), Beginning{Deployment: d, Revision: 1, Plan: &report.Plan{}, Actor: "a test"})
	}
	if err != nil {
		t.Fatal(err)
	}
	if run, err := other.LastRun(t.Context(), d.Name); run.State != report.RunRunning {
		t.Errorf("while locked: %q, %v", run.State, err)
	}
	if _, err := other.Lock(t.Context(), d.Name); !errors.Is(err, ErrLocked) {
		t.Errorf("a second lock: %v", err)
	}
	unlock()
	if run, err := other.LastRun(t.Context(), d.Name); run.State != report.RunInterrupted {
		t.Errorf("after the lock is gone: %q, %v", run.State, err)
	}
}
