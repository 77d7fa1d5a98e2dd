//go:build linux

package supervisor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/cgroup"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/layer"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

// releaseStopped releases a deployment that has no supervisor. It sets nothing up, so it works on a
// host where a supervisor cannot start.
func releaseStopped(folder protocol.Folder, cache string) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*haltTime)
	defer cancel()
	lock := lockOf(folder)
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("the last supervisor is still halting (see %s): %w", folder.Log(), err)
	}
	defer lock.Close()
	s := &supervisor{folder: folder, layers: layer.In(cache), machines: map[string]*machine{}}
	if s.group, err = cgroup.OfUnit(folder.Unit()); err != nil {
		return err
	}
	if err := errors.Join(s.group.Kill(), s.clearGroups()); err != nil {
		return err
	}
	return errors.Join(s.release(context.Background()), os.RemoveAll(scratchOf(folder, cache)))
}

// release removes the machines, and the folders that only root can remove.
func (s *supervisor) release(ctx context.Context) error {
	// Disks without a record are those of machines that were half made.
	disks, _ := os.ReadDir(s.folder.Disks())
	names := s.names(func(*machine) bool { return true })
	for _, disk := range disks {
		if disk.IsDir() {
			names = append(names, disk.Name())
		}
	}
	failures := make([]error, len(names))
	var group sync.WaitGroup
	for i, name := range names {
		group.Go(func() { failures[i] = s.destroy(ctx, name) })
	}
	group.Wait()
	if err := errors.Join(failures...); err != nil {
		return err
	}
	if err := s.deleteVolumes(disks); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(s.folder.Records()), os.RemoveAll(s.folder.Disks()))
}
