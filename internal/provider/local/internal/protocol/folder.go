package protocol

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Folder is the absolute path, free of symbolic links, of all that one deployment keeps. It is
// named for the deployment, belongs to the user, and is closed to everyone else.
type Folder string

// Deployment returns the deployment's id.
func (f Folder) Deployment() string { return filepath.Base(string(f)) }

// Unit names the deployment's cgroup and systemd unit. It differs from one home to another.
func (f Folder) Unit() string {
	sum := sha256.Sum256([]byte(f))
	return fmt.Sprintf("lipari-%s-%x", f.Deployment(), sum[:6])
}

// Lock is the file that the supervisor keeps locked for as long as it lives.
func (f Folder) Lock() string { return filepath.Join(string(f), "supervisor.lock") }

// Log is the supervisor's log.
func (f Folder) Log() string { return filepath.Join(string(f), "supervisor.log") }

// Records is the folder of the machines' records, which root writes and the user reads.
func (f Folder) Records() string { return filepath.Join(string(f), "machines") }

// Disks is the folder of the machines' files, which only root can enter.
func (f Folder) Disks() string { return filepath.Join(string(f), "disks") }

// Forwards is the file of the ports that machines reach outside their network, which root writes.
func (f Folder) Forwards() string { return filepath.Join(f.Records(), "forwards") }

// ReadForwards returns the host that each forwarded port leads to.
func (f Folder) ReadForwards() (map[int]string, error) {
	hosts := map[int]string{}
	data, err := os.ReadFile(f.Forwards())
	if err == nil {
		err = json.Unmarshal(data, &hosts)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read %s: %w", f.Forwards(), err)
	}
	return hosts, nil
}

// WriteForwards replaces what ReadForwards returns.
func (f Folder) WriteForwards(hosts map[int]string) error { return writeWhole(f.Forwards(), hosts) }

func writeWhole[Value Record | VolumeRecord | map[int]string](path string, value Value) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	if err != nil {
		return err
	}
	return replaceWith(file, data, path)
}

// replaceWith fills and closes a new file, and puts it at a path.
func replaceWith(file *os.File, data []byte, path string) error {
	_, err := file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
