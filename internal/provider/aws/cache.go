package aws

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// readCached returns what writeCached wrote, and false if the file is missing or damaged.
func readCached[T any](path string) (T, bool) {
	var value, zero T
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &value) != nil {
		return zero, false
	}
	return value, true
}

// writeCached replaces a file in one step.
func writeCached[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
