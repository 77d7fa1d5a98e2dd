package placement

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// Input is what a layout depends on.
type Input struct {
	Topology *topology.Topology
	Offers   []Offer
	Running  *inventory.Inventory
	// Lost is the set of running machines that can hold nothing any more.
	Lost map[string]bool
	// Volumes gives the terms of those that the topology asks for. LostVolumes are gone, with their data.
	Volumes     VolumeTerms
	LostVolumes map[string]bool
	// Clouds can host managed services. Identity gives the values that such a service's instance
	// cannot change. Neither is needed without those services.
	Clouds   []Cloud
	Identity func(*topology.Service) []string

	// hopeful tries an offer that was sold out again, because no other will do.
	hopeful bool
	systems systems
}

func placeOnMachines(ctx context.Context, in Input) (*Layout, error) {
	if err := checkRedundancy(&in); err != nil {
		return nil, err
	}
	choices, err := targetChoices(&in)
	if err != nil {
		return nil, err
	}
	if in.systems, err = chooseSystems(&in); err != nil {
		return nil, err
	}
	var best *Layout
	bound, proved := int64(math.MaxInt64), true
	for _, pins := range choices {
		p := &placer{Input: &in, survivors: chooseSurvivors(&in), pins: pins}
		var layout *Layout
		switch layout, err = p.place(ctx); {
		case infeasible(err):
			continue
		case err != nil && best != nil && errors.Is(err, context.DeadlineExceeded):
			bound, proved = 0, false
			continue
		case err != nil:
			return nil, err
		}
		bound, proved = min(bound, layout.Bound), proved && layout.Optimal
		if best == nil || layout.Cents < best.Cents {
			best = layout
		}
	}
	if best == nil && !in.hopeful && slices.ContainsFunc(in.Running.MachineList(), func(m *inventory.Machine) bool { return m.Unavailable }) {
		in.hopeful = true
		return placeOnMachines(ctx, in)
	}
	if best == nil {
		citeReplicas(in.Topology, err)
		return nil, err
	}
	best.Bound, best.Optimal = bound, proved
	return best, checkSurvival(best)
}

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

type placer struct {
	*Input
	*survivors
	// pins gives the target of each service that is not free to go on any.
	pins      map[string]string
	displaced []*inventory.Instance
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

// Place finds the cheapest layout in which the running instances that are still wanted stay where
// they are. One is replaced only if its machine is lost, or if the design cannot be met with it there.
// Managed services take no room, so the solver never sees them.
func Place(ctx context.Context, in Input) (*Layout, error) {
	rest := in
	rest.Topology, rest.Running = in.Topology.OnMachines(), onMachines(in.Running)
	l := Empty()
	if len(rest.Topology.Services) > 0 {
		var err error
		if l, err = placeOnMachines(ctx, rest); err != nil {
			return nil, err
		}
	}
	l.Topology = in.Topology
	if rest.Topology == in.Topology {
		return l, nil
	}
	return l, l.addManaged(&in)
}
