// Package archive writes and reads backup files. One is a zip archive encrypted with age, so that
// common tools can open it. It holds each part under parts/, and their checksums in backup.json.
package archive

import (
	"archive/zip"
	"compress/flate"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"path/filepath"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
)

const (
	version      = 1
	contentsFile = "backup.json"
	partsFolder  = "parts/"
)

// A Writer makes one backup. Nothing is at its path until Commit has succeeded.
type Writer struct {
	path      string
	cipher    secret.Cipher
	contents  report.BackupContents
	draft     Draft
	encrypted io.WriteCloser
	zipped    *zip.Writer
}

// Create begins a backup, to which Add gives its parts. It must be closed.
func Create(path string, cipher secret.Cipher, contents report.BackupContents) (*Writer, error) {
	draft, err := NewDraft(filepath.Dir(path))
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	w := &Writer{path: path, cipher: cipher, contents: contents, draft: draft}
	if w.encrypted, err = cipher.Encrypt(draft); err != nil {
		draft.Discard()
		return nil, cannotWrite(path, err)
	}
	w.contents.Version, w.zipped = version, zip.NewWriter(w.encrypted)
	w.zipped.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return flate.NewWriter(to, flate.BestSpeed) })
	return w, nil
}

func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, cause(err))
}

// Add stores what a function writes, and returns its size.
func (w *Writer) Add(part report.BackupPart, write func(io.Writer) error) (int64, error) {
	entry, err := w.entry(partsFolder + part.Name)
	if err != nil {
		return 0, cannotWrite(w.path, err)
	}
	t := &tally{to: entry, sum: sha256.New()}
	if err := write(t); t.failure != nil {
		return 0, cannotWrite(w.path, t.failure)
	} else if err != nil {
		return 0, err
	}
	part.Size, part.SHA256 = t.size, t.digest()
	w.contents.Parts = append(w.contents.Parts, part)
	return t.size, nil
}

func (w *Writer) entry(name string) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: w.contents.Created}
	header.SetMode(0o600)
	return w.zipped.CreateHeader(header)
}

// Commit reads the whole backup back, and only then puts it at its path, where it replaces nothing.
func (w *Writer) Commit(ctx context.Context) (*report.Backup, error) {
	entry, err := w.entry(contentsFile)
	if err == nil {
		err = json.NewEncoder(entry).Encode(w.contents)
	}
	if err == nil {
		err = w.zipped.Close()
	}
	if err == nil {
		err = w.encrypted.Close()
	}
	if err != nil {
		return nil, cannotWrite(w.path, err)
	}
	written, err := read(w.path, w.draft.File, w.cipher)
	if err == nil {
		err = written.Verify(ctx)
	}
	if err := errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	if err := w.draft.Publish(w.path); err != nil {
		return nil, cannotWrite(w.path, err)
	}
	return &written.Backup, nil
}

// Close removes all trace of a backup that was not committed.
func (w *Writer) Close() { w.draft.Discard() }

// A tally counts and hashes what is written through it.
type tally struct {
	to      io.Writer
	sum     hash.Hash
	size    int64
	failure error
}

func (t *tally) Write(data []byte) (n int, err error) {
	if n, err = t.to.Write(data); err != nil {
		t.failure = err
	}
	t.sum.Write(data[:n])
	t.size += int64(n)
	return n, err
}

func (t *tally) digest() string { return hex.EncodeToString(t.sum.Sum(nil)) }
