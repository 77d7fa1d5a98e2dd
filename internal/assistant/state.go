package assistant

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/archive"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/store"
)

var errTeamState = refuse("use pg_dump and pg_restore, and keep a copy of "+store.KeyFile, "a team's state is in its database")

// BackUpState copies the home's database, key and settings to a new file, or into a folder, while
// the home is in use. It holds the key, so only a passphrase can protect it.
func (a *Assistant) BackUpState(ctx context.Context, output string, passphrase secret.Text) (*report.Backup, error) {
	if a.options.Team != nil {
		return nil, errTeamState
	}
	if !store.Exists(a.options.Home) {
		return nil, refuse("", "there is no state in %s to back up", a.options.Home)
	}
	s, err := a.store(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkPassphrase(passphrase); err != nil {
		return nil, err
	}
	contents := report.BackupContents{Created: time.Now().UTC(), Key: s.Key().Recipient()}
	path, err := newBackupPath(output, "lipari-state", contents.Created)
	if err != nil {
		return nil, err
	}
	if contents.Deployments, err = s.Names(ctx); err != nil {
		return nil, err
	}
	cipher, err := secret.Passphrase(passphrase)
	if err != nil {
		return nil, err
	}
	w, err := archive.Create(path, cipher, contents)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	// The database goes first: whatever it names in the other files was there before it.
	if err := a.addDatabase(ctx, w, s); err != nil {
		return nil, err
	}
	if err := a.addSettings(w); err != nil {
		return nil, err
	}
	if err := a.record(ctx, report.BackedUpState, "", ""); err != nil {
		return nil, err
	}
	return w.Commit(ctx)
}

func (a *Assistant) addDatabase(ctx context.Context, w *archive.Writer, s *store.Store) error {
	snapshot, err := archive.NewDraft(a.options.Home)
	if err != nil {
		return fmt.Errorf("cannot copy the database: %w", err)
	}
	defer snapshot.Discard()
	if err := s.Snapshot(ctx, snapshot.Name()); err != nil {
		return err
	}
	return addFile(w, store.DatabaseFile, snapshot)
}

func addFile(w *archive.Writer, name string, content io.Reader) error {
	_, err := w.Add(report.BackupPart{Name: name}, func(to io.Writer) error {
		_, err := io.Copy(to, content)
		return err
	})
	return err
}

// addSettings adds every other file of the home that a new controller could use.
func (a *Assistant) addSettings(w *archive.Writer) error {
	home := os.DirFS(a.options.Home)
	return fs.WalkDir(home, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && a.notState(name) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		var info fs.FileInfo
		if err == nil {
			info, err = fs.Stat(home, name) // the key may be a link
		}
		if err == nil && info.Mode().IsRegular() {
			var file fs.File
			if file, err = home.Open(name); err == nil {
				defer file.Close()
				return addFile(w, name, file)
			}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot copy the home: %w", err)
		}
		return nil
	})
}

// notState is true of the disks of local machines, of backups, and of what only a running process needs.
func (a *Assistant) notState(name string) bool {
	base := filepath.Base(name)
	return slices.Contains([]string{store.LockFolder, store.ReserveFile, backupsFolder, "local"}, name) ||
		strings.HasPrefix(name, store.DatabaseFile) || archive.IsDraft(base) || strings.HasSuffix(base, backupSuffix) ||
		slices.Contains([]string{".log", ".pid", ".lock"}, filepath.Ext(base)) ||
		name != "." && filepath.Join(a.options.Home, name) == a.options.Cache
}

// RestoreState fills a home that has no database from a backup of state. If the home has its
// database and has lost its key, only the key is put back. It never replaces a file.
func (a *Assistant) RestoreState(ctx context.Context, source BackupSource) (*report.RestoredState, error) {
	if a.options.Team != nil {
		return nil, errTeamState
	}
	r, err := a.openBackup(ctx, source)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if r.Contents.Key == "" {
		return nil, refuse(`use "lipari restore NAME FILE"`, "%s holds the data of %s, and not Lipari's own state", r.File, r.Contents.Deployment)
	}
	if err := r.Verify(ctx); err != nil {
		return nil, err
	}
	restored := &report.RestoredState{Home: a.options.Home, KeyOnly: store.Exists(a.options.Home), Backup: &r.Backup}
	if err := a.checkRoomForState(ctx, r.Contents.Key); err != nil {
		return nil, err
	}
	names := []string{store.KeyFile}
	if !restored.KeyOnly {
		for _, part := range r.Contents.Parts {
			if part.Name != store.DatabaseFile {
				names = append(names, part.Name)
			}
		}
		// Until the database is there the home counts as new, so a restore that was cut short can be repeated.
		names = append(names, store.DatabaseFile)
	}
	for _, name := range names {
		if err := a.putBack(r, name); err != nil {
			return nil, fmt.Errorf("cannot restore %s: %w", name, err)
		}
	}
	_, err = a.store(ctx)
	return restored, err
}

func (a *Assistant) checkRoomForState(ctx context.Context, recipient string) error {
	const elsewhere = "move it away, or restore into another LIPARI_HOME"
	home := a.options.Home
	keyPath := filepath.Join(home, store.KeyFile)
	key, err := secret.ReadKey(keyPath)
	hasKey := err == nil && key.Recipient() == recipient
	if store.Exists(home) {
		if needed, err := store.Recipient(ctx, home); hasKey || err != nil || needed != recipient {
			return refuse(elsewhere, "nothing was changed, because %s exists", filepath.Join(home, store.DatabaseFile))
		}
	} else if log := filepath.Join(home, store.DatabaseFile+"-wal"); exists(log) {
		return refuse(elsewhere, "nothing was changed, because %s belongs to another database", log)
	}
	if !hasKey && exists(keyPath) {
		return refuse(elsewhere, "nothing was changed, because %s is not the backup's key", keyPath)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// putBack keeps a file that the home has, which is no older than the backup's.
func (a *Assistant) putBack(r *archive.Reader, name string) error {
	path := filepath.Join(a.options.Home, name)
	if !filepath.IsLocal(name) {
		return errors.New("it lies outside the home")
	}
	if exists(path) {
		return nil
	}
	content, err := r.Part(name)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	draft, err := archive.NewDraft(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := io.Copy(draft, content); err != nil {
		return err
	}
	return draft.Publish(path)
}
