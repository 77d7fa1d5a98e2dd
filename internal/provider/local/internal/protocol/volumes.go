package protocol

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The verbs for volumes, which mirror the provider's methods.
const (
	AttachVolume Verb = "attach-volume"
	DetachVolume Verb = "detach-volume"
	DeleteVolume Verb = "delete-volume"
)

// DevicesPath is the folder in which a machine finds its volumes, by their names.
const DevicesPath = "/dev/lipari"

// VolumeSuffix ends the names of a volume's record and of its image.
const VolumeSuffix = ".volume"

const mostGiB = 1 << 20

// A VolumeRecord says that a volume exists. A machine's own record lists those attached to it.
type VolumeRecord struct {
	Name string
	GiB  int64
}

// VolumeImage is the file that holds a volume's blocks.
func (f Folder) VolumeImage(name string) string { return filepath.Join(f.Disks(), name+VolumeSuffix) }

func (f Folder) volumePath(name string) string { return filepath.Join(f.Records(), name+VolumeSuffix) }

// ReadVolumes returns the volumes' records in order of name.
func (f Folder) ReadVolumes() ([]VolumeRecord, error) {
	entries, err := os.ReadDir(f.Records())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var records []VolumeRecord
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), VolumeSuffix) {
			continue
		}
		var record VolumeRecord
		path := filepath.Join(f.Records(), entry.Name())
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := cmp.Or(err, json.Unmarshal(data, &record)); err != nil {
			return nil, fmt.Errorf("cannot read the record %s: %w", path, err)
		}
		records = append(records, record)
	}
	return records, nil
}

// WriteVolume replaces a volume's record whole.
func (f Folder) WriteVolume(record VolumeRecord) error {
	return writeWhole(f.volumePath(record.Name), record)
}

// RemoveVolume removes a volume's record, if there is one.
func (f Folder) RemoveVolume(name string) error { return os.RemoveAll(f.volumePath(name)) }

func (r Request) checkVolume() error {
	if !deploymentPattern().MatchString(r.Volume.Name) {
		return fmt.Errorf("%.80q is not a volume's name: use 1 to 64 lower-case letters and digits", r.Volume.Name)
	}
	if r.Verb != AttachVolume {
		return nil
	}
	if r.Volume.GiB < 1 || r.Volume.GiB > mostGiB {
		return fmt.Errorf("a volume cannot have %d GiB", r.Volume.GiB)
	}
	return checkMachine(r.Machine)
}
