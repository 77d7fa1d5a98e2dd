package placement

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// maxTargetChoices bounds the ways of putting groups of services on targets that are each solved.
const maxTargetChoices = 256

// targetChoices lists the ways to pin services to targets. Services that would talk in clear text
// share a target unless the design allows that; the replicas of a group always do.
func targetChoices(in *Input) ([]map[string]string, error) {
	var targets []string
	for _, o := range in.Offers {
		if !slices.Contains(targets, o.Target) {
			targets = append(targets, o.Target)
		}
	}
	choices := []map[string]string{{}}
	if len(targets) < 2 {
		return choices, nil
	}
	for _, group := range inseparable(in.Topology) {
		candidates, err := candidateTargets(in, group, targets)
		if err != nil {
			return nil, err
		}
		if len(choices)*len(candidates) > maxTargetChoices {
			return nil, &solver.Infeasible{Causes: []string{fmt.Sprintf(
				"there are more than the limit of %d ways to choose targets; pin %s with \"target:\"", maxTargetChoices, group[0].Name)}}
		}
		var longer []map[string]string
		for _, choice := range choices {
			for _, target := range candidates {
				pins := maps.Clone(choice)
				for _, s := range group {
					pins[s.Name] = target
				}
				longer = append(longer, pins)
			}
		}
		choices = longer
	}
	return choices, nil
}

// inseparable returns the sets of services that must each be on one target.
func inseparable(t *topology.Topology) [][]*topology.Service {
	var groups [][]*topology.Service
	seen := map[*topology.Service]bool{}
	for _, s := range t.Services {
		if t.Design.AllowClearText {
			if pin(s) != "" || s.Component.Peers != nil || s.VolumeGiB() > 0 {
				groups = append(groups, []*topology.Service{s})
			}
			continue
		}
		if seen[s] {
			continue
		}
		group := connected(s, func(other *topology.Service) bool { return !other.Managed() })
		if len(group) == 1 && s.Component.Everywhere {
			continue
		}
		for _, member := range group {
			seen[member] = true
		}
		groups = append(groups, group)
	}
	return groups
}

// connected returns the services that links join to one, through those that match.
func connected(s *topology.Service, match func(*topology.Service) bool) []*topology.Service {
	group, seen := []*topology.Service{s}, map[*topology.Service]bool{s: true}
	for i := 0; i < len(group); i++ {
		for _, l := range slices.Concat(group[i].Links, group[i].Clients) {
			for _, next := range []*topology.Service{l.Provider, l.Adapter, l.Requirer} {
				if next != nil && !seen[next] && match(next) {
					seen[next], group = true, append(group, next)
				}
			}
		}
	}
	return group
}

func pin(s *topology.Service) string {
	if s.Listed == nil {
		return ""
	}
	return s.Listed.Target
}

// pinsOf returns the first service of a group that is pinned, and one that is pinned elsewhere.
func pinsOf(group []*topology.Service) (first, other *topology.Service) {
	for _, s := range group {
		switch {
		case pin(s) == "":
		case first == nil:
			first = s
		case pin(s) != pin(first):
			return first, s
		}
	}
	return first, nil
}

func split(a, b *topology.Service, why string) error {
	return &solver.Infeasible{Causes: []string{Cite(a.Listed.TargetAt, a.Name+" is on "+pin(a)), Cite(b.Listed.TargetAt, b.Name+" is on "+pin(b)), why}}
}

// candidateTargets is the one that a group is pinned to, or runs on, or else all.
func candidateTargets(in *Input, group []*topology.Service, targets []string) ([]string, error) {
	pinned, other := pinsOf(group)
	if other != nil {
		return nil, split(pinned, other, `the traffic between them would cross targets in clear text, and the design does not say "allow_clear_text: true"`)
	}
	if pinned != nil {
		return []string{pin(pinned)}, nil
	}
	for _, i := range in.Running.InstanceList() {
		m := in.Running.Machines[i.Machine]
		if m.Booted() && slices.Contains(targets, m.Target) && slices.Contains(group, in.Topology.Service(i.Service)) {
			return []string{m.Target}, nil
		}
	}
	return targets, nil
}
