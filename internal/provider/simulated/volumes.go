package simulated

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// volumeSuffix marks a volume's file among those of the machines.
const volumeSuffix = ".volume"

const centsPerGiB = 10

func (s *Simulation) volumePath(deployment, name string) string {
	return filepath.Join(s.options.Folder, deployment, name+volumeSuffix)
}

// readVolume takes a volume whose machine is gone to be detached.
func readVolume(path string) (v launcher.Volume, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &v)
	}
	if _, missing := os.Stat(filepath.Join(filepath.Dir(path), v.Machine)); missing != nil {
		v.Machine = ""
	}
	return v, err
}

func writeVolume(path string, v launcher.Volume) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// QuoteVolume implements launcher.Volumes.
func (*Simulation) QuoteVolume(_ context.Context, gib int64) (launcher.VolumeQuote, error) {
	return launcher.VolumeQuote{Cents: gib * centsPerGiB}, nil
}

// AttachVolume implements launcher.Volumes.
func (s *Simulation) AttachVolume(ctx context.Context, order launcher.VolumeOrder, waiting func(string)) (launcher.Volume, error) {
	waiting("waiting for the simulated volume")
	if err := s.pause(ctx, time.Second/2); err != nil {
		return launcher.Volume{}, err
	}
	path := s.volumePath(order.Deployment, order.Name)
	v, err := readVolume(path)
	switch {
	case err != nil && (order.Existing || !errors.Is(err, fs.ErrNotExist)):
		return v, fmt.Errorf("cannot find volume %s: %w", order.Name, err)
	case v.Machine != "" && v.Machine != order.Machine:
		return v, fmt.Errorf("volume %s is attached to %s", order.Name, v.Machine)
	}
	v = launcher.Volume{Name: order.Name, GiB: max(v.GiB, order.GiB), Machine: order.Machine, Devices: []string{"/dev/simulated/" + order.Name}}
	return v, writeVolume(path, v)
}

// DetachVolume implements launcher.Volumes.
func (s *Simulation) DetachVolume(_ context.Context, deployment, name string) error {
	v, err := readVolume(s.volumePath(deployment, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	v.Machine = ""
	return writeVolume(s.volumePath(deployment, name), v)
}

// ListVolumes implements launcher.Volumes.
func (s *Simulation) ListVolumes(_ context.Context, deployment string) ([]launcher.Volume, error) {
	folder := filepath.Join(s.options.Folder, deployment)
	names, err := fs.Glob(os.DirFS(folder), "*"+volumeSuffix)
	var volumes []launcher.Volume
	for _, name := range names {
		v, unread := readVolume(filepath.Join(folder, name))
		volumes, err = append(volumes, v), errors.Join(err, unread)
	}
	return volumes, err
}

// DeleteVolume implements launcher.Volumes.
func (s *Simulation) DeleteVolume(_ context.Context, deployment, name string) error {
	return os.RemoveAll(s.volumePath(deployment, name))
}
