//go:build linux

package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/cgroup"
)

// networkFD is the first of a command's extra files.
const networkFD = 3

// Enter is the other half of Run: in the new process, it mounts what the spec asks for and becomes
// the program. It returns only if it fails.
//
// The death signal belongs to the main thread, so the caller must have locked that in an init function.
func Enter(encoded string) error {
	runtime.LockOSThread()
	var spec Spec
	if err := json.Unmarshal([]byte(encoded), &spec); err != nil || len(spec.Command) == 0 || !ownsMounts() {
		return errors.New("only the supervisor can start a sandbox")
	}
	if err := errors.Join(unix.Setns(networkFD, unix.CLONE_NEWNET), unix.Close(networkFD)); err != nil {
		return fmt.Errorf("cannot enter the network namespace: %w", err)
	}
	if err := mountAll(spec); err != nil {
		return err
	}
	program, err := exec.LookPath(spec.Command[0])
	if err != nil {
		return err
	}
	return unix.Exec(program, spec.Command, os.Environ())
}

// ownsMounts guards the host's /run against a sandbox that was started by hand.
func ownsMounts() bool {
	own, _ := os.Readlink("/proc/self/ns/mnt")
	parent, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/mnt", os.Getppid()))
	return err == nil && own != parent
}

func mountAll(spec Spec) error {
	// As a slave, the namespace lets go of a disk that the host unmounts.
	if err := mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	// The folders are opened first, since they may be under /run.
	var folders []string
	for _, path := range append([]string{spec.Work}, spec.Layers...) {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return fmt.Errorf("cannot open %s: %w", path, err)
		}
		folders = append(folders, fmt.Sprintf("/proc/self/fd/%d", fd))
	}
	if err := mountRun(folders[0]); err != nil {
		return err
	}
	if err := mountCgroups(); err != nil {
		return err
	}
	if err := mountOverlay(folders[1:], spec.Volatile); err != nil {
		return err
	}
	return mountVolume(spec.Volume)
}

func mountRun(work string) error {
	if err := mount("tmpfs", "/run", "tmpfs", 0, "mode=755"); err != nil {
		return err
	}
	return errors.Join(
		mount(work, WorkPath, "", unix.MS_BIND, ""),
		// A home is often mounted nodev, nosuid or noexec, none of which suits a system's files.
		mount("", WorkPath, "", unix.MS_BIND|unix.MS_REMOUNT, ""),
		unix.Mknod(FusePath, unix.S_IFCHR, int(unix.Mkdev(10, 229))),
		os.Chmod(FusePath, 0o666),
	)
}

// mountCgroups makes a hybrid host look like one with only version 2, so machines are the same on both.
func mountCgroups() error {
	root, err := cgroup.Mount()
	if err != nil || root == cgroup.Standard {
		return err
	}
	return mount(root, cgroup.Standard, "", unix.MS_BIND, "")
}

func mountOverlay(layers []string, volatile bool) error {
	if len(layers) == 0 {
		return nil
	}
	upper, scratch := filepath.Join(WorkPath, Upper), filepath.Join(WorkPath, "overlay")
	if err := errors.Join(os.MkdirAll(upper, 0o755), os.MkdirAll(scratch, 0o700)); err != nil {
		return err
	}
	// Without index and metacopy, the upper folder holds whole files and is tied to no inode below.
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,index=off,metacopy=off,redirect_dir=on", strings.Join(layers, ":"), upper, scratch)
	if volatile {
		options += ",volatile"
	}
	return mount("overlay", RootPath, "overlay", 0, options)
}

// mountVolume leaves the loop device to mount(8), which has it freed at the last unmount, and never
// attaches one image twice.
func mountVolume(image string) error {
	if image == "" {
		return nil
	}
	if err := os.Mkdir(VolumePath, 0o755); err != nil {
		return err
	}
	output, err := exec.Command("mount", "-t", "ext4", "-o", "loop,noinit_itable", filepath.Join(WorkPath, image), VolumePath).CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot mount the volume: %w: %s", err, output)
	}
	return nil
}

func mount(source, target, kind string, flags uintptr, options string) error {
	err := os.MkdirAll(target, 0o755)
	if err == nil {
		err = unix.Mount(source, target, kind, flags, options)
	}
	if err != nil {
		return fmt.Errorf("cannot mount %s: %w", strings.TrimSpace(kind+" "+target), err)
	}
	return nil
}
