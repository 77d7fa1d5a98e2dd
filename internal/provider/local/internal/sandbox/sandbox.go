//go:build linux

// Package sandbox runs a program in a cgroup, a network namespace and a mount namespace of its own.
// What is mounted for it never shows on the host, and goes when its last process does.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/cgroup"
)

// What the program finds mounted. These fixed paths keep the spaces, commas and colons of real ones
// out of mount options and other programs' arguments.
const (
	// WorkPath is Spec.Work.
	WorkPath = "/run/lipari/work"
	// RootPath is the overlay.
	RootPath = "/run/lipari/root"
	// VolumePath is the volume's filesystem.
	VolumePath = "/run/lipari/volume"
	// FusePath is a FUSE device that every user can open, whatever the mode of the host's.
	FusePath = "/run/lipari/fuse"
)

// Upper is the folder within Spec.Work that takes all that is written to the overlay.
const Upper = "upper"

// Verb is the argument with which the running program must call Enter.
const Verb = "sandbox"

// SearchPath is the PATH of all that runs as root.
const SearchPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// A Spec says what to mount and what to run.
type Spec struct {
	Work string
	// Layers are the read-only folders under the overlay, the topmost first. With none, there is
	// no overlay.
	Layers []string
	// Volatile makes every sync of the overlay do nothing, for files that are of no use after a crash.
	Volatile bool
	// Volume names an ext4 image within Work, if there is one.
	Volume  string
	Command []string
}

// A Place is where a program runs.
type Place struct {
	Group   cgroup.Group
	Network *os.File
	// Log is the file that is replaced with the program's output.
	Log string
}

// Run runs a program to its end, and removes its cgroup with whatever it left running. The program
// gets SIGTERM when ctx ends, or if this process dies.
func Run(ctx context.Context, spec Spec, place Place) error {
	encoded, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	output, err := os.Create(place.Log)
	if err != nil {
		return err
	}
	defer output.Close()
	group, err := place.Group.Open()
	if err != nil {
		return err
	}
	defer group.Close()

	command := exec.CommandContext(ctx, "/proc/self/exe", Verb, string(encoded))
	command.Env = []string{"PATH=" + SearchPath, "LC_ALL=C.UTF-8"}
	command.Stdout, command.Stderr, command.ExtraFiles = output, output, []*os.File{place.Network}
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWNS, Setsid: true, Pdeathsig: syscall.SIGTERM,
		UseCgroupFD: true, CgroupFD: int(group.Fd()),
	}
	// The death signal follows the thread that started the program, so that thread must stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err = command.Run(); err != nil {
		err = fmt.Errorf("%s: %w\n%s", spec.Command[0], err, Tail(place.Log))
	}
	return errors.Join(err, place.Group.Remove())
}

// Tail returns the last lines of a log.
func Tail(path string) string {
	data, _ := os.ReadFile(path)
	lines := strings.Split(strings.TrimSpace(string(data[max(0, len(data)-4096):])), "\n")
	return strings.ReplaceAll(strings.Join(lines[max(0, len(lines)-12):], "\n"), "\r", "")
}
