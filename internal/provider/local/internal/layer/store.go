// Package layer keeps the layers that machines stand on, and knows which machines those are.
// Several supervisors can share one store.
package layer

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Within a layer's folder. All can read what it is and who uses it, but a system's files include
// set-user-id programs, so only root can enter closedName.
const (
	aboutName  = "about.json"
	usersName  = "users"
	closedName = "closed"
	filesName  = "files"
)

// trashPrefix starts the name of a folder that is being removed.
const trashPrefix = ".trash-"

// A Store is a folder of layers. A layer gets its name once it is whole, and never changes.
type Store string

// In returns the store of a cache.
func In(cache string) Store { return Store(filepath.Join(cache, "layers")) }

// A Layer is the outcome of one build.
type Layer struct {
	// ID is the key of what was built, and a mark that tells one build of it from the next.
	ID             string
	Parent         string
	Components     []string
	Bytes          int64
	Built, Expires time.Time
	// Failure, if set, says why there are no files.
	Failure string
	// Machines counts its users.
	Machines int `json:"-"`
}

// NewID names a build.
func NewID(key string) string { return key + "-" + strings.ToLower(rand.Text()[:6]) }

// expired distrusts a layer from the future, which would otherwise outlive a clock's mistake.
func (l Layer) expired(now time.Time) bool {
	return !now.Before(l.Expires) || now.Before(l.Built.Add(-time.Hour))
}

// A User is a machine. It holds its layers until it lets go of them, or its Folder is gone.
type User struct {
	// Name is unique on the host.
	Name, Folder string
}

func (s Store) path(names ...string) string { return filepath.Join(string(s), filepath.Join(names...)) }

// Files returns the folder that goes under an overlay.
func (s Store) Files(id string) string { return s.path(id, closedName, filesName) }

// List returns the layers, oldest first. It needs no lock and no rights.
func (s Store) List() ([]Layer, error) {
	entries, err := os.ReadDir(string(s))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the layers: %w", err)
	}
	var layers []Layer
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			layers = append(layers, s.read(entry.Name()))
		}
	}
	slices.SortStableFunc(layers, func(a, b Layer) int { return a.Built.Compare(b.Built) })
	return layers, nil
}

// read gives a damaged layer as one that has expired.
func (s Store) read(id string) Layer {
	var l Layer
	encoded, err := os.ReadFile(s.path(id, aboutName))
	if err != nil || json.Unmarshal(encoded, &l) != nil {
		l = Layer{Failure: "its " + aboutName + " cannot be read"}
	}
	l.ID = id
	users, _ := os.ReadDir(s.path(id, usersName))
	for _, user := range users {
		// What cannot be looked at, such as another user's home, is taken to be there.
		folder, _ := os.ReadFile(s.path(id, usersName, user.Name()))
		if _, err := os.Lstat(string(folder)); len(folder) == 0 || !errors.Is(err, fs.ErrNotExist) {
			l.Machines++
		}
	}
	return l
}

// locked runs work while no layer gains a user or loses its name. The lock dies with its process.
func (s Store) locked(ctx context.Context, work func() error) error {
	lock := flock.New(s.path(".lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	return work()
}

// Take returns the newest build of a key, unless it has expired, and holds it for a user.
func (s Store) Take(ctx context.Context, key string, user User) (taken Layer, found bool, err error) {
	err = s.locked(ctx, func() error {
		layers, err := s.List()
		for _, l := range layers {
			if strings.HasPrefix(l.ID, key+"-") && !l.expired(time.Now()) {
				taken, found = l, true
			}
		}
		if !found || taken.Failure != "" {
			return err
		}
		return hold(s.path(taken.ID), user)
	})
	return taken, found, err
}

// Hold holds layers for a user, whatever their age. Its error is fs.ErrNotExist if one is gone.
func (s Store) Hold(ctx context.Context, ids []string, user User) error {
	return s.locked(ctx, func() (failures error) {
		for _, id := range ids {
			failures = errors.Join(failures, hold(s.path(id), user))
		}
		return failures
	})
}

func hold(layer string, user User) error {
	path := filepath.Join(layer, usersName, user.Name)
	if folder, _ := os.ReadFile(path); string(folder) == user.Folder {
		return nil
	}
	return writeDurably(path, []byte(user.Folder))
}

// Release lets go of all that a user holds.
func (s Store) Release(user User) (failures error) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if entry.IsDir() {
			failures = errors.Join(failures, os.RemoveAll(s.path(entry.Name(), usersName, user.Name)))
		}
	}
	return failures
}

// Add moves files, which are on disk already, into the store as a layer that a user holds. It works
// in the folder above them. Of a failure, only the description is kept.
func (s Store) Add(l Layer, files string, user User) error {
	staged := filepath.Join(filepath.Dir(files), "layer")
	encoded, err := json.MarshalIndent(l, "", "  ")
	if err == nil {
		err = errors.Join(
			os.MkdirAll(filepath.Join(staged, usersName), 0o755), os.Mkdir(filepath.Join(staged, closedName), 0o700),
			writeDurably(filepath.Join(staged, aboutName), encoded))
	}
	if err == nil && l.Failure == "" {
		err = errors.Join(os.Rename(files, filepath.Join(staged, closedName, filesName)), syncPath(filepath.Join(staged, closedName)), hold(staged, user))
	}
	if err != nil {
		return err
	}
	return errors.Join(os.Rename(staged, s.path(l.ID)), syncPath(string(s)))
}

// Prunable returns what Prune would remove.
func (s Store) Prunable(all bool) ([]Layer, error) {
	layers, err := s.List()
	return slices.DeleteFunc(layers, func(l Layer) bool { return l.Machines > 0 || !all && !l.expired(time.Now()) }), err
}

// Prune removes the layers that have no user: those that have expired, or all. A layer loses its
// name first, so a removal that is cut short leaves nothing that could be used, and the next ends it.
func (s Store) Prune(ctx context.Context, all bool) error {
	err := s.locked(ctx, func() error {
		layers, err := s.Prunable(all)
		for _, l := range layers {
			err = errors.Join(err, os.Rename(s.path(l.ID), s.path(trashPrefix+l.ID)))
		}
		return errors.Join(err, syncPath(string(s)))
	})
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), trashPrefix) {
			err = errors.Join(err, os.RemoveAll(s.path(entry.Name())))
		}
	}
	return err
}

func writeDurably(path string, content []byte) error {
	if err := os.WriteFile(path, content, 0o644); err != nil {
		return err
	}
	return errors.Join(syncPath(path), syncPath(filepath.Dir(path)))
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
