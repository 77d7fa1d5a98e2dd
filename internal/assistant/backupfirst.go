package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/duty"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/holding"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/offsite"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// A partAt is a part, ready to be saved on the machine of an instance.
type partAt struct {
	offsite.Part
	instance *inventory.Instance
	secrets  []string
}

func (p *Plan) partToSave(h *holding.Holding) (partAt, error) {
	from, err := p.bestCopy(h)
	if err != nil {
		return partAt{}, err
	}
	renderer := p.renderer()
	work, err := renderer.Part(from.Instance, from.Binding, h.Part, agent.StreamOut)
	if err != nil {
		return partAt{}, err
	}
	label := offsite.Label{Name: h.Name(), Component: h.Owner.Component.Name, Format: h.Part.Format, URL: renderer.SiteURL(h.Owner)}
	return partAt{offsite.Part{Label: label, Script: work.Task.Actions[0].Run}, from.Instance, work.Task.Secrets}, nil
}

// savingSteps returns steps to run one after another: one for each stretch of parts on one machine.
func savingSteps(to offsite.Source, reason offsite.Reason, parts []partAt, omitted []string) []schedule.Step {
	var steps []schedule.Step
	var id string
	for len(parts) > 0 {
		saving, i := offsite.Saving{Reason: reason, First: len(steps) == 0}, parts[0].instance
		var names, secrets []string
		for ; len(parts) > 0 && parts[0].instance.Machine == i.Machine; parts = parts[1:] {
			saving.Parts, names, secrets = append(saving.Parts, parts[0].Part), append(names, parts[0].Name), append(secrets, parts[0].secrets...)
		}
		if saving.Last = len(parts) == 0; saving.First {
			saving.Omitted = omitted
		}
		steps = append(steps, schedule.Step{
			Step: stepOn(i, "save", "back up "+strings.Join(names, ", ")+" to "+to.Repository.To),
			Errand: func(ctx context.Context, r schedule.Runner) error {
				if saving.First {
					id = offsite.NewID(to.Deployment, time.Now())
				}
				saving.ID = id
				return r.Perform(ctx, offsiteWork(offsite.Errand{Source: to, Save: &saving}, secrets...))
			},
		})
	}
	return steps
}

// WithoutBackup returns the plan less the backup that it takes first, if any.
func (p *Plan) WithoutBackup() *Plan {
	if p.unguarded != nil {
		return p.unguarded
	}
	return p
}

// guard has a plan from a design begin with a backup, if it puts data at risk.
func (a *Assistant) guard(ctx context.Context, p *Plan, err error) (*Plan, error) {
	if err == nil && p.before.stored != nil && len(p.Missing) == 0 && p.risksData() {
		a.backUpFirst(ctx, p, offsite.BeforeChange)
	}
	return p, err
}

// risksData leaves out a repair, which only puts back what was there.
func (p *Plan) risksData() bool {
	changes := len(p.Report.Changes) > 0 || p.before.unfinishedByHand()
	return len(p.Report.DataLoss) > 0 || changes && slices.ContainsFunc(p.steps, func(s schedule.Step) bool {
		i := p.before.inventory.Instances[s.Instance]
		updates := s.Update && !s.Force && (s.Do == string(planner.Refresh) || s.Do == string(planner.Change))
		return i != nil && len(i.Data) > 0 && (updates || s.Do == schedule.HandOver)
	})
}

// guardRemoval takes a last backup, and says that its password is about to be forgotten.
func (a *Assistant) guardRemoval(ctx context.Context, p *Plan, err error) (*Plan, error) {
	if err != nil || !p.before.hasSchedule() {
		return p, err
	}
	if password, _ := p.values.Get(filler.BackupPassword); password.Origin == filler.FromGenerator {
		p.Report.DataLoss = append(p.Report.DataLoss,
			"the password of the backups, which themselves stay; if you have no copy, first run: "+passwordCommand(p.Report.Name))
	}
	a.backUpFirst(ctx, p, offsite.BeforeChange)
	return p, nil
}

