package assistant

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/sshlink"
	"github.com/lipari-deploy/lipari/internal/store"
)

// RunOptions say how to run a plan.
type RunOptions struct {
	// Parallel bounds the steps that run at once. 0 sets no bound.
	Parallel int
	// AllowDataLoss consents to what the plan lists under DataLoss.
	AllowDataLoss bool
	// ForceRemoval goes on when a component's leave or unbind actions fail.
	ForceRemoval bool
	// NoRollback leaves a failed change as it is, to be looked at.
	NoRollback bool
	// Reviewed, if set, is the fingerprint of the plan that a person agreed to. Any other is refused.
	Reviewed string
}

// idLength gives a deployment's id 60 random bits.
const idLength = 12

// Start begins a run, which goes on when ctx ends. It may ask for a password on the terminal.
func (a *Assistant) Start(ctx context.Context, p *Plan, options RunOptions) (*Run, error) {
	if options.Reviewed != "" && options.Reviewed != p.Report.Fingerprint {
		return nil, ErrStalePlan
	}
	if err := p.startable(options); err != nil {
		return nil, err
	}
	if p.Report.Errand == "" {
		if err := a.CheckTarget(ctx, p); err != nil {
			return nil, err
		}
	}
	s, err := a.store(ctx)
	if err != nil {
		return nil, err
	}
	options.ForceRemoval = options.ForceRemoval || p.repeatsRemoval()
	j := &job{Assistant: a, store: s, plan: p, options: options, actor: a.actor(ctx), nonce: rand.Text()}
	if a.team != nil {
		return a.team.start(ctx, j)
	}
	return a.startHere(ctx, s, j)
}

func (p *Plan) startable(options RunOptions) error {
	if len(p.Missing) > 0 {
		var names []string
		for _, q := range p.Missing {
			names = append(names, q.ID)
		}
		return refuse("set it in the design", "there is no value for %s", strings.Join(names, ", "))
	}
	if len(p.Report.DataLoss) > 0 && !p.Report.Removal && !options.AllowDataLoss {
		return &DataLoss{p.Report.DataLoss}
	}
	return nil
}

// lock takes a deployment, or returns a *Busy if a run has it.
func lock(ctx context.Context, s *store.Store, name string) (unlock func(), err error) {
	unlock, err = s.Lock(ctx, name)
	if errors.Is(err, store.ErrLocked) {
		return nil, busy(ctx, s, name)
	}
	return unlock, err
}

// busy names the run that holds a deployment, if that is on record yet.
func busy(ctx context.Context, s *store.Store, name string) *Busy {
	last, err := s.LastRun(ctx, name)
	if err != nil || last.State != report.RunRunning {
		last = report.Run{Deployment: name}
	}
	return &Busy{last}
}

// checkCurrent refuses a plan if a run has touched its deployment since. The caller holds that.
func (p *Plan) checkCurrent(ctx context.Context, s *store.Store) error {
	last, err := orNothing(s.LastRun(ctx, p.Report.Name))
	if err == nil && (last.ID != p.before.lastRun.ID || p.before.lastRun.State == report.RunRunning) {
		return ErrStalePlan
	}
	return err
}

// begin records the deployment, readies the providers, and only then records the revision and the
// run. Repairs and backups take the newest revision for what was deployed.
func (j *job) begin(ctx context.Context) error {
	p, fresh := j.plan, j.plan.before.stored == nil
	if p.design != nil {
		if err := j.recordDeployment(ctx, j.store); err != nil {
			return err
		}
	}
	for _, id := range p.targets.IDs() {
		if len(p.steps) == 0 || p.Report.Errand != "" { // an errand needs nothing of the providers
			break
		}
		if err := p.targets[id].Provider.Prepare(ctx, p.before.stored.ID); err != nil {
			if fresh {
				abandon(context.WithoutCancel(ctx), j.store, p)
			}
			return err
		}
	}
	beginning, err := j.beginning(ctx, j.store)
	if err == nil {
		j.journal, err = j.store.BeginRun(ctx, beginning)
	}
	return err
}

// beginning records the plan's revision, if it has one, and returns what to record of the run.
func (j *job) beginning(ctx context.Context, s *store.Store) (b store.Beginning, err error) {
	p := j.plan
	if j.revision = p.before.revision.Number; p.design != nil {
		if j.revision, err = recordRevision(ctx, s, p); err != nil {
			return b, err
		}
	}
	b = store.Beginning{Deployment: p.before.stored, Revision: j.revision, Plan: p.Report, Actor: j.actor, Ticket: j.ticket}
	if j.ticket != "" {
		b.Script, err = j.writeScript()
	}
	return b, err
}

// abandon forgets a deployment that never got under way, if nothing of it is left. Otherwise it
// stays listed, for "down".
func abandon(ctx context.Context, s *store.Store, p *Plan) {
	for _, t := range p.targets {
		if t.Provider.Release(ctx, p.before.stored.ID) != nil {
			return
		}
	}
	if s.ForgetDeployment(ctx, p.before.stored.ID) == nil {
		p.before.stored = nil
	}
}

// recordDeployment stores the plan's deployment, with its targets.
func (j *job) recordDeployment(ctx context.Context, s *store.Store) error {
	p := j.plan
	d := p.before.stored
	if d == nil {
		private, authorized, err := sshlink.NewKey()
		if err != nil {
			return err
		}
		d = &store.Deployment{
			ID: secret.Generate(idLength).Reveal(), Name: p.design.Name, PrivateKey: secret.New(string(private)), AuthorizedKey: authorized,
		}
	}
	if d.Targets = p.settings; j.team != nil {
		bindToHome(d.Targets, j.team.home)
	}
	if err := s.PutDeployment(ctx, d); err != nil {
		return err
	}
	p.before.stored = d
	return nil
}

// CheckIdle returns a *Busy if a run holds the deployment. It spares a front end a plan that Start
// would refuse.
func (a *Assistant) CheckIdle(ctx context.Context, name string) error {
	last, err := orNothing(read(ctx, a, func(s *store.Store) (report.Run, error) { return s.LastRun(ctx, normal(name)) }))
	if err == nil && last.State == report.RunRunning {
		return &Busy{last}
	}
	return err
}
