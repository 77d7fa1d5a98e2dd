// Package journal keeps the agent's state on disk: what each task printed and how it ended, and
// uploaded blobs. Several processes share it, under locks that die with their holders.
package journal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/durable"
)

// The folders of a journal.
const (
	tasksFolder   = "tasks"
	blobsFolder   = "blobs"
	noticesFolder = "notices"
	scratchFolder = "scratch"
)

// A Journal is a folder that only its owner can enter.
type Journal struct {
	folder string
}

// Open makes the folder if it is missing.
func Open(folder string) (*Journal, error) {
	folder, err := filepath.Abs(folder)
	if err == nil {
		err = prepare(folder)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the agent's journal: %w", err)
	}
	return &Journal{folder: folder}, nil
}

func prepare(folder string) error {
	if err := durable.MakeFolder(folder, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(folder)
	if err != nil {
		return err
	}
	if int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s is open to other users; give it to root with mode 700, or remove it", folder)
	}
	for _, name := range []string{tasksFolder, blobsFolder, noticesFolder, scratchFolder} {
		if err := durable.MakeFolder(filepath.Join(folder, name), 0o700); err != nil {
			return err
		}
	}
	return nil
}

// Folder is the absolute path of the journal.
func (j *Journal) Folder() string { return j.folder }

// Notices is the folder for notices that units have not been told yet.
func (j *Journal) Notices() string { return filepath.Join(j.folder, noticesFolder) }

// Scratch is a folder for files that are needed for a moment.
func (j *Journal) Scratch() string { return filepath.Join(j.folder, scratchFolder) }

// TakeTurn takes the right to change the machine, which lasts until the file is closed. It returns
// nil if another task has it.
func (j *Journal) TakeTurn() (*os.File, error) {
	return tryLock(filepath.Join(j.folder, "turn"), syscall.LOCK_EX)
}

// tryLock returns nil if the lock is held by another.
func tryLock(path string, how int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
	if err == nil {
		return file, nil
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, fmt.Errorf("cannot lock %s: %w", path, err)
}
