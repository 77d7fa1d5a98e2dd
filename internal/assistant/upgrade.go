package assistant

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/offsite"
	"github.com/lipari-deploy/lipari/internal/patch"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/target"
)

const (
	// catchingUp names the readings that say whether a replica has all its data. The next machine
	// waits for them, since it may hold the only whole copy.
	catchingUp = "replication"
	// leastRecovery is how long a deployment gets to be healthy again, unless its states allow longer.
	leastRecovery = 10 * time.Minute
	// surveysAtOnce spares the mirror.
	surveysAtOnce = 16
	// packagesNamed bounds the names in one line of a plan.
	packagesNamed = 12
)

// An UpgradeRequest asks for a deployment's machines to take their updates.
type UpgradeRequest struct {
	Deployment string
	// Reboot includes the machines that have no need of it.
	Reboot bool
}

// PlanUpgrade plans an upgrade, for Start. It has the machines fetch their package lists, and changes
// nothing else. Report.Outages says what will be down.
func (a *Assistant) PlanUpgrade(ctx context.Context, r UpgradeRequest) (*Plan, error) {
	p, err := a.standing(ctx, r.Deployment)
	if err != nil {
		return nil, err
	}
	warnings, err := p.checkFitForUpgrade(ctx)
	if err != nil {
		return nil, err
	}
	machines := slices.DeleteFunc(p.before.inventory.MachineList(), func(m *inventory.Machine) bool { return m.Managed })
	pending, err := p.surveyUpdates(ctx, machines)
	if err != nil {
		return nil, err
	}
	upgrade := schedule.Upgrade{Layout: p.layout, Inventory: p.before.inventory, Healthy: p.awaitingHealth}
	var changes []report.Change
	for i, m := range machines {
		warnings = append(warnings, shortcomings(m, pending[i])...)
		if packages := pending[i].Packages(); len(packages) > 0 || pending[i].Reboot != "" || r.Reboot {
			upgrade.Visits = append(upgrade.Visits, schedule.Visit{Machine: m, Packages: packages})
			changes = append(changes, report.Change{Do: report.Changed, Kind: "machine", Name: m.Name, Detail: describeVisit(pending[i])})
			if m.Owned {
				warnings = append(warnings, fmt.Sprintf("your host %s reboots, with all else that runs on it", m.Offer))
			}
		}
	}
	steps, outages, err := upgrade.Steps()
	if lost, ok := errors.AsType[*schedule.LostQuorum](err); ok {
		return nil, refuse(fmt.Sprintf("give %s three or more replicas, each on a machine of its own", lost.Service), "%v", lost)
	} else if err != nil {
		return nil, err
	}
	p.steps = steps
	p.describeErrand(report.Upgrading, "Upgrading "+p.before.stored.Name, func(r *report.Plan) {
		r.Changes, r.Outages, r.Warnings = changes, outages, slices.Concat(warnings, describeOutages(outages))
		r.Steps = append([]report.Step{}, r.Steps...)
	})
	if len(upgrade.Visits) > 0 {
		a.backUpFirst(ctx, p, offsite.BeforeChange)
	}
	return p, nil
}

// checkFitForUpgrade refuses what status does not call ready, but for a replica that an earlier
// upgrade left drained, and for trouble with the backups, of which it warns.
func (p *Plan) checkFitForUpgrade(ctx context.Context) (warnings []string, _ error) {
	d := p.before
	if d.lastRun.State == report.RunRunning {
		return nil, &Busy{d.lastRun}
	}
	if d.decisive.State != report.RunDone {
		return nil, refuse("", "cannot upgrade %s: %s", d.stored.Name, unfinished(d.decisive))
	}
	if err := checkScopes(ctx, p.targets, p.settings); err != nil {
		return nil, err
	}
	// A backup that is overdue is made up for by the one that an upgrade takes first.
	faults, err := p.upgradeFaults(ctx, func(r observe.Reading) bool {
		if r.Level == agent.Trouble && r.Name == "backup" {
			warnings = append(warnings, "the backups, as "+r.Machine+" sees them: "+r.Text)
		}
		return r.Level == agent.Trouble && r.Name != "backup"
	})
	if err != nil || len(faults) == 0 {
		return warnings, err
	}
	advice := `"lipari status" lists what is wrong, and "lipari up" repairs it`
	if d.lastRun.Errand == report.Upgrading && d.lastRun.State != report.RunDone {
		advice = "if a machine is still rebooting, try again in a minute; otherwise " + advice
	}
	return nil, refuse(advice, "cannot upgrade %s while it is not healthy: %s", d.stored.Name, faults[0])
}

