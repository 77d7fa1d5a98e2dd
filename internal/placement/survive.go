package placement

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/topology"
)

const zoneLoss = "zone"

// checkRedundancy names what keeps a design from surviving a loss on any machines.
func checkRedundancy(in *Input) error {
	d := in.Topology.Design
	if d.Survive.Loss == "" {
		return nil
	}
	var causes []string
	for _, s := range in.Topology.Services {
		if !s.Follows() && !topology.Redundant(s.Component) {
			causes = append(causes, s.Title()+" cannot be made redundant")
		}
	}
	if d.Survive.Loss == zoneLoss && !slices.ContainsFunc(in.Offers, func(o Offer) bool { return len(o.Zones) > 0 }) {
		causes = append(causes, "the target has no zones")
	}
	if len(causes) == 0 {
		return nil
	}
	return &solver.Infeasible{Causes: append([]string{citeSurvive(d)}, causes...)}
}

// addZoneRules leaves each service, without any one zone, a replica or a majority of them.
func (p *problem) addZoneRules(t *topology.Topology) {
	if t.Design.Survive.Loss != zoneLoss {
		return
	}
	zones := map[string][]string{}
	for i, m := range p.machines {
		zone := zoneLabel(m.Target, m.Zone)
		zones[zone] = append(zones[zone], p.Classes[i].Name)
	}
	for _, s := range t.Services {
		if s.Follows() {
			continue
		}
		weight, left := int64(-1), "a replica"
		if s.Component.Replicas.Quorum {
			weight, left = -2, "a majority"
		}
		var all solver.All
		for _, zone := range slices.Sorted(maps.Keys(zones)) {
			all = append(all, solver.Compare{Relation: solver.More, Sum: solver.Sum{
				{Weight: 1, Of: solver.Instances{Service: s.Name}},
				{Weight: weight, Of: solver.Instances{Service: s.Name, On: zones[zone]}},
			}})
		}
		p.Rules = append(p.Rules, solver.Rule{Formula: all, Name: fmt.Sprintf(
			"%s, which leaves %s %s without any one of the %d zones", citeSurvive(t.Design), s.Name, left, len(zones))})
	}
}

// checkSurvival plays each loss through. The solver spreads every service, but requirers that each
// have a single provider can still all depend on one place.
func checkSurvival(l *Layout) error {
	d := l.Topology.Design
	if d.Survive.Loss == "" {
		return nil
	}
	places := map[string][]string{}
	for _, m := range l.Machines {
		place := "machine " + m.Name
		if d.Survive.Loss == zoneLoss {
			place = zoneLabel(m.Target, m.Zone)
		}
		places[place] = append(places[place], m.Name)
	}
	for _, place := range slices.Sorted(maps.Keys(places)) {
		if down := l.Casualties(places[place]...); len(down) > 0 {
			return &solver.Infeasible{Causes: []string{citeSurvive(d), fmt.Sprintf(
				"the loss of %s would take down %s, since each replica is bound to only one provider", place, strings.Join(down, ", "))}}
		}
	}
	return nil
}

func zoneLabel(target, zone string) string { return "zone " + zone + " of " + target }
