//go:build linux

// Package image keeps what machines are made from: a base system that is bootstrapped once and never
// changes, package lists that are refreshed, and layers. Several supervisors can share one store.
package image

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/cgroup"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/layer"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/relay"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/sandbox"
)

// A Store is a folder of images, with the means to fill it.
type Store struct {
	// Folder holds finished images. Scratch is this supervisor's own, on the same filesystem.
	Folder, Scratch string
	// Layers is on that filesystem too.
	Layers layer.Store
	// Builds run under Group and in Network, where Relay answers at RelayURL.
	Group    cgroup.Group
	Network  *os.File
	Relay    *relay.Relay
	RelayURL string
}

// Path returns the folder of an image.
func (s *Store) Path(name string) string { return filepath.Join(s.Folder, name) }

// Has tells whether an image is there. One that is there is whole.
func (s *Store) Has(name string) bool {
	_, err := os.Stat(s.Path(name))
	return err == nil
}

// lock waits for the sole use of an image. The lock dies with its process.
func (s *Store) lock(ctx context.Context, name string) (*flock.Flock, error) {
	lock := flock.New(s.Path(name) + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	return lock, nil
}

// build has fill make a folder within an empty one, and then puts it in the place of an image.
func (s *Store) build(name, result string, fill func(work string) error) error {
	work, err := os.MkdirTemp(s.Scratch, "build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := fill(work); err != nil {
		return err
	}
	if err := syncFilesystem(work); err != nil {
		return err
	}
	if s.Has(name) {
		if err := os.Rename(s.Path(name), filepath.Join(work, "previous")); err != nil {
			return err
		}
	}
	return os.Rename(filepath.Join(work, result), s.Path(name))
}

// syncFilesystem puts files on disk, which must come before the name that says that they are whole.
func syncFilesystem(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(unix.Syncfs(int(folder.Fd())), folder.Close())
}

func (s *Store) run(ctx context.Context, spec sandbox.Spec) error {
	group := s.Group.Child(filepath.Base(spec.Work))
	defer context.AfterFunc(ctx, func() { _ = group.Kill() })()
	return sandbox.Run(ctx, spec, sandbox.Place{Group: group, Network: s.Network, Log: filepath.Join(spec.Work, "log")})
}

// A File is one that is put into a system.
type File struct {
	Path, Content string
	Mode          os.FileMode
}

// Write writes files under a root to which no machine has had access.
func Write(root string, files ...File) error {
	for _, file := range files {
		path := filepath.Join(root, file.Path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		// Each write is durable, since a machine whose host key is lost cannot be reached again.
		handle, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, file.Mode)
		if err != nil {
			return err
		}
		_, err = handle.WriteString(file.Content)
		if err := errors.Join(err, handle.Sync(), handle.Close()); err != nil {
			return err
		}
	}
	return nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:8])
}