// upgradeFaults looks at the machines, and lists their problems and the readings that matter.
func (p *Plan) upgradeFaults(ctx context.Context, matters func(observe.Reading) bool) ([]string, error) {
	inv := p.before.inventory
	seen, err := observe.WithReadings(ctx, p.targets, p.before.credentials(), inv)
	if err != nil {
		return nil, err
	}
	faults := malfunctions(inv, seen)
	for _, r := range seen.Readings {
		if matters(r) {
			faults = append(faults, fmt.Sprintf("%s of %s: %s", r.Name, strings.TrimPrefix(r.Instance+" on "+r.Machine, " on "), r.Text))
		}
	}
	return faults, nil
}

func (p *Plan) awaitingHealth(machine string) schedule.Errand {
	patience := leastRecovery
	for _, i := range p.layout.Instances {
		if i.Machine == machine {
			patience = max(patience, p.layout.Service(i).Goal().Timeout)
		}
	}
	return func(ctx context.Context, r schedule.Runner) error {
		for deadline, said := time.Now().Add(patience), ""; ; {
			faults, err := p.upgradeFaults(ctx, func(r observe.Reading) bool { return r.Name == catchingUp && r.Level != agent.Fine })
			switch {
			case err != nil: // a cloud that does not answer once is no cause to leave a replica drained
				faults = []string{err.Error()}
			case len(faults) == 0:
				return nil
			}
			if time.Now().After(deadline) {
				return fmt.Errorf("still not healthy after %s: %s", patience, strings.Join(faults, "; "))
			}
			if faults[0] != said && ctx.Err() == nil {
				said = faults[0]
				r.Busy("waiting for this to pass: " + said)
			}
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

func (p *Plan) surveyUpdates(ctx context.Context, machines []*inventory.Machine) ([]patch.Pending, error) {
	pending := make([]patch.Pending, len(machines))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(surveysAtOnce)
	for i, m := range machines {
		group.Go(func() (err error) {
			if pending[i], err = p.surveyMachine(ctx, m); err != nil {
				return fmt.Errorf("cannot find the updates of %s: %w", m.Name, err)
			}
			return nil
		})
	}
	return pending, group.Wait()
}

func (p *Plan) surveyMachine(ctx context.Context, m *inventory.Machine) (patch.Pending, error) {
	job := target.Job{Title: "find the updates of " + m.Name, Task: patch.Survey()}
	job.Task.Key = p.before.stored.ID + "-updates-" + rand.Text()[:10]
	ctx, cancel := context.WithTimeout(ctx, job.Task.Timeout+time.Minute)
	defer cancel()
	session, err := p.targets[m.Target].Connect(ctx, p.before.credentials(), m, func(string) {})
	if err != nil {
		return patch.Pending{}, err
	}
	defer session.Close()
	var last string
	result, err := session.Perform(ctx, job, func(line agent.Line) { last = line.Text })
	if err == nil && result.Error != "" {
		err = fmt.Errorf("%s: %s", result.Error, last)
	}
	return patch.ReadSurvey(result.Outputs), err
}

func shortcomings(m *inventory.Machine, pending patch.Pending) []string {
	var warnings []string
	if pending.Failure != "" {
		warnings = append(warnings, fmt.Sprintf("%s cannot fetch its package lists, so more may be pending: %s", m.Name, pending.Failure))
	}
	if pending.Held > 0 {
		warnings = append(warnings, fmt.Sprintf(`apt holds back %d of the packages of %s; "apt list --upgradable" there names them`, pending.Held, m.Name))
	}
	return warnings
}

func describeVisit(pending patch.Pending) string {
	var parts []string
	for _, kind := range []struct {
		name     string
		packages []string
	}{{"security updates", pending.Security}, {"other updates", pending.Other}} {
		if n := len(kind.packages); n > packagesNamed {
			parts = append(parts, fmt.Sprintf("%s: %s and %d more", kind.name, strings.Join(kind.packages[:packagesNamed], ", "), n-packagesNamed))
		} else if n > 0 {
			parts = append(parts, kind.name+": "+strings.Join(kind.packages, ", "))
		}
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, "; ") + "; then a reboot"
	case pending.Reboot != "":
		return "a reboot, as " + pending.Reboot
	}
	return "a reboot"
}

func describeOutages(outages []report.Outage) []string {
	var lines []string
	for _, o := range outages {
		lines = append(lines, fmt.Sprintf("down while %s reboots: %s", o.Machine, strings.Join(slices.Concat(o.Services, o.Addresses), ", ")))
	}
	return lines
}
