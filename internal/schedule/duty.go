package schedule

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/duty"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
)

// addDuties adds a step for each duty that is new, stale or no longer wanted. Nothing waits for one
// but the handing back of a host.
func (b *builder) addDuties() error {
	sources, local := map[render.Source]*node{}, map[string][]*node{}
	for _, n := range b.graph.nodes {
		sources[n.yields], local[n.Machine] = n, append(local[n.Machine], n)
	}
	wanted := map[string]bool{}
	for _, m := range b.Layout.Machines {
		duties, err := duty.Of(b.Renderer, m)
		if err != nil {
			return err
		}
		for _, d := range duties {
			key := d.Record(m.Name).Key()
			wanted[key] = true
			source := duty.Source(m.Name, d.Name)
			if done := b.Inventory.Duties[key]; done != nil {
				if b.compare(source, &d.Work, &done.Applied, m.Name, true); b.stale[source].reason == "" {
					continue
				}
			}
			n := b.graph.add(&node{Step: Step{Key: key, Step: report.Step{Do: Tend, Machine: m.Name, Title: fmt.Sprintf("set up %s on %s", d.Subject, m.Name)}}})
			b.describeWork(n, &d.Work, source)
			n.Update = false // no service changes, so a failure is no cause for a rollback
			sources[source] = n
			for _, awaited := range append(slices.Concat(d.Awaits, d.After), render.Booting(m.Name)) {
				if before := sources[awaited]; before != nil {
					n.after = append(n.after, before)
				}
			}
			if d.Last {
				n.after = append(n.after, local[m.Name]...)
			}
		}
	}
	b.dropDuties(wanted)
	return nil
}

// dropDuties undoes those that are not wanted. The duties of a machine that is destroyed go with it.
func (b *builder) dropDuties(wanted map[string]bool) {
	boots, ends := map[string][]*node{}, map[string]*node{}
	for _, n := range b.graph.nodes {
		switch n.Do {
		case string(planner.Boot):
			boots[n.Machine] = []*node{n}
		case string(planner.Destroy):
			ends[n.Machine] = n
		}
	}
	for _, d := range b.Inventory.DutyList() {
		end := ends[d.Machine]
		if wanted[d.Key()] || end != nil && (!b.Inventory.Machines[d.Machine].Owned || !b.usable(d.Machine)) {
			continue
		}
		n := b.graph.add(&node{after: boots[d.Machine], Step: Step{Key: d.Key(), Leave: true, Lenient: end != nil, Weight: taskWeight, Step: report.Step{
			Do: Tend, Machine: d.Machine, Title: fmt.Sprintf("remove %s from %s", d.Subject, d.Machine), Quiet: len(d.Undo.Actions) == 0,
		}}})
		if end != nil {
			end.after = append(end.after, n)
		}
	}
}
