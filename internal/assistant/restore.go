package assistant

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/offsite"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
)

// A RestoreRequest asks for a backup to replace the data of a deployment, which need not be the one
// that it was taken from.
type RestoreRequest struct {
	Deployment string
	BackupSource
	// Services, if given, limits it to these services of the backup, each to the service that it goes into.
	Services map[string]string
}

// PlanRestore plans a restore, for Start. Report.DataLoss lists what it replaces, so Start needs
// AllowDataLoss; Report.Backup describes the backup. All of it is verified before anything changes.
func (a *Assistant) PlanRestore(ctx context.Context, r RestoreRequest) (*Plan, error) {
	begin := a.restoreFile
	if r.isOffsite() {
		begin = a.restoreOffsite
	}
	x, err := begin(ctx, r)
	if err != nil {
		return nil, err
	}
	p, backup := x.Plan, x.backup
	loads, warnings, err := p.match(backup, r.Services)
	if err != nil {
		return nil, err
	}
	x.rendering, p.tidy = p.renderer(), x.supply.close
	p.then(x.supply.verifying(loads))
	if err := x.whilePaused(loads, func() error {
		for _, l := range loads {
			loading := func(work *render.Work) schedule.Step { return x.supply.loading(l.part.Name, work) }
			if err := x.addLoad("restore", l.into, loading); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	p.describeErrand(report.Restoring, "Restoring "+p.before.stored.Name, func(r *report.Plan) {
		r.Backup, r.Warnings = new(brief(*backup)), slices.Concat(x.warnings, warnings)
		for _, l := range loads {
			r.DataLoss = append(r.DataLoss, fmt.Sprintf("%s is replaced with %s of %s, as of %s",
				l.into.Name(), l.part.Name, backup.Contents.Deployment, backup.Contents.Created.UTC().Format(time.DateTime+" MST")))
		}
	})
	a.backUpBeforeRestore(ctx, p)
	return p, nil
}

func (a *Assistant) backUpBeforeRestore(ctx context.Context, p *Plan) {
	// A restore that stopped halfway took its backup, and has left nothing worth another.
	if last := p.before.decisive; last.Errand != report.Restoring || last.State == report.RunDone {
		a.backUpFirst(ctx, p, offsite.BeforeRestore)
	}
}

const verifyTitle = "verify the backup"

// A supply is where the data of a restore comes from.
type supply interface {
	// verifying returns the step that reads it against its checksums.
	verifying([]load) schedule.Step
	// loading returns the step, yet to be worded, that gives a part to the work that loads it.
	loading(part string, work *render.Work) schedule.Step
	close()
}
