package placement

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/launcher"
	"github.com/lipari-deploy/lipari/solver"
)

// Place finds the cheapest layout in which the running instances that are still wanted stay where
// they are. One is replaced only if its machine is lost, or if the design cannot be met with it there.
func Place(ctx context.Context, t *topology.Topology, offers []launcher.Offer, running *inventory.Inventory, lost map[string]bool) (*Layout, error) {
	p := &placer{survivors: chooseSurvivors(t, running, lost), topology: t, offers: offers, running: running}
	for {
		layout, err := p.solve(ctx, p.kept(), nil)
		if err == nil && p.reprieve(layout, running) {
			continue
		}
		if err == nil && p.crowded(layout, running) {
			layout, err = p.solve(ctx, p.kept(), p.departing())
		}
		if err == nil && p.dismissIdle(layout, running) {
			continue
		}
		if err == nil {
			layout.Displaced = p.displaced
			return layout, nil
		}
		if !infeasible(err) || len(p.kept()) == 0 {
			return nil, err
		}
		// A design that is impossible in itself is explained without the running machines.
		if _, err := p.solve(ctx, nil, nil); err != nil {
			return nil, err
		}
		if !p.displace(ctx) {
			return nil, err
		}
	}
}

type placer struct {
	*survivors
	topology  *topology.Topology
	offers    []launcher.Offer
	running   *inventory.Inventory
	displaced []*inventory.Instance
}

func (p *placer) solve(ctx context.Context, kept, departing []*inventory.Instance) (*Layout, error) {
	problem := newProblem(p.topology, p.offers, p.running, kept, departing)
	answer, err := solver.Solve(ctx, problem.Problem)
	if err != nil {
		return nil, err
	}
	return name(p.topology, problem, answer, p.running), nil
}

func infeasible(err error) bool { return errors.As(err, new(*solver.Infeasible)) }

// displace gives up one instance on each machine whose contents the design cannot keep, such as
// for a new rule or for want of room for an adapter. It reports whether there was any.
func (p *placer) displace(ctx context.Context) bool {
	before, byMachine := len(p.displaced), map[string][]*inventory.Instance{}
	for _, i := range p.all {
		byMachine[i.Machine] = append(byMachine[i.Machine], i)
	}
	for _, m := range p.running.MachineList() {
		tenants := byMachine[m.Name]
		candidates := slices.DeleteFunc(slices.Clone(tenants), func(i *inventory.Instance) bool {
			return !p.stays[i] || p.topology.Service(i.Service).Follows()
		})
		if len(candidates) == 0 || p.tenable(ctx, tenants, nil) {
			continue
		}
		slices.SortStableFunc(candidates, func(a, b *inventory.Instance) int { return cmp.Compare(p.attachment(a), p.attachment(b)) })
		enough := slices.IndexFunc(candidates, func(i *inventory.Instance) bool { return p.tenable(ctx, tenants, i) })
		evicted := candidates[max(enough, 0)]
		p.displaced = append(p.displaced, evicted)
		p.evict(p.topology, p.running, evicted)
	}
	return len(p.displaced) > before
}

// tenable reports whether the design can be met with one machine's survivors, but for one, in place.
func (p *placer) tenable(ctx context.Context, tenants []*inventory.Instance, without *inventory.Instance) bool {
	var kept, departing []*inventory.Instance
	for _, i := range tenants {
		if p.stays[i] && i != without {
			kept = append(kept, i)
		} else {
			departing = append(departing, i)
		}
	}
	_, err := solver.Solve(ctx, newProblem(p.topology, p.offers, p.running, kept, departing).Problem)
	return !infeasible(err)
}

// attachment ranks instances by what is lost when one is replaced: nothing, a copy of its group's
// data, or the only one.
func (p *placer) attachment(i *inventory.Instance) int {
	s := p.topology.Service(i.Service)
	switch {
	case len(i.Data) == 0:
		return 0
	case s.Component.Peers != nil && s.Component.Replicas.Quorum && s.Replicas > 1:
		return 1
	}
	return 2
}
