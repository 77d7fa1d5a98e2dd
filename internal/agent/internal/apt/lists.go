package apt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	listsFolder = "var/lib/apt/lists"
	listsLife   = 24 * time.Hour
)

// updateIfStale reports whether it tried. Old lists that cannot be updated are still worth using.
func (m *Manager) updateIfStale(ctx context.Context) (tried bool, err error) {
	if m.hasLists() && !m.listsAreStale(time.Now()) {
		return false, nil
	}
	err = m.update(ctx)
	if _, failed := errors.AsType[*failure](err); failed && m.hasLists() {
		m.log.Say("%v; going on with the lists that are there", err)
		return true, nil
	}
	return true, err
}

func (m *Manager) hasLists() bool { return !m.lastChange(listsFolder + "/*_Packages*").IsZero() }

// listsAreStale goes by the folder, since the lists themselves bear the server's times.
func (m *Manager) listsAreStale(now time.Time) bool {
	updated := m.lastChange(listsFolder)
	return now.Sub(updated) > listsLife || m.lastChange("etc/apt/sources.list", "etc/apt/sources.list.d/*").After(updated)
}

func (m *Manager) update(ctx context.Context) error {
	if err := m.run(ctx, "updating the package lists", listLocks, aptGet("update")); err != nil {
		return fmt.Errorf("cannot update the package lists: %w", err)
	}
	return os.Chtimes(filepath.Join(m.root, listsFolder), time.Time{}, time.Now())
}

// lastChange is zero if no file matches.
func (m *Manager) lastChange(patterns ...string) time.Time {
	var last time.Time
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(m.root, pattern))
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.ModTime().After(last) {
				last = info.ModTime()
			}
		}
	}
	return last
}
