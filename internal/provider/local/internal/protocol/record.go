package protocol

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Record is what outlasts a machine's processes. A machine exists once it has one.
type Record struct {
	Name, Address, HostKey string
	Size                   string
	Features               []string
	// Image names the base image under the machine's files.
	Image string
	// Layers are the ids of those between the two, the lowest first, and Recipes what they came from.
	Layers  []string `json:",omitempty"`
	Recipes string   `json:",omitempty"`
	// Endpoints maps each exposed port to its port on the host's loopback.
	Endpoints map[int]int
	// Volumes names those that are attached.
	Volumes []string `json:",omitempty"`
}

func (f Folder) recordPath(name string) string { return filepath.Join(f.Records(), name+".json") }

// ReadRecord returns one machine's record.
func (f Folder) ReadRecord(name string) (Record, error) {
	var record Record
	data, err := os.ReadFile(f.recordPath(name))
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	if err == nil && record.Name != name {
		err = errors.New("it names another machine")
	}
	if err != nil {
		return Record{}, fmt.Errorf("cannot read the record %s: %w", f.recordPath(name), err)
	}
	return record, nil
}

// ReadRecords returns the records that can be read, and an error for the others.
func (f Folder) ReadRecords() ([]Record, error) {
	entries, err := os.ReadDir(f.Records())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the machines: %w", err)
	}
	var records []Record
	var failures error
	for _, entry := range entries {
		name, isRecord := strings.CutSuffix(entry.Name(), ".json")
		if !isRecord || checkMachine(name) != nil {
			continue
		}
		if record, err := f.ReadRecord(name); err == nil {
			records = append(records, record)
		} else if !errors.Is(err, fs.ErrNotExist) {
			failures = errors.Join(failures, err)
		}
	}
	return records, failures
}

// WriteRecord replaces a record whole, even across a power cut.
func (f Folder) WriteRecord(record Record) error {
	return writeWhole(f.recordPath(record.Name), record)
}

// RemoveRecord removes a record, if there is one.
func (f Folder) RemoveRecord(name string) error { return os.RemoveAll(f.recordPath(name)) }
