// Package statefile keeps what a provider notes for later commands. Unlike jsonfile it takes no lock,
// so nothing is left in a folder once its files are removed.
package statefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/lipari-deploy/lipari/internal/durable"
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
	data, err := json.Marshal(value)
	if err == nil {
		err = durable.Write(path, bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
