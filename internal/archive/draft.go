package archive

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const draftPrefix = ".lipari-partial-"

// A Draft is a private file that gets its name only once it is whole.
type Draft struct {
	*os.File
}

// IsDraft reports whether a file's name is that of a draft.
func IsDraft(name string) bool { return strings.HasPrefix(name, draftPrefix) }

// NewDraft makes a draft in a folder, and clears away any whose process has died.
func NewDraft(folder string) (Draft, error) {
	entries, _ := os.ReadDir(folder) // creating the file reports what is wrong
	for _, entry := range entries {
		if IsDraft(entry.Name()) && entry.Type().IsRegular() {
			removeAbandoned(filepath.Join(folder, entry.Name()))
		}
	}
	file, err := os.CreateTemp(folder, draftPrefix+"*")
	if err == nil {
		_ = hold(file) // where locks do not work, no draft is taken for abandoned either
	}
	return Draft{file}, err
}

func hold(file *os.File) error { return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }

// removeAbandoned spares an empty draft, whose process may be about to hold it.
func removeAbandoned(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > 0 && hold(file) == nil {
		_ = os.Remove(path)
	}
}

// Publish gives the draft a name in its folder, durably. If that is taken, the error is fs.ErrExist.
func (d Draft) Publish(path string) error {
	if err := d.Sync(); err != nil {
		return err
	}
	err := os.Link(d.Name(), path)
	if _, absent := os.Lstat(path); err != nil && errors.Is(absent, fs.ErrNotExist) {
		err = os.Rename(d.Name(), path) // removable disks and some file servers have no links
	}
	if err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Discard ends every draft. What was published stays.
func (d Draft) Discard() {
	_ = os.Remove(d.Name())
	_ = d.Close()
}
