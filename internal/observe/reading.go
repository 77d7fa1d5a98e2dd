package observe

import (
	"cmp"
	"context"
	_ "embed"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/target"
)

//go:embed disk.sh
var diskScript string

// A Reading is one that was taken. Instance is empty for a machine's own.
type Reading struct {
	Name, Machine, Instance string
	agent.Measure
}

// WithReadings is Deployment, and also takes the readings of each machine that answers.
func WithReadings(ctx context.Context, targets target.Set, c target.Credentials, inv *inventory.Inventory) (*Observation, error) {
	expected := expectations(inv)
	disk := &inventory.Applied{Readings: []agent.Reading{{Name: "disk", Run: agent.Script{Name: "disk.sh", Text: diskScript}}}}
	for name, m := range inv.Machines {
		if !m.Managed {
			expected[name].read(disk, name, "")
		}
	}
	for _, d := range inv.DutyList() {
		expected[d.Machine].read(&d.Applied, d.Machine, "")
	}
	for _, i := range inv.InstanceList() {
		for _, stage := range i.Entered() {
			expected[i.Machine].read(&stage.Applied, i.Machine, i.Name)
		}
	}
	o, err := look(ctx, targets, c, inv, expected)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(o.Readings, func(a, b Reading) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(inv.Machines[a.Machine].Number, inv.Machines[b.Machine].Number))
	})
	return o, nil
}

func (e *expectation) read(applied *inventory.Applied, machine, instance string) {
	for _, r := range applied.Readings {
		e.survey.Readings = append(e.survey.Readings, r)
		e.taken = append(e.taken, Reading{Name: r.Name, Machine: machine, Instance: instance})
	}
	if len(applied.Readings) > 0 {
		e.survey.Secrets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(e.survey.Secrets, applied.Undo.Secrets))))
	}
}

func (e *expectation) noteReadings(measures []agent.Measure, o *Observation) {
	for i, measure := range measures[:min(len(measures), len(e.taken))] {
		e.taken[i].Measure = measure
		o.Readings = append(o.Readings, e.taken[i])
	}
}
