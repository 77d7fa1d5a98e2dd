package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/lipari-deploy/lipari/internal/archive"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/store"
)

const (
	backupsFolder      = "backups"
	backupSuffix       = ".zip.age"
	shortestPassphrase = 12
)

// ErrPassphraseNeeded refuses to open a backup that has a passphrase, when none was given.
var ErrPassphraseNeeded = &Refusal{"the backup was encrypted with a passphrase, and none was given"}

// A BackupSource names a backup, and what opens it: by default the home's key.
type BackupSource struct {
	// Backup is a Name from Backups. With Local it may also be a path on this host.
	Backup string
	Local  bool
	// From, which takes Local, is a file whose key "backups" says where the backup is. Backup is then
	// a Name from ScheduledBackups or "latest", as it may also be for a deployment's own destination.
	From string
	// KeyFile, which takes Local, is the key of the home that made the backup.
	KeyFile    string
	Passphrase secret.Text
}

// BackupFolder is where backups go unless a file is named. They stay when their deployment is removed.
func (a *Assistant) BackupFolder() string { return filepath.Join(a.options.Home, backupsFolder) }

func (a *Assistant) backupNames() ([]string, error) {
	entries, err := os.ReadDir(a.BackupFolder())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the backups: %w", err)
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// Backups lists those in BackupFolder, newest first: all, or those of a deployment that may be gone.
// One that the home's key does not open has a Problem, and no Contents.
func (a *Assistant) Backups(ctx context.Context, deployment string) ([]report.Backup, error) {
	names, err := a.backupNames()
	if err != nil {
		return nil, err
	}
	cipher, err := a.cipher(ctx, "", secret.Text{})
	if err != nil {
		return nil, err
	}
	backups, made, deployment := []report.Backup{}, map[string]time.Time{}, normal(deployment)
	for _, name := range names {
		b := report.Backup{File: filepath.Join(a.BackupFolder(), name)}
		wanted := deployment == "" || strings.HasPrefix(name, deployment+"-")
		if opened, err := archive.Open(b.File, cipher); err == nil {
			opened.Close()
			b, made[name], wanted = brief(opened.Backup), opened.Contents.Created, deployment == "" || opened.Contents.Deployment == deployment
		} else {
			b.Problem = cmp.Or(errors.Unwrap(err), err).Error()
			if info, err := os.Stat(b.File); err == nil {
				b.Size, made[name] = info.Size(), info.ModTime()
			}
		}
		if b.Name = name; wanted {
			backups = append(backups, b)
		}
	}
	slices.SortStableFunc(backups, func(a, b report.Backup) int { return made[b.Name].Compare(made[a.Name]) })
	return backups, nil
}

// brief leaves out the design, which is long, and private enough to be stored only encrypted.
func brief(b report.Backup) report.Backup {
	b.Contents = new(*b.Contents)
	b.Contents.Design = ""
	return b
}

// Backup returns what a backup says of itself, its design included.
func (a *Assistant) Backup(ctx context.Context, source BackupSource) (*report.Backup, error) {
	opened, err := a.openBackup(ctx, source)
	if err != nil {
		return nil, err
	}
	opened.Close()
	return &opened.Backup, nil
}

// DownloadBackup is Backup, for a front end that is about to send the file. The history tells of it.
func (a *Assistant) DownloadBackup(ctx context.Context, name string) (*report.Backup, error) {
	backup, err := a.Backup(ctx, BackupSource{Backup: name})
	if err != nil {
		return nil, err
	}
	return backup, a.record(ctx, report.DownloadedBackup, backup.Contents.Deployment, backup.Name)
}

// VerifyBackup is Backup, after reading the whole file against its checksums.
func (a *Assistant) VerifyBackup(ctx context.Context, source BackupSource) (*report.Backup, error) {
	opened, err := a.openBackup(ctx, source)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return &opened.Backup, opened.Verify(ctx)
}

func (a *Assistant) openBackup(ctx context.Context, source BackupSource) (*archive.Reader, error) {
	if source.KeyFile != "" && !source.Local {
		return nil, refuse("", "a key file can be named only in the terminal")
	}
	path, err := a.backupPath(source)
	if err != nil {
		return nil, err
	}
	cipher, unusable := a.cipher(ctx, source.KeyFile, source.Passphrase)
	// Whether it takes a passphrase is worth knowing even in a home that has lost its key.
	opened, err := archive.Open(path, cipher)
	switch {
	case errors.Is(err, secret.ErrNeedsPassphrase):
		return nil, ErrPassphraseNeeded
	case unusable != nil:
		return nil, unusable
	case errors.Is(err, secret.ErrWrongKey), errors.Is(err, secret.ErrNeedsKey):
		return nil, refuse("it takes the "+store.KeyFile+" of the home that made it (--key)", "%v", err)
	case err != nil:
		return nil, refuse("", "%v", err)
	}
	if filepath.Dir(path) == a.BackupFolder() {
		opened.Name = filepath.Base(path)
	}
	return opened, nil
}

func (a *Assistant) backupPath(source BackupSource) (string, error) {
	if _, err := os.Stat(source.Backup); source.Local && (!errors.Is(err, fs.ErrNotExist) || strings.Contains(source.Backup, "/")) {
		return filepath.Abs(source.Backup)
	}
	names, err := a.backupNames()
	if err == nil && !slices.Contains(names, source.Backup) {
		err = refuse(diag.Suggest(source.Backup, names), "there is no backup %q", source.Backup)
	}
	return filepath.Join(a.BackupFolder(), source.Backup), err
}

// cipher is that of a passphrase, a key file or the home, in that order. A new home has the zero one.
func (a *Assistant) cipher(ctx context.Context, keyFile string, passphrase secret.Text) (secret.Cipher, error) {
	if passphrase.Reveal() != "" {
		return secret.Passphrase(passphrase)
	}
	if keyFile == "" {
		return orNothing(read(ctx, a, func(s *store.Store) (secret.Cipher, error) { return s.Key().Cipher(), nil }))
	}
	key, err := secret.ReadKey(keyFile)
	if err != nil {
		return secret.Cipher{}, refuse("", "cannot read the key: %v", err)
	}
	return key.Cipher(), nil
}

func checkPassphrase(passphrase secret.Text) error {
	if utf8.RuneCountInString(passphrase.Reveal()) < shortestPassphrase {
		return refuse("a few random words will do", "a passphrase must have at least %d characters", shortestPassphrase)
	}
	return nil
}

// newBackupPath returns a path that is free: the one given, or a new name if that is a folder.
func newBackupPath(given, stem string, now time.Time) (string, error) {
	path, err := filepath.Abs(given)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return freeName(filepath.Join(path, stem+now.UTC().Format("-20060102-150405"))), nil
	case err == nil:
		return "", refuse("a backup replaces nothing, so choose another name", "%s exists", given)
	case !errors.Is(err, fs.ErrNotExist):
		return "", refuse("", "cannot write the backup: %v", err)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil || strings.HasSuffix(given, "/") {
		return "", refuse("make it first", "there is no folder %s", filepath.Dir(given))
	}
	return path, nil
}

func freeName(stem string) string {
	for n, path := 2, stem+backupSuffix; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
		path = fmt.Sprintf("%s-%d%s", stem, n, backupSuffix)
	}
}
