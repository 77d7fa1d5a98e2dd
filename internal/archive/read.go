package archive

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
)

const (
	magic           = "age-encryption.org/"
	largestContents = 64 << 20
)

// A Reader is an open backup.
type Reader struct {
	report.Backup
	file   *os.File
	zipped *zip.Reader
}

// Open reads what a backup says of itself, which is quick whatever its size. It must be closed.
func Open(path string, cipher secret.Cipher) (*Reader, error) {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, cannotRead(path, errors.New("it is not an ordinary file"))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	r, err := read(path, file, cipher)
	if err != nil {
		file.Close()
	}
	return r, err
}

func cannotRead(path string, err error) error {
	return fmt.Errorf("cannot read the backup %s: %w", path, cause(err))
}

// cause leaves out a path that the message has already, or that is only a draft's.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return failure.Err
	}
	return err
}

var errForeign = errors.New(`it was not made by "lipari backup"`)

func read(path string, file *os.File, cipher secret.Cipher) (*Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, cannotRead(path, err)
	}
	start := make([]byte, len(magic))
	if _, _ = file.ReadAt(start, 0); string(start) != magic {
		return nil, cannotRead(path, errForeign)
	}
	plain, size, err := cipher.Decrypt(file, info.Size())
	switch {
	case errors.Is(err, secret.ErrWrongKey), errors.Is(err, secret.ErrNeedsKey),
		errors.Is(err, secret.ErrWrongPassphrase), errors.Is(err, secret.ErrNeedsPassphrase):
		return nil, cannotRead(path, err)
	case err != nil:
		return nil, damaged(path, err)
	}
	r := &Reader{Backup: report.Backup{File: path, Size: info.Size()}, file: file}
	if r.zipped, err = zip.NewReader(plain, size); errors.Is(err, zip.ErrFormat) {
		return nil, cannotRead(path, errForeign)
	} else if err != nil {
		return nil, damaged(path, err)
	}
	return r, r.readContents()
}

func damaged(path string, err error) error {
	return cannotRead(path, fmt.Errorf("it is damaged or cut short: %w", err))
}

func (r *Reader) readContents() error {
	entry, err := r.zipped.Open(contentsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return cannotRead(r.File, errForeign)
	}
	r.Contents = &report.BackupContents{}
	if err == nil {
		err = json.NewDecoder(io.LimitReader(entry, largestContents)).Decode(r.Contents)
	}
	switch {
	case r.Contents.Version > version:
		return cannotRead(r.File, fmt.Errorf("it has format %d, and this version of Lipari reads up to %d; use a newer one", r.Contents.Version, version))
	case err != nil:
		return damaged(r.File, err)
	}
	return nil
}

// Part returns the bytes of one part.
func (r *Reader) Part(name string) (io.Reader, error) {
	entry, err := r.zipped.Open(partsFolder + name)
	if err != nil {
		return nil, damaged(r.File, err)
	}
	return entry, nil
}

// Verify reads every part, and compares it with its checksum.
func (r *Reader) Verify(ctx context.Context) error {
	const stride = 4 << 20
	for _, part := range r.Contents.Parts {
		entry, err := r.Part(part.Name)
		if err != nil {
			return err
		}
		t := &tally{to: io.Discard, sum: sha256.New()}
		for whole := true; whole && err == nil && t.size <= part.Size; {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			var n int64
			n, err = io.Copy(t, io.LimitReader(entry, stride))
			whole = n == stride
		}
		if err == nil && t.digest() != part.SHA256 {
			err = errors.New("it does not match its checksum")
		}
		if err != nil {
			return damaged(r.File, fmt.Errorf("%s: %w", part.Name, err))
		}
	}
	return nil
}

// Close closes the file.
func (r *Reader) Close() { r.file.Close() }
