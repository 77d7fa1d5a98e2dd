package assistant

import (
	"context"
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/target"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// standing begins a plan for a deployment as it is, with the components and values of its last
// revision, whatever the catalog holds now. It asks no machine.
func (a *Assistant) standing(ctx context.Context, name string) (*Plan, error) {
	d, targets, err := a.find(ctx, name)
	if err != nil {
		return nil, err
	}
	return a.standingAs(ctx, d, targets)
}

func (a *Assistant) standingAs(ctx context.Context, d *deployment, targets target.Set) (*Plan, error) {
	last := d.design()
	if last == nil {
		return nil, refuse(`run "lipari up" first`, "%s has no stored design", d.stored.Name)
	}
	catalog, err := a.storedCatalog(ctx, d, nil)
	if err != nil {
		return nil, refuse(`run "lipari up" first`, "cannot read the components that %s was deployed with: %v", d.stored.Name, err)
	}
	var replicated []string
	seen := map[string]bool{}
	for _, i := range d.inventory.Instances {
		if seen[i.Service] {
			replicated = append(replicated, i.Service)
		}
		seen[i.Service] = true
	}
	t, err := topology.Resolve(catalog, last, replicated...)
	if err != nil {
		return nil, refuse(`run "lipari up" first`, "%s does not match its stored design: %v", d.stored.Name, err)
	}
	return &Plan{
		before: d, replicated: replicated, targets: targets, settings: d.targets(), seen: observe.Assume(d.inventory),
		layout: placement.Standing(t, d.inventory), values: d.revision.Values,
	}, nil
}

// lookAround finds how the machines are doing, unless another run has them.
func (p *Plan) lookAround(ctx context.Context) (err error) {
	if p.before.lastRun.State == report.RunRunning {
		return &Busy{p.before.lastRun}
	}
	if err := checkScopes(ctx, p.targets, p.settings); err != nil {
		return err
	}
	if p.seen, err = observe.Deployment(ctx, p.targets, p.before.credentials(), p.before.inventory); err == nil {
		p.seen.Moved = nil // only "up" records a new address, since it must tell the services too
	}
	return err
}

func (p *Plan) service(name string) (*topology.Service, error) {
	t := p.layout.Topology
	if s := t.Service(normal(name)); s != nil {
		return s, nil
	}
	return nil, refuse(diag.Suggest(name, t.Names()), "%s has no service %q", p.before.stored.Name, name)
}

// unavailable says why an instance can take no errand, or returns nil. One whose checks fail can.
func (p *Plan) unavailable(i *inventory.Instance) error {
	if condition := p.seen.Machines[i.Machine]; condition != observe.Running {
		return fmt.Errorf("machine %s, which holds %s, is %s; \"lipari up\" repairs that", i.Machine, i.Name, condition)
	}
	if goal := p.layout.Service(i).Goal().Name; i.State != goal {
		return fmt.Errorf("%s is %s, and not yet %s; \"lipari up\" carries on from there", i.Name, i.State, goal)
	}
	return nil
}

// then adds a step after all the others.
func (p *Plan) then(step schedule.Step) {
	step.ID, step.After, step.Weight = len(p.steps)+1, []int{}, 1
	if len(p.steps) > 0 {
		step.After = []int{len(p.steps)}
	}
	p.steps = append(p.steps, step)
}

// stepOn words a step on the machine of an instance.
func stepOn(i *inventory.Instance, do, title string) report.Step {
	return report.Step{Do: do, Title: title, Machine: i.Machine, Service: i.Service, Instance: i.Name}
}

// describeErrand gives a plan its report, once it has all its steps.
func (p *Plan) describeErrand(errand report.Errand, title string, amend func(*report.Plan)) {
	l, cost := p.layout, report.Money(p.layout.Cents)
	r := &report.Plan{
		Name: p.before.stored.Name, Errand: errand, Title: title, Existing: true,
		Target: strings.Join(p.targets.IDs(), ", "), Simulated: p.targets.Any().Simulated, Estimated: estimated(l.Machines),
		Status: report.Optimal, Cost: cost, Bound: cost, CostBefore: cost,
		Machines: describeMachines(l.Machines, l.Instances, func(*inventory.Instance, *report.Instance) {}),
		Bindings: describeBindings(l.Bindings), PublicPorts: []report.PublicPort{}, Values: []report.Value{},
	}
	for _, step := range p.steps {
		r.Steps = append(r.Steps, step.Step)
	}
	amend(r)
	r.Fingerprint = fingerprint(p, r)
	p.Report = r
}
