package hosts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/provider/internal/statefile"
)

// A Folder is a register with a file for each record.
type Folder string

var plainName = lazy.Regexp(`^[a-z0-9][a-z0-9-]*$`)

const recordSuffix = ".json"

func checkNames(names ...string) error {
	for _, name := range names {
		if !plainName().MatchString(name) {
			return fmt.Errorf("cannot use the name %q: it may hold only lower-case letters, digits and \"-\"", name)
		}
	}
	return nil
}

func (f Folder) path(r Record) string {
	return filepath.Join(string(f), r.Deployment, r.Name+recordSuffix)
}

// Records implements Register.
func (f Folder) Records(_ context.Context, deployment string) ([]Record, error) {
	if err := checkNames(deployment); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Join(string(f), deployment))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the hosts in use: %w", err)
	}
	var records []Record
	for _, entry := range entries {
		name, isRecord := strings.CutSuffix(entry.Name(), recordSuffix)
		if !isRecord {
			continue
		}
		path := f.path(Record{Deployment: deployment, Name: name})
		if r, err := statefile.Read[Record](path); err == nil {
			r.Deployment, r.Name = deployment, name
			records = append(records, r)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot read %s, which says what host %s is: %w", path, name, err)
		}
	}
	return records, nil
}

// Put implements Register.
func (f Folder) Put(_ context.Context, r Record) error {
	if err := checkNames(r.Deployment, r.Name); err != nil {
		return err
	}
	return statefile.Write(f.path(r), r)
}

// Forget implements Register.
func (f Folder) Forget(_ context.Context, r Record) error {
	if err := checkNames(r.Deployment, r.Name); err != nil {
		return err
	}
	defer os.Remove(filepath.Dir(f.path(r))) // if that was the last
	return os.RemoveAll(f.path(r))
}

// ByHand implements Register.
func (f Folder) ByHand(r Record) string { return "delete " + f.path(r) }
