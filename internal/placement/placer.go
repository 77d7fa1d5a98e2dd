package placement

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/solver"
)

// A placer finds the layout for one choice of targets, and settles which running instances stay in it.
type placer struct {
	*Input
	*survivors
	// pins gives the target of each service that is not free to go on any.
	pins      map[string]string
	displaced []*inventory.Instance
}

// place solves again whenever an answer changes which instances stay.
func (p *placer) place(ctx context.Context) (*Layout, error) {
	running := p.Running
	for {
		layout, err := p.solve(ctx, p.kept(), nil)
		if err == nil && p.reprieve(layout, running) {
			continue
		}
		if err == nil && p.crowded(layout, running) {
			lingering := slices.DeleteFunc(p.departing(), func(i *inventory.Instance) bool { return layout.Machine(i.Machine) == nil })
			layout, err = p.solve(ctx, p.kept(), lingering)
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

func (p *placer) solve(ctx context.Context, kept, departing []*inventory.Instance) (*Layout, error) {
	problem, err := p.problem(kept, departing)
	if err != nil {
		return nil, err
	}
	answer, err := solver.Solve(ctx, problem.Problem)
	if err != nil {
		return nil, err
	}
	return name(p.Topology, problem, answer, p.Running), nil
}

func infeasible(err error) bool { return errors.As(err, new(*solver.Infeasible)) }

// displace gives up one instance on each machine whose contents the design cannot keep, such as
// for a new rule or for want of room for an adapter. It reports whether there was any.
func (p *placer) displace(ctx context.Context) bool {
	before, byMachine := len(p.displaced), map[string][]*inventory.Instance{}
	for _, i := range p.all {
		byMachine[i.Machine] = append(byMachine[i.Machine], i)
	}
	for _, m := range p.Running.MachineList() {
		tenants := byMachine[m.Name]
		candidates := slices.DeleteFunc(slices.Clone(tenants), func(i *inventory.Instance) bool {
			return !p.stays[i] || p.Topology.Service(i.Service).Follows()
		})
		if len(candidates) == 0 || p.tenable(ctx, tenants, nil) {
			continue
		}
		slices.SortStableFunc(candidates, func(a, b *inventory.Instance) int { return cmp.Compare(p.attachment(a), p.attachment(b)) })
		enough := slices.IndexFunc(candidates, func(i *inventory.Instance) bool { return p.tenable(ctx, tenants, i) })
		evicted := candidates[max(enough, 0)]
		p.displaced = append(p.displaced, evicted)
		p.evict(p.Topology, p.Running, evicted)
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
	_, err := p.solve(ctx, kept, departing)
	return !infeasible(err)
}

// attachment ranks instances by what is lost when one is replaced: nothing, a copy of its group's
// data or the time to move its volume, or the only copy.
func (p *placer) attachment(i *inventory.Instance) int {
	s := p.Topology.Service(i.Service)
	switch {
	case len(i.Data) == 0:
		return 0
	case p.Running.OnVolume(i), s.Component.Peers != nil && s.Component.Replicas.Quorum && s.Replicas > 1:
		return 1
	}
	return 2
}
