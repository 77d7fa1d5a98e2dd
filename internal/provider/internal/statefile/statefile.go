// Package statefile keeps what a provider notes for later commands. Unlike jsonfile it takes no lock,
// so nothing is left in a folder once its files are removed.
package statefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Read returns what Write wrote, or else the zero value and an error.
func Read[T any](path string) (T, error) {
	var value, zero T
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		return zero, err
	}
	return value, nil
}

// Write replaces a file in one step, and makes its folder if need be.
func Write[T any](path string, value T) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(value), file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return os.Rename(file.Name(), path)
}
