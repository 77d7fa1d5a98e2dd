// Package apt installs and removes Debian packages with nobody at the keyboard.
package apt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent/internal/transcript"
)

// A Manager changes the packages of a machine. One may be at work at a time.
type Manager struct {
	log *transcript.Transcript
	// root precedes the paths that the manager itself reads and writes.
	root string
	// lockPatience bounds each wait for another program's lock.
	lockPatience time.Duration
	upgrading    bool
}

// New returns the manager of this machine.
func New(log *transcript.Transcript) *Manager {
	return &Manager{log: log, root: "/", lockPatience: 10 * time.Minute}
}

// Install installs those of the packages that are missing, and starts no service. A name may carry
// ":ARCHITECTURE" and "=VERSION". It never removes a package to make room for another.
func (m *Manager) Install(ctx context.Context, names []string) error {
	missing, err := filter(ctx, names, func(d database, name string) bool { return !d.installed(name) })
	if err == nil && len(missing) > 0 {
		names = missing
		err = m.withoutServices(func() error { return m.install(ctx, missing) })
	}
	if err != nil {
		return fmt.Errorf("cannot install %s: %w", strings.Join(names, ", "), err)
	}
	return nil
}

// Remove removes those of the packages that are present, and keeps their settings and data.
func (m *Manager) Remove(ctx context.Context, names []string) error {
	present, err := filter(ctx, names, database.present)
	if err == nil && len(present) > 0 {
		err = m.remove(ctx, present)
	}
	if err != nil {
		return fmt.Errorf("cannot remove %s: %w", strings.Join(names, ", "), err)
	}
	return nil
}

func (m *Manager) install(ctx context.Context, names []string) error {
	if err := m.finishInterrupted(ctx); err != nil {
		return err
	}
	updated, err := m.updateIfStale(ctx)
	if err != nil {
		return err
	}
	doing := "installing " + strings.Join(names, ", ")
	args := aptGet(slices.Concat([]string{"install", "--no-remove"}, names)...)
	err = m.run(ctx, doing, dpkgLocks, args)
	if failure, ok := errors.AsType[*failure](err); ok && failure.blamesLists && !updated {
		if err := m.update(ctx); err != nil {
			return errors.Join(failure, err)
		}
		return m.run(ctx, doing, dpkgLocks, args)
	}
	return err
}

// remove runs without the policy, which would keep a package from stopping its own service.
func (m *Manager) remove(ctx context.Context, names []string) error {
	if err := m.withoutServices(func() error { return m.finishInterrupted(ctx) }); err != nil {
		return err
	}
	return m.run(ctx, "removing "+strings.Join(names, ", "), dpkgLocks, aptGet(append([]string{"remove"}, names...)...))
}

// finishInterrupted completes what a cut dpkg left. If it cannot, the work goes on: that may be the
// removal of the very package at fault, and otherwise apt explains what is in its way.
func (m *Manager) finishInterrupted(ctx context.Context) error {
	// While another dpkg is at work, its packages look unfinished.
	if err := m.awaitLocks(ctx, dpkgLocks); err != nil {
		return err
	}
	packages, err := readDatabase(ctx)
	if err != nil || (!packages.unfinished() && !m.hasPendingUpdates()) {
		return err
	}
	const doing = "finishing an interrupted installation"
	err = m.run(ctx, doing, dpkgLocks, []string{"dpkg", "--force-confdef", "--force-confold", "--configure", "--pending"})
	if torn := packages.torn(); err != nil || len(torn) > 0 {
		err = m.run(ctx, doing, dpkgLocks, aptGet(append([]string{"install", "--fix-broken", "--no-remove", "--reinstall"}, torn...)...))
	}
	if _, failed := errors.AsType[*failure](err); failed {
		m.log.Say("cannot finish the interrupted installation: %v", err)
		return nil
	}
	return err
}
