package assistant

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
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
	if p.Report.Errand != "" {
		return a.startErrand(ctx, p, options)
	}
	if err := a.CheckTarget(ctx, p); err != nil {
		return nil, err
	}
	s, err := a.store(ctx)
	if err != nil {
		return nil, err
	}
	unlock, err := lock(ctx, s, p)
	if err != nil {
		return nil, err
	}
	unlock = reserve(s, p, unlock)
	journal, err := a.begin(ctx, s, p)
	if err != nil {
		unlock()
		return nil, err
	}
	return a.launch(ctx, s, journal, unlock, func(ctx context.Context, r *Run) error { return a.execute(ctx, s, r, journal, p, options) }), nil
}

// launch does a run's work in the background, and then unlocks its deployment.
func (a *Assistant) launch(ctx context.Context, s *store.Store, journal *store.Journal, unlock func(), work func(context.Context, *Run) error) *Run {
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	r := &Run{ID: journal.Run(), cancel: cancel, done: make(chan struct{})}
	a.track(r)
	go obeyStopRequests(running, s, r)
	go func() {
		defer a.untrack(r)
		defer close(r.done)
		defer unlock()
		defer cancel()
		r.err = work(running, r)
	}()
	return r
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

// lock takes the deployment, if no run has touched it since the plan was made.
func lock(ctx context.Context, s *store.Store, p *Plan) (unlock func(), err error) {
	name := p.Report.Name
	unlock, lockErr := s.Lock(ctx, name)
	if lockErr != nil && !errors.Is(lockErr, store.ErrLocked) {
		return nil, lockErr
	}
	last, err := orNothing(s.LastRun(ctx, name))
	if lockErr != nil {
		if err != nil || last.State != report.RunRunning {
			last = report.Run{Deployment: name}
		}
		return nil, &Busy{last}
	}
	if err == nil && (last.ID != p.before.lastRun.ID || p.before.lastRun.State == report.RunRunning) {
		err = ErrStalePlan
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// begin records the deployment, readies the providers, and only then records the revision and the
// run. Repairs and backups take the newest revision for what was deployed.
func (a *Assistant) begin(ctx context.Context, s *store.Store, p *Plan) (*store.Journal, error) {
	fresh, revision := p.before.stored == nil, p.before.revision.Number
	if p.design != nil {
		if err := recordDeployment(ctx, s, p); err != nil {
			return nil, err
		}
	}
	for _, id := range p.targets.IDs() {
		if len(p.steps) == 0 {
			break
		}
		if err := p.targets[id].Provider.Prepare(ctx, p.before.stored.ID); err != nil {
			if fresh {
				abandon(context.WithoutCancel(ctx), s, p)
			}
			return nil, err
		}
	}
	if p.design != nil {
		var err error
		if revision, err = recordRevision(ctx, s, p); err != nil {
			return nil, err
		}
	}
	return s.BeginRun(ctx, p.before.stored, revision, p.Report, a.actor(ctx))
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
func recordDeployment(ctx context.Context, s *store.Store, p *Plan) error {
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
	d.Targets = p.settings
	if err := s.PutDeployment(ctx, d); err != nil {
		return err
	}
	p.before.stored = d
	return nil
}

// recordRevision stores the plan's revision, and returns its number.
func recordRevision(ctx context.Context, s *store.Store, p *Plan) (int, error) {
	if p.before.revision.Number > 0 {
		if err := s.ForgetOldFiles(ctx, p.before.stored.ID); err != nil {
			return 0, err
		}
	}
	return s.AddRevision(ctx, p.before.stored.ID, &store.Revision{
		Design: designText(p.design), Origin: p.origin, Values: p.valuesToKeep(), Logins: p.logins(),
	}, p.componentFiles())
}

func designText(d *design.Design) string {
	if d.Source != nil {
		return string(d.Source)
	}
	return string(d.Marshal())
}

// valuesToKeep adds, to the plan's values, those that cannot be worked out again for a service that
// still has an instance. Its removal may fail, and the service may be put back.
func (p *Plan) valuesToKeep() *filler.Values {
	running := map[string]bool{design.BackupsName: true} // backups outlast their schedule, so their password does
	for _, i := range p.before.inventory.Instances {
		running[i.Service] = true
	}
	values := slices.Clone(p.values.All())
	for _, old := range p.before.revision.Values.All() {
		service, _, _ := strings.Cut(old.Name, ".")
		irreplaceable := old.Origin == filler.FromGenerator || old.Origin == filler.FromAnswer
		if now, _ := p.values.Get(old.Name); now.Name == "" && running[service] && irreplaceable {
			values = append(values, old)
		}
	}
	return filler.NewValues(values)
}

func (p *Plan) logins() []string {
	var names []string
	for _, s := range p.layout.Topology.Services {
		for _, v := range s.Component.Variables {
			if v.Login {
				names = append(names, s.Name+"."+v.Name)
			}
		}
	}
	return names
}

func (p *Plan) componentFiles() map[string][]byte {
	files := map[string][]byte{}
	for digest, content := range p.values.Archives() {
		files[".archives/"+digest] = content
	}
	for _, s := range p.layout.Topology.Services {
		for path, content := range s.Component.Files {
			files[s.Component.Name+"/"+path] = content
		}
	}
	return files
}
