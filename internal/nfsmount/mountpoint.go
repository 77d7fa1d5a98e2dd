package nfsmount

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// probeTime bounds the question to an existing mount: a dead one fails at once, a live one may wait for its server.
const probeTime = 2 * time.Second

var errOccupied = errors.New("a live filesystem is already mounted there; stop the program that serves it first")

// prepareMountpoint clears dead mounts from path, and makes the directory if it is missing.
func prepareMountpoint(path string, sup supervisor) error {
	for {
		dead, err := inspectMountpoint(path)
		if err != nil {
			return err
		}
		if !dead {
			return os.MkdirAll(path, 0o755)
		}
		if err := unix.Unmount(path, unix.MNT_DETACH); err != nil {
			return fmt.Errorf("cannot clear the dead mount there: %w", err)
		}
		sup.report("cleared a dead mount on " + path)
	}
}

// inspectMountpoint tells whether path holds a FUSE mount whose program is gone, or why it cannot be mounted on.
func inspectMountpoint(path string) (dead bool, err error) {
	probe := make(chan error, 1)
	go func() { probe <- probeMountpoint(path) }()
	select {
	case err = <-probe:
	case <-time.After(probeTime):
		err = errOccupied
	}
	switch {
	case errors.Is(err, unix.ENOTCONN), errors.Is(err, unix.ECONNABORTED):
		return true, nil
	case errors.Is(err, unix.ENOENT):
		return false, nil
	}
	return false, err
}

func probeMountpoint(path string) error {
	// Unlike stat, statfs is never answered from the kernel's cache.
	var filesystem unix.Statfs_t
	if err := unix.Statfs(path, &filesystem); err != nil {
		return err
	}
	var file unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, path, unix.AT_STATX_DONT_SYNC, unix.STATX_TYPE, &file); err != nil {
		return err
	}
	if file.Mode&unix.S_IFMT != unix.S_IFDIR {
		return unix.ENOTDIR
	}
	shared := filesystem.Type == unix.FUSE_SUPER_MAGIC || filesystem.Type == unix.NFS_SUPER_MAGIC
	if shared && file.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 {
		return errOccupied
	}
	return nil
}
