package placement

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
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

// placeOnMachines solves each choice of targets, and takes the cheapest.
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
