package store

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// The reserve is a file that holds room on the disk. SQLite needs some even to read, and a removal,
// which is what frees a full disk, must record its steps.
const (
	reserveSize  = 4 << 20
	reservePiece = 128 << 10
)

// KeepReserve fills the reserve, as far as the disk has room.
func (s *Store) KeepReserve() {
	file, err := os.OpenFile(filepath.Join(s.home, ReserveFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	if size, err := file.Seek(0, io.SeekEnd); err == nil {
		// Zeros would take no room on a filesystem that compresses. A full disk fails the next write.
		_, _ = io.CopyN(file, rand.Reader, reserveSize-size)
	}
}

// SpendReserve lets writes take room from the reserve, until stop is called.
func (s *Store) SpendReserve() (stop func()) {
	s.spenders.Add(1)
	return func() { s.spenders.Add(-1) }
}

// withReserve tries again for as long as the disk is full and the reserve has a piece to give.
func (s *Store) withReserve(try func() error) error {
	path := filepath.Join(s.home, ReserveFile)
	for {
		err := try()
		if !diskFull(err) {
			return err
		}
		if info, _ := os.Stat(path); info == nil || info.Size() == 0 || os.Truncate(path, max(0, info.Size()-reservePiece)) != nil {
			return err
		}
	}
}

func diskFull(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		// The second is how SQLite reports no room for the index of its log.
		return failure.Code() == sqlite3.SQLITE_FULL || failure.Code() == sqlite3.SQLITE_IOERR_SHMSIZE
	}
	return errors.Is(err, syscall.ENOSPC)
}
