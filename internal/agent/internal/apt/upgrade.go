package apt

import (
	"context"
	"fmt"
)

// Upgrade takes every update that the lists on the machine offer, with any new package that one
// needs. It removes none, keeps those on hold, and starts or stops no service.
func (m *Manager) Upgrade(ctx context.Context) error {
	upgrader := *m
	upgrader.upgrading = true
	err := m.withoutServices(func() error {
		if err := upgrader.finishInterrupted(ctx); err != nil {
			return err
		}
		return upgrader.run(ctx, "installing the updates", dpkgLocks, aptGet("upgrade", "--with-new-pkgs", "--no-remove"))
	})
	if err != nil {
		return fmt.Errorf("cannot install the updates: %w", err)
	}
	return nil
}
