package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrLocked is returned while another run holds a deployment.
var ErrLocked = errors.New("the deployment is locked")

// Lock takes the deployment of that name for one run. The lock dies with its process. A team has
// no use for it, since its runs outlive processes.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	// Locked holds the file for an instant, and a run for a moment after its last event.
	patience, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(s.home, LockFolder, name))
	if _, err := lock.TryLockContext(patience, 10*time.Millisecond); err != nil {
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			return nil, ErrLocked
		}
		return nil, err
	}
	return func() { lock.Close() }, nil
}

func (e *fileEngine) held(_ context.Context, name string) (bool, error) {
	lock := flock.New(filepath.Join(e.home, LockFolder, name), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !free, err
}
