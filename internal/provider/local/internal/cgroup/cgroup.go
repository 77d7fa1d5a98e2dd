//go:build linux

// Package cgroup keeps track of processes in version 2 control groups, so that none can be missed
// when it is time to end them.
package cgroup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// Standard is where a host with only version 2 mounts it.
const Standard = "/sys/fs/cgroup"

// A Group is the path of a cgroup.
type Group string

// Mount returns the root of the version 2 hierarchy.
func Mount() (string, error) {
	for _, path := range []string{Standard, Standard + "/unified"} {
		var filesystem unix.Statfs_t
		if unix.Statfs(path, &filesystem) == nil && filesystem.Type == unix.CGROUP2_SUPER_MAGIC {
			return path, nil
		}
	}
	return "", errors.New("cgroup v2 is not mounted under " + Standard)
}

// SystemdRuns tells whether systemd manages the host, and so owns its cgroups.
func SystemdRuns() bool {
	_, err := os.Stat("/run/systemd/system")
	return err == nil
}

// OfUnit returns the group of a deployment: the one that systemd delegates to its service, or on
// a host without systemd, one at the root.
func OfUnit(unit string) (Group, error) {
	root, err := Mount()
	if SystemdRuns() {
		return Group(filepath.Join(root, "system.slice", unit+".service")), err
	}
	return Group(filepath.Join(root, unit)), err
}

// Child returns a group inside g.
func (g Group) Child(name string) Group { return Group(filepath.Join(string(g), name)) }

// Children returns the groups inside g.
func (g Group) Children() []Group {
	entries, _ := os.ReadDir(string(g))
	var children []Group
	for _, entry := range entries {
		if entry.IsDir() {
			children = append(children, g.Child(entry.Name()))
		}
	}
	return children
}

// Exists tells whether the group has been made and not removed.
func (g Group) Exists() bool {
	_, err := os.Stat(string(g))
	return err == nil
}

// Open makes the group if need be, and opens it for a process to be started in.
func (g Group) Open() (*os.File, error) {
	if err := os.MkdirAll(string(g), 0o755); err != nil {
		return nil, err
	}
	return os.Open(string(g))
}

// AwaitEmpty waits until no process is left in the group or under it.
func (g Group) AwaitEmpty(ctx context.Context) error {
	for {
		events, err := os.ReadFile(filepath.Join(string(g), "cgroup.events"))
		if errors.Is(err, fs.ErrNotExist) || bytes.Contains(events, []byte("populated 0")) {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("processes are still running in %s: %w", g, ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Kill ends every process in the group and under it at once, as a power cut would.
func (g Group) Kill() error {
	err := os.WriteFile(filepath.Join(string(g), "cgroup.kill"), []byte("1"), 0)
	if err != nil && g.Exists() {
		return fmt.Errorf("cannot end the processes of %s: %w", g, err)
	}
	return nil
}

// Remove kills the group's processes, waits for them, and removes it with all the groups under it.
func (g Group) Remove() error {
	// The last process of a machine unmounts its disks, which waits for the host's to be written.
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	if err := g.Kill(); err != nil {
		return err
	}
	if err := g.AwaitEmpty(ctx); err != nil {
		return err
	}
	return g.removeTree()
}

func (g Group) removeTree() error {
	for _, child := range g.Children() {
		if err := child.removeTree(); err != nil {
			return err
		}
	}
	if err := unix.Rmdir(string(g)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot remove the cgroup %s: %w", g, err)
	}
	return nil
}
