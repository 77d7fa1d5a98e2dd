package assistant

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/lipari-deploy/lipari/internal/report"
)

// Statuses checks the named deployments, a few at a time, or all if none is named. Then one that
// cannot be checked hides no other, and is shown as degraded.
func (a *Assistant) Statuses(ctx context.Context, names ...string) (all []*report.Status, err error) {
	check := a.Status
	if len(names) == 0 {
		check = a.statusOrCause
		if names, err = a.Names(ctx); err != nil {
			return nil, err
		}
	}
	all = make([]*report.Status, len(names))
	var checks errgroup.Group
	checks.SetLimit(4)
	for i, name := range names {
		checks.Go(func() (err error) {
			all[i], err = check(ctx, name)
			return err
		})
	}
	return all, checks.Wait()
}

func (a *Assistant) statusOrCause(ctx context.Context, name string) (*report.Status, error) {
	status, cause := a.Status(ctx, name)
	if cause == nil || ctx.Err() != nil {
		return status, cause
	}
	if status, _ = a.Recorded(ctx, name); status == nil {
		status = &report.Status{Name: name, State: report.Ready, Machines: []report.Machine{}, Bindings: []report.Binding{}, Endpoints: []report.Endpoint{}}
	}
	if status.State == report.Ready {
		status.State = report.Degraded
	}
	status.Problems = append(status.Problems, "it cannot be checked: "+cause.Error())
	return status, nil
}
