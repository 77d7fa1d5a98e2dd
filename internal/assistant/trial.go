package assistant

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/secret"
)

// rebootPatience is how long a machine and its services get to come back.
const rebootPatience = 5 * time.Minute

// A Trial puts a component through its life, in a deployment of its own.
type Trial struct {
	// Request has a design that uses the Component. The trial gives it a name.
	Request   Request
	Component string
	// Stage is told of each stage as it begins, and Execute runs each plan.
	Stage   func(title string)
	Execute func(*Plan) error

	assistant *Assistant
}

// Try deploys, repeats, reboots and removes. After a failure the deployment is left as it is, under
// the name that the request's design then has.
func (a *Assistant) Try(ctx context.Context, t Trial) error {
	t.assistant = a
	t.Request.Design.Name, t.Request.Design.Source = "trial-"+secret.Generate(6).Reveal(), nil
	for _, stage := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"Deploying", t.deploy},
		{"Running its actions again, to see that nothing changes", t.repeat},
		{"Rebooting", t.reboot},
		{"Removing", t.remove},
	} {
		t.Stage(stage.title)
		if err := stage.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t Trial) deploy(ctx context.Context) error {
	p, err := t.assistant.Plan(ctx, t.Request)
	if err != nil {
		return err
	}
	if len(machinesWith(p.Report.Machines, t.Component)) == 0 {
		return refuse("", "the design does not use %s", t.Component)
	}
	if p.Report.Simulated || len(p.wanted) != 1 || p.wanted[0].Kind != localKind {
		return refuse("", "a trial runs on local machines only")
	}
	if err := t.Execute(p); err != nil {
		return err
	}
	return t.settled(ctx)
}

// settled fails if a plan made now would have anything to do.
func (t Trial) settled(ctx context.Context) error {
	p, err := t.assistant.Plan(ctx, t.Request)
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(p.steps, func(s schedule.Step) bool { return s.Reason != "" }); len(p.steps) > 0 {
		step := p.steps[max(at, 0)]
		return fmt.Errorf("another \"up\" would %s: %s", step.Title, step.Reason)
	}
	return nil
}

func (t Trial) repeat(ctx context.Context) error {
	before, err := t.services(ctx)
	if err != nil {
		return err
	}
	request := t.Request
	request.repeat = t.Component
	p, err := t.assistant.Plan(ctx, request)
	if err == nil {
		err = t.Execute(p)
	}
	if err != nil {
		return err
	}
	after, err := t.services(ctx)
	if err != nil {
		return err
	}
	for _, service := range slices.Sorted(maps.Keys(before)) {
		if before[service] != after[service] {
			return fmt.Errorf("%s was stopped or restarted, though nothing had changed; use the \"restart\" of a file", service)
		}
	}
	return t.settled(ctx)
}

// spoil has a plan run all the tasks of a component again.
func (p *Plan) spoil(component string) {
	const reason = "it is run again, as a test"
	inv := p.before.inventory
	for _, i := range inv.Instances {
		for _, stage := range i.Stages {
			if i.Component == component {
				p.seen.Faults[&stage.Applied] = reason
			}
		}
	}
	for _, b := range inv.Bindings {
		if provider := inv.Instances[b.Provider]; provider != nil && provider.Component == component {
			p.seen.Faults[&b.Applied] = reason
		}
	}
}

// services tells the starts of the enabled services apart, on the component's machines.
func (t Trial) services(ctx context.Context) (map[string]string, error) {
	const list = `systemctl list-units --type=service --state=running --plain --no-legend | while read -r unit _; do
		if [ "$(systemctl is-enabled "$unit")" = enabled ]; then echo "$unit $(systemctl show --value --property=InvocationID "$unit")"; fi; done`
	starts := map[string]string{}
	return starts, t.onEachMachine(ctx, func(machine string) error {
		output, err := t.shell(ctx, machine, list)
		for line := range strings.Lines(output) {
			unit, start, _ := strings.Cut(strings.TrimSpace(line), " ")
			starts[unit+" on "+machine] = start
		}
		return err
	})
}

func (t Trial) reboot(ctx context.Context) error {
	const marker = "/run/lipari-trial"
	return t.onEachMachine(ctx, func(machine string) error {
		if _, err := t.shell(ctx, machine, "touch "+marker+" && systemd-run --quiet --on-active=1 --timer-property=AccuracySec=100ms systemctl reboot"); err != nil {
			return err
		}
		cause := errors.New("it has not booted")
		for deadline := time.Now().Add(rebootPatience); time.Now().Before(deadline); {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(time.Second):
			}
			if _, err := t.shell(ctx, machine, "test ! -e "+marker); err == nil {
				if cause = t.settled(ctx); cause == nil {
					return nil
				}
			}
		}
		return fmt.Errorf("%s has not come back by itself %s after a reboot: %w", machine, rebootPatience, cause)
	})
}

// remove has the instances leave their states, which "down" spares a machine that goes.
func (t Trial) remove(ctx context.Context) error {
	p, err := t.assistant.planRemoval(ctx, t.Request.Design.Name, true)
	if err != nil {
		return err
	}
	for i := range p.steps {
		p.steps[i].Lenient = false
	}
	return t.Execute(p)
}

func (t Trial) onEachMachine(ctx context.Context, do func(machine string) error) error {
	status, err := t.assistant.Recorded(ctx, t.Request.Design.Name)
	if err != nil {
		return err
	}
	for _, machine := range machinesWith(status.Machines, t.Component) {
		if err := do(machine); err != nil {
			return err
		}
	}
	return nil
}

func (t Trial) shell(ctx context.Context, machine, command string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var output strings.Builder
	status, err := t.assistant.Shell(ctx, t.Request.Design.Name, machine, command, strings.NewReader(""), &output, io.Discard)
	if err == nil && status != 0 {
		err = fmt.Errorf("a command on %s ended with status %d", machine, status)
	}
	return output.String(), err
}

func machinesWith(machines []report.Machine, component string) []string {
	var names []string
	for _, m := range machines {
		if slices.ContainsFunc(m.Instances, func(i report.Instance) bool { return i.Component == component }) {
			names = append(names, m.Name)
		}
	}
	return names
}
