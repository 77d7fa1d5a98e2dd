package assistant

import (
	"context"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

// CheckIdle returns a *Busy if a run holds the deployment. It spares a front end a plan that Start
// would refuse.
func (a *Assistant) CheckIdle(ctx context.Context, name string) error {
	last, err := orNothing(read(ctx, a, func(s *store.Store) (report.Run, error) { return s.LastRun(ctx, normal(name)) }))
	if err == nil && last.State == report.RunRunning {
		return &Busy{last}
	}
	return err
}

// reserve sets room on the disk aside, or lets a removal use it until the returned unlock is called.
func reserve(s *store.Store, p *Plan, unlock func()) func() {
	if !p.Report.Removal {
		s.KeepReserve()
		return unlock
	}
	stop := s.SpendReserve()
	return func() {
		stop()
		unlock()
	}
}

// repeatsRemoval reports whether the last run was a removal that failed. No host may hold up two.
func (p *Plan) repeatsRemoval() bool {
	return p.Report.Removal && p.before.lastRun.Removal && p.before.lastRun.State == report.RunFailed
}
