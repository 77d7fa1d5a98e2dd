//go:build linux

package supervisor

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

// devicesFolder, within a machine's files, is what it sees at protocol.DevicesPath.
const devicesFolder = "devices"

// loops holds the device of each attached volume, by name. The kernel frees one when neither the
// supervisor nor a mount has it any more. Its mutex comes before the supervisor's.
type loops struct {
	sync.Mutex
	devices map[string]*os.File
}

func (s *supervisor) onVolume(ctx context.Context, request protocol.Request) error {
	name := request.Volume.Name
	if request.Verb == protocol.AttachVolume {
		return s.inTurn(ctx, request.Machine, false, func(_ context.Context, m *machine) error { return s.attach(m, request.Volume) })
	}
	for _, holder := range s.holders(name) {
		if err := s.inTurn(ctx, holder, false, func(_ context.Context, m *machine) error { return s.detach(m, name) }); err != nil {
			return err
		}
	}
	if request.Verb == protocol.DetachVolume {
		return nil
	}
	return s.deleteVolume(name)
}

func (s *supervisor) holders(volume string) []string {
	return s.names(func(m *machine) bool { return slices.Contains(m.record.Volumes, volume) })
}

func (s *supervisor) attach(m *machine, volume protocol.VolumeRecord) error {
	s.loops.Lock()
	defer s.loops.Unlock()
	record, holders := s.recordOf(m), s.holders(volume.Name)
	if record.HostKey == "" {
		return errors.New("there is no such machine")
	}
	if len(holders) > 0 && holders[0] != record.Name {
		return fmt.Errorf("it is attached to %s", holders[0])
	}
	if err := s.makeImage(volume); err != nil {
		return err
	}
	if len(holders) == 0 {
		s.mutex.Lock()
		err := s.amend(m, func(record *protocol.Record) { record.Volumes = append(slices.Clip(record.Volumes), volume.Name) })
		s.mutex.Unlock()
		if err != nil {
			return err
		}
	}
	return s.plug(m, volume.Name)
}

// makeImage makes or grows a sparse file. It makes none in the place of one that was deleted.
func (s *supervisor) makeImage(volume protocol.VolumeRecord) error {
	known, err := s.folder.ReadVolumes()
	if err != nil {
		return err
	}
	flags := os.O_RDWR
	if !slices.ContainsFunc(known, func(other protocol.VolumeRecord) bool { return other.Name == volume.Name }) {
		flags |= os.O_CREATE
	}
	image, err := os.OpenFile(s.folder.VolumeImage(volume.Name), flags, 0o600)
	if err != nil {
		return err
	}
	defer image.Close()
	info, err := image.Stat()
	if err != nil {
		return err
	}
	volume.GiB = max(volume.GiB, info.Size()>>30)
	if err := errors.Join(image.Truncate(volume.GiB<<30), image.Sync()); err != nil {
		return err
	}
	return s.folder.WriteVolume(volume)
}

// plug shows a volume to a machine, at its present size. The caller holds the loops' mutex.
func (s *supervisor) plug(m *machine, name string) error {
	device := s.loops.devices[name]
	if device == nil {
		var err error
		if device, err = openLoop(s.folder.VolumeImage(name)); err != nil {
			return err
		}
		if s.loops.devices == nil {
			s.loops.devices = map[string]*os.File{}
		}
		s.loops.devices[name] = device
	}
	var status unix.Stat_t
	if err := errors.Join(unix.IoctlSetInt(int(device.Fd()), unix.LOOP_SET_CAPACITY, 0), unix.Fstat(int(device.Fd()), &status)); err != nil {
		return fmt.Errorf("cannot use %s: %w", device.Name(), err)
	}
	node := filepath.Join(m.disk, devicesFolder, name)
	return errors.Join(os.RemoveAll(node), unix.Mknod(node, unix.S_IFBLK|0o600, int(status.Rdev)))
}

// openLoop waits until no earlier device has the image, since two would corrupt its filesystem.
func openLoop(path string) (*os.File, error) {
	image, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer image.Close()
	if err := awaitDetached(path); err != nil {
		return nil, err
	}
	control, err := os.OpenFile("/dev/loop-control", os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer control.Close()
	// Another program may take the free device first.
	for tries := 0; ; tries++ {
		number, err := unix.IoctlRetInt(int(control.Fd()), unix.LOOP_CTL_GET_FREE)
		if err != nil {
			return nil, fmt.Errorf("cannot find a free loop device: %w", err)
		}
		device, err := os.OpenFile(fmt.Sprintf("/dev/loop%d", number), os.O_RDWR, 0)
		if err != nil {
			return nil, err
		}
		config := unix.LoopConfig{Fd: uint32(image.Fd()), Info: unix.LoopInfo64{Flags: unix.LO_FLAGS_AUTOCLEAR}}
		if err = unix.IoctlLoopConfigure(int(device.Fd()), &config); err == nil {
			return device, nil
		}
		device.Close()
		if !errors.Is(err, unix.EBUSY) || tries == 100 {
			return nil, fmt.Errorf("cannot set up %s: %w", device.Name(), err)
		}
	}
}

// replug readies the devices of a machine that is about to start. Those that an earlier supervisor
// left may be other disks by now. A machine starts without a volume that cannot be had.
func (s *supervisor) replug(m *machine) error {
	s.loops.Lock()
	defer s.loops.Unlock()
	folder := filepath.Join(m.disk, devicesFolder)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, name := range s.recordOf(m).Volumes {
		if s.loops.devices[name] != nil {
			continue
		}
		if err := os.RemoveAll(filepath.Join(folder, name)); err != nil {
			return err
		}
		if err := s.plug(m, name); err != nil {
			log.Printf("cannot attach volume %s: %v", name, err)
		}
	}
	return nil
}

func (s *supervisor) detach(m *machine, name string) error {
	s.loops.Lock()
	defer s.loops.Unlock()
	if device := s.loops.devices[name]; device != nil {
		alone, err := os.OpenFile(device.Name(), os.O_RDONLY|os.O_EXCL, 0)
		if errors.Is(err, unix.EBUSY) {
			return fmt.Errorf("%s still has it mounted; unmount it there, or power that machine off", s.recordOf(m).Name)
		} else if err != nil {
			return err
		}
		alone.Close()
	}
	if err := os.RemoveAll(filepath.Join(m.disk, devicesFolder, name)); err != nil {
		return err
	}
	s.loops.close(name)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.amend(m, func(record *protocol.Record) {
		record.Volumes = slices.DeleteFunc(slices.Clone(record.Volumes), func(other string) bool { return other == name })
	})
}

func (l *loops) close(name string) {
	if device := l.devices[name]; device != nil {
		device.Close()
		delete(l.devices, name)
	}
}

// unplug lets go of the volumes of a machine that is off for good.
func (s *supervisor) unplug(m *machine) {
	s.loops.Lock()
	defer s.loops.Unlock()
	for _, name := range s.recordOf(m).Volumes {
		s.loops.close(name)
	}
}

// deleteVolume removes the record last, so that an image is never left unlisted.
func (s *supervisor) deleteVolume(name string) error {
	if err := removeImage(s.folder.VolumeImage(name)); err != nil {
		return err
	}
	return s.folder.RemoveVolume(name)
}

// deleteVolumes deletes those whose images are among the files, once the machines are gone.
func (s *supervisor) deleteVolumes(files []os.DirEntry) (err error) {
	for _, file := range files {
		if name, isImage := strings.CutSuffix(file.Name(), protocol.VolumeSuffix); isImage {
			err = errors.Join(err, s.deleteVolume(name))
		}
	}
	return err
}
