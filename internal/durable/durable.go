// Package durable changes files so that a power cut leaves the old state or the new one.
package durable

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write replaces a file with one that only its owner can read. Writers of one path may race.
func Write(path string, content io.Reader) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	return commit(file, path, content, func(*os.File) error { return nil })
}

// Replace replaces a file, and calls permit on the new one before it takes the name. A path must
// have one writer at a time: in return, the next attempt removes what a crash left behind.
func Replace(path string, content io.Reader, permit func(*os.File) error) error {
	const longestKept = 200 // File names have at most 255 bytes.
	folder, name := filepath.Split(path)
	// Programs that read a whole folder of settings pass over names of this shape.
	draft := filepath.Join(folder, "."+name[:min(len(name), longestKept)]+".lipari~")
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return commit(file, path, content, permit)
}

func commit(draft *os.File, path string, content io.Reader, permit func(*os.File) error) error {
	err := errors.Join(fill(draft, content, permit), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

func fill(draft *os.File, content io.Reader, permit func(*os.File) error) error {
	if _, err := io.Copy(draft, content); err != nil {
		return err
	}
	// Permissions come after the content because a write clears the set-user-id bit.
	if err := permit(draft); err != nil {
		return err
	}
	return draft.Sync()
}

// Remove removes a file if it is there.
func Remove(path string) error {
	err := os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

// MakeFolder makes a folder, and any missing parents with mode 0755. One that exists is left alone.
func MakeFolder(path string, mode fs.FileMode) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(path)
	if err := MakeFolder(parent, 0o755); err != nil {
		return err
	}
	if err := os.Mkdir(path, mode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncFolder(parent)
}

// SyncFolder flushes the names in a folder, where the filesystem can.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
