// Package jsonfile keeps a small value that is not secret in a file of its own.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/lipari-deploy/lipari/internal/durable"
)

const version = 1

// A File holds one value. Several processes may read and update it at once.
type File[T any] struct{ path string }

type envelope[T any] struct {
	Version int `json:"version"`
	Content T   `json:"content"`
}

// At returns the file of that path, which is made by the first update.
func At[T any](path string) File[T] { return File[T]{path} }

// Read returns the value, which is the zero one until the first update.
func (f File[T]) Read() (T, error) {
	var stored envelope[T]
	data, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return stored.Content, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	switch {
	case stored.Version > version:
		err = fmt.Errorf("cannot read %s: a newer Lipari wrote it; upgrade this one", f.path)
	case err != nil:
		err = fmt.Errorf("cannot read %s: %w; mend it or remove it", f.path, err)
	}
	return stored.Content, err
}

// Update changes the value. A reader sees the old one or the new one, even after a crash.
func (f File[T]) Update(change func(*T)) error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	lock := flock.New(f.path + ".lock")
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot lock %s: %w", f.path, err)
	}
	defer lock.Close()
	content, err := f.Read()
	if err != nil {
		return err
	}
	change(&content)
	if err := f.write(content); err != nil {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	return nil
}

func (f File[T]) write(content T) error {
	data, err := json.MarshalIndent(envelope[T]{version, content}, "", "  ")
	if err != nil {
		return err
	}
	return durable.Replace(f.path, bytes.NewReader(append(data, '\n')), func(*os.File) error { return nil })
}
