package assistant

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/lipari-deploy/lipari/internal/report"
)

// Statuses checks the named deployments, a few at a time, or all if none is named.
func (a *Assistant) Statuses(ctx context.Context, names ...string) (all []*report.Status, err error) {
	if len(names) == 0 {
		if names, err = a.Names(ctx); err != nil {
			return nil, err
		}
	}
	all = make([]*report.Status, len(names))
	var checks errgroup.Group
	checks.SetLimit(4)
	for i, name := range names {
		checks.Go(func() (err error) {
			all[i], err = a.Status(ctx, name)
			return err
		})
	}
	return all, checks.Wait()
}