// backUpFirst puts a backup of the deployment as it stands before all other steps of a plan, which
// must have its report. It does nothing where there is no destination. Data that is out of reach is
// left out, with a warning. Any other failure stops the run, so WithoutBackup should be on offer.
func (a *Assistant) backUpFirst(ctx context.Context, p *Plan, reason offsite.Reason) {
	steps, warnings, err := a.precaution(ctx, p, reason)
	if err != nil {
		steps = []schedule.Step{{
			Step: report.Step{Do: "save", Title: "back up the data"}, Errand: func(context.Context, schedule.Runner) error { return err },
		}}
	}
	if len(steps)+len(warnings) == 0 {
		return
	}
	p.unguarded, p.Report = new(*p), new(*p.Report)
	for i := range steps {
		s, save := &steps[i], steps[i].Errand
		if s.ID, s.After, s.Weight = i+1, []int{}, 1; i > 0 {
			s.After = []int{i}
		}
		s.Errand = func(ctx context.Context, r schedule.Runner) error {
			if err := save(ctx, r); err != nil {
				return fmt.Errorf("%w; nothing was changed, and --no-backup goes on without a backup", err)
			}
			return nil
		}
	}
	for shift, i := len(steps), 0; i < len(p.steps); i++ {
		s := p.steps[i]
		s.ID, s.After = s.ID+shift, slices.Clone(s.After)
		for at := range s.After {
			s.After[at] += shift
		}
		if len(s.After) == 0 && shift > 0 {
			s.After = []int{shift}
		}
		steps = append(steps, s)
	}
	p.steps, p.Report.Steps, p.Report.Warnings = steps, nil, slices.Concat(p.Report.Warnings, warnings)
	for _, s := range steps {
		p.Report.Steps = append(p.Report.Steps, s.Step)
	}
	p.Report.Fingerprint = fingerprint(p, p.Report)
}

// precaution works out that backup. The data is as the last revision that was applied in full has
// it, since a run that failed has recorded a newer one. The destination is the newest.
func (a *Assistant) precaution(ctx context.Context, p *Plan, reason offsite.Reason) (steps []schedule.Step, warnings []string, err error) {
	var to offsite.Source
	switch last := p.before.design(); {
	case p.design != nil && p.design.Backups != nil:
		to = p.before.source(p.design.Backups, p.values)
	case last != nil && last.Backups != nil && p.before.hasSchedule():
		to = p.before.source(last.Backups, p.before.revision.Values)
	default:
		return nil, nil, nil
	}
	d := *p.before
	applied, err := orNothing(read(ctx, a, func(s *store.Store) (*store.Revision, error) { return s.AppliedRevision(ctx, d.stored.ID) }))
	if applied != nil {
		d.revision = applied
	} else if err != nil || !d.hasSchedule() {
		return nil, nil, err
	}
	now, err := a.standingAs(ctx, &d, p.targets)
	if err != nil {
		return nil, nil, err
	}
	if now.seen = p.seen; len(p.seen.Machines) == 0 {
		if now.seen, err = observe.Deployment(ctx, p.targets, d.credentials(), d.inventory); err != nil {
			return nil, nil, err
		}
	}
	var parts []partAt
	var omitted []string
	for _, h := range now.boundHoldings() {
		if _, err := now.bestCopy(h); err != nil {
			omitted, warnings = append(omitted, h.Name()), append(warnings, h.Name()+" cannot be backed up first, since it is out of reach")
			continue
		}
		part, err := now.partToSave(h)
		if err != nil {
			return nil, nil, err
		}
		if part.Optional = now.ailing(h.Keeper, map[*topology.Service]bool{}); part.Optional {
			warnings = append(warnings, h.Name()+" is backed up first only if it can be read, since what holds it is not well")
		}
		parts = append(parts, part)
	}
	return savingSteps(to, reason, parts, omitted), warnings, nil
}

// ailing reports whether a service, or one that it relies on, has no replica that is well.
func (p *Plan) ailing(s *topology.Service, visited map[*topology.Service]bool) bool {
	if visited[s] {
		return false
	}
	visited[s] = true
	well := func(i *inventory.Instance) bool {
		return p.unavailable(i) == nil && !slices.ContainsFunc(i.Stages, func(stage *inventory.Stage) bool { return p.seen.Failing[&stage.Applied] })
	}
	return !slices.ContainsFunc(p.layout.Replicas(s.Name), well) ||
		slices.ContainsFunc(s.Wires(), func(w topology.Wire) bool { return p.ailing(w.To, visited) })
}

func setsUpBackups(s schedule.Step) bool {
	return s.Do == schedule.Tend && !s.Leave && s.Key == (&inventory.Duty{Machine: s.Machine, Name: duty.Backups}).Key()
}
