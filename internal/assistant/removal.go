package assistant

import (
	"context"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/store"
)

// PlanRemoval plans the removal of a deployment. It needs no agent to answer.
func (a *Assistant) PlanRemoval(ctx context.Context, name string) (*Plan, error) {
	p, err := a.planRemoval(ctx, name, false)
	return a.guardRemoval(ctx, p, err)
}

// planRemoval, if thorough, has every instance leave its states before its machine goes.
func (a *Assistant) planRemoval(ctx context.Context, name string, thorough bool) (*Plan, error) {
	d, targets, err := a.find(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := d.checkUnprotected(); err != nil {
		return nil, err
	}
	for _, i := range d.inventory.Instances {
		i.AlwaysLeave = i.AlwaysLeave || thorough
	}
	p := &Plan{before: d, targets: targets, settings: d.targets(), seen: &observe.Observation{}, layout: placement.Empty(), values: d.revision.Values}
	if err := checkScopes(ctx, targets, p.settings); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(d.inventory.MachineList(), func(m *inventory.Machine) bool { return m.Owned }) ||
		slices.ContainsFunc(d.inventory.InstanceList(), func(i *inventory.Instance) bool { return i.AlwaysLeave }) {
		if p.seen, err = observe.Deployment(ctx, targets, d.credentials(), d.inventory); err != nil {
			return nil, err
		}
	}
	if p.steps, err = schedule.Removal(p.renderer(), p.seen, targets); err != nil {
		return nil, err
	}
	p.Report = describe(p)
	return p, nil
}

// Protected refuses the removal of a deployment whose design says "protect: true".
type Protected struct {
	Name string
}

func (e *Protected) Error() string {
	return e.Name + ` is protected, so it is not removed; to lift that, take "protect: true" out of its design and deploy the design again`
}

func (e *Protected) failure() report.Failure {
	return report.Failure{Code: "protected", Exit: report.ExitNo, Message: e.Error()}
}

// checkUnprotected goes by the last design that a run began with, whether or not that finished.
func (d *deployment) checkUnprotected() error {
	if last := d.design(); last != nil && last.Protect {
		return &Protected{d.stored.Name}
	}
	return nil
}

// repeatsRemoval reports whether the last run was a removal that failed. No host may hold up two.
func (p *Plan) repeatsRemoval() bool {
	return p.Report.Removal && p.before.lastRun.Removal && p.before.lastRun.State == report.RunFailed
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
