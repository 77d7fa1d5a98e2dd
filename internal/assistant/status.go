package assistant

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
)

// Status checks a deployment's real machines.
func (a *Assistant) Status(ctx context.Context, name string) (*report.Status, error) {
	return a.status(ctx, name, func(ctx context.Context, targets target.Set, d *deployment) (*observe.Observation, error) {
		if err := checkScopes(ctx, targets, d.targets()); err != nil {
			return nil, err
		}
		return observe.WithReadings(ctx, targets, d.credentials(), d.inventory)
	})
}

// Recorded is Status from the records alone, which is quick. It is never report.Degraded.
func (a *Assistant) Recorded(ctx context.Context, name string) (*report.Status, error) {
	return a.status(ctx, name, func(_ context.Context, _ target.Set, d *deployment) (*observe.Observation, error) {
		return observe.Assume(d.inventory), nil
	})
}

func (a *Assistant) status(ctx context.Context, name string, look func(context.Context, target.Set, *deployment) (*observe.Observation, error)) (*report.Status, error) {
	d, targets, err := a.find(ctx, name)
	if err != nil {
		return nil, err
	}
	inv := d.inventory
	seen, err := look(ctx, targets, d)
	if err != nil {
		return nil, err
	}
	s := &report.Status{
		Name: d.stored.Name, Target: strings.Join(targets.IDs(), ", "), Simulated: targets.Any().Simulated, Estimated: estimated(inv.MachineList()), Cost: report.Money(inv.Cents()),
		Bindings: describeBindings(inv.BindingList()), Endpoints: describeEndpoints(inv),
		Logins: describeLogins(d.revision.Logins, d.revision.Values), Outputs: describeOutputs(d.outputs()), Problems: problems(inv, seen),
	}
	describeReadings(seen, s)
	s.Machines = describeMachines(inv.MachineList(), inv.InstanceList(), func(i *inventory.Instance, out *report.Instance) {
		out.Fault = seen.Fault(i)
	})
	s.Addresses, s.DNSRecords = describeAddresses(inv.AddressList()), describeRecords(inv)
	s.Problems = append(s.Problems, addressProblems(inv)...)
	for i := range s.Machines {
		s.Machines[i].State = string(seen.Machines[s.Machines[i].Name])
	}
	addVolumeStatus(s, inv, seen)
	if last := d.design(); last != nil {
		s.ScheduledBackups = last.Backups != nil
	}
	if d.lastRun.ID != 0 {
		s.LastRun = &d.lastRun
	}
	switch {
	case d.lastRun.State == report.RunRunning:
		s.State, s.Problems = report.Changing, nil
	case d.decisive.State != report.RunDone:
		s.State, s.Problems = report.Failed, append([]string{unfinished(d.decisive)}, s.Problems...)
	case len(s.Problems) > 0:
		s.State = report.Degraded
	default:
		s.State = report.Ready
	}
	return s, nil
}

func unfinished(run report.Run) string {
	what, verb := "run", "up"
	if run.Removal {
		what, verb = "removal", "down"
	}
	ending := "was " + run.State
	switch run.State {
	case report.RunFailed:
		ending = "failed"
	case "":
		what, ending = "attempt", "did not get under way"
	}
	if run.Errand == report.Restoring {
		return fmt.Sprintf("the last restore %s; run \"lipari restore\" again, or \"lipari up\" to go on with the data as it is", ending)
	}
	return fmt.Sprintf("the last %s %s; \"lipari %s\" carries on from there", what, ending, verb)
}

func problems(inv *inventory.Inventory, seen *observe.Observation) []string {
	problems := malfunctions(inv, seen)
	for _, b := range inv.BindingList() {
		if b.Drained {
			problems = append(problems, fmt.Sprintf("%s is not using %s, whose update did not finish", b.Requirer, b.Provider))
		}
	}
	return problems
}

func malfunctions(inv *inventory.Inventory, seen *observe.Observation) []string {
	var problems []string
	for _, m := range inv.MachineList() {
		if condition := seen.Machines[m.Name]; condition != observe.Running {
			problem := fmt.Sprintf("machine %s is %s", m.Name, condition)
			if cause := seen.Causes[m.Name]; cause != "" {
				problem += ": " + cause
			}
			problems = append(problems, problem)
		}
	}
	for _, i := range inv.InstanceList() {
		if fault := seen.Fault(i); fault != "" && seen.Machines[i.Machine] == observe.Running {
			problems = append(problems, fmt.Sprintf("%s on %s: %s", i.Name, i.Machine, fault))
		}
	}
	for _, d := range inv.DutyList() {
		if fault := seen.Faults[&d.Applied]; fault != "" {
			problems = append(problems, fmt.Sprintf("%s on %s: %s", d.Subject, d.Machine, fault))
		}
	}
	for _, b := range inv.BindingList() {
		if fault := seen.Faults[&b.Applied]; fault != "" {
			problems = append(problems, fmt.Sprintf("%s, for %s: %s", b.Provider, b.Requirer, fault))
		}
	}
	return problems
}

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

var levels = map[agent.Level]string{agent.Fine: report.Fine, agent.Warning: report.Warning, agent.Trouble: report.Trouble}

// describeReadings adds the readings to a status, and a problem for each that tells of trouble.
func describeReadings(seen *observe.Observation, s *report.Status) {
	for _, taken := range seen.Readings {
		r := report.Reading{Name: taken.Name, Machine: taken.Machine, Instance: taken.Instance, Level: cmp.Or(levels[taken.Level], report.Unknown), Text: taken.Text}
		if s.Readings = append(s.Readings, r); r.Level == report.Trouble {
			s.Problems = append(s.Problems, r.Problem())
		}
	}
}
