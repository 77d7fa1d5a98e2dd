package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const (
	day = 24 * time.Hour

	entryLife   = 30 * day
	mostEntries = 500
	blobLife    = 7 * day
	scratchLife = time.Hour
)

// Prune removes old entries, blobs that have not been used lately and abandoned scratch files.
func (j *Journal) Prune(now time.Time) error {
	var failures []error
	for i, file := range j.newestFirst(tasksFolder) {
		if i >= mostEntries || now.Sub(file.ModTime()) > entryLife {
			failures = append(failures, j.discard(Entry{folder: filepath.Join(j.folder, tasksFolder, file.Name())}))
		}
	}
	for folder, life := range map[string]time.Duration{blobsFolder: blobLife, scratchFolder: scratchLife} {
		for _, file := range j.newestFirst(folder) {
			if now.Sub(file.ModTime()) > life {
				failures = append(failures, os.RemoveAll(filepath.Join(j.folder, folder, file.Name())))
			}
		}
	}
	return errors.Join(failures...)
}

// discard spares a running task. It moves the entry away first, so that nobody sees half of one.
func (j *Journal) discard(entry Entry) error {
	lock, err := tryLock(entry.path(lockFile), syscall.LOCK_SH)
	if lock == nil {
		return err
	}
	defer lock.Close()
	aside := filepath.Join(j.Scratch(), filepath.Base(entry.folder))
	if err := os.Rename(entry.folder, aside); err != nil {
		return err
	}
	return os.RemoveAll(aside)
}

// newestFirst passes over what it cannot read, since others may be pruning too.
func (j *Journal) newestFirst(folder string) []fs.FileInfo {
	names, _ := os.ReadDir(filepath.Join(j.folder, folder))
	var files []fs.FileInfo
	for _, name := range names {
		if info, err := name.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}
