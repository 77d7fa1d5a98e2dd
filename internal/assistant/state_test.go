package assistant

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
)

func TestALostControllerIsRebuiltFromItsStateAndAPassphrase(t *testing.T) {
	onlyAlone(t)
	if testing.Short() {
		t.Skip("each use of a passphrase takes a second")
	}
	r := siteWithData(t)
	passphrase, safe := secret.New("four words for luck"), t.TempDir()
	for _, name := range []string{"chat/users.json", "local/disk"} {
		path := filepath.Join(r.home, name)
		r.must(os.MkdirAll(filepath.Dir(path), 0o700))
		r.must(os.WriteFile(path, []byte(name), 0o600))
	}
	_, err := r.BackUpState(t.Context(), safe, secret.New("short"))
	r.wantError(err, "at least 12")

	var state *report.Backup
	r.fault = func(ctx context.Context, _ string) (err error) {
		if state == nil { // in the middle of a run
			state, err = r.BackUpState(ctx, safe, passphrase)
		}
		return err
	}
	data := r.backUp()
	source := BackupSource{Backup: state.File, Local: true, Passphrase: passphrase}

	r.home = filepath.Join(t.TempDir(), "new")
	r.reopen()
	_, err = r.RestoreState(t.Context(), BackupSource{Backup: state.File, Local: true, Passphrase: secret.New("five words for luck")})
	if r.wantError(err, "the passphrase is wrong"); exists(r.home) {
		t.Error("a failed restore made the home")
	}
	_, err = r.RestoreState(t.Context(), source)
	r.must(err)
	if last := r.wantState(report.Ready).LastRun; last.State != report.RunInterrupted {
		t.Errorf("the run that was under way is %s", last.State)
	}
	if !exists(filepath.Join(r.home, "chat/users.json")) || exists(filepath.Join(r.home, "local")) {
		t.Error("the home should have its settings, and no machine's disk")
	}
	r.must(r.restore(BackupSource{Backup: data.File, Local: true}))

	// A wrong key is never replaced, and a missing one comes back alone.
	r.reopen()
	key := filepath.Join(r.home, "key.txt")
	r.must(os.Remove(key))
	_, err = secret.CreateKey(key)
	r.must(err)
	wrong := r.read(key)
	_, err = r.RestoreState(t.Context(), source)
	if r.wantError(err, "is not the backup's key"); !bytes.Equal(r.read(key), wrong) {
		t.Error("the other key was replaced")
	}
	r.must(os.Remove(key))
	restored, err := r.RestoreState(t.Context(), source)
	if r.must(err); !restored.KeyOnly || r.wantState(report.Ready).LastRun.Errand != report.Restoring {
		t.Error("the newer database was not kept")
	}
}
