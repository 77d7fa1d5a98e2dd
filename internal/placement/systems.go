package placement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// ownSystem labels the user's own hosts, which run what they run, whatever the default is.
const ownSystem = "the system of a host of your own"

// systems says which operating systems the services run on.
type systems struct {
	// needs holds, by service, the labels of which its machine must have one. A service that is not
	// there takes whatever its component runs on.
	needs map[string][]string
	// ordered is the set of those that new machines may boot. The solver is spared the others.
	ordered map[string]bool
}

// chooseSystems returns a diag.List if a component or a target lacks a system that is asked for.
func chooseSystems(in *Input) (systems, error) {
	t := in.Topology
	chosen := systems{needs: map[string][]string{}, ordered: map[string]bool{}}
	anyOwned := slices.ContainsFunc(in.Offers, func(o Offer) bool { return o.Owned })
	var problems diag.List
	for _, s := range t.Services {
		beside := s.WithLocalProviders()
		asked := askedSystem(t, beside)
		if asked.Name == "" && follows(s) {
			continue
		}
		common := commonSystems(beside)
		switch {
		case asked.Name != "":
			checkTwins(s, &problems)
			checkComponents(beside, asked, &problems)
			checkOffered(in, s, asked, &problems)
			chosen.needs[s.Name], chosen.ordered[asked.Name] = []string{asked.Name}, true
		case anyOwned && (s.Component.Peers != nil || len(twins(s)) > 1):
			system := groupSystem(in, twins(s), common)
			chosen.needs[s.Name], chosen.ordered[system] = []string{system}, true
		case !slices.Contains(common, debian.Default.System()):
			for _, system := range common {
				chosen.ordered[system] = true
			}
		case anyOwned:
			chosen.needs[s.Name], chosen.ordered[debian.Default.System()] = []string{debian.Default.System(), ownSystem}, true
		default:
			checkOffered(in, s, design.System{Name: debian.Default.System(), At: diag.Position{File: t.Design.File}}, &problems)
			chosen.needs[s.Name], chosen.ordered[debian.Default.System()] = []string{debian.Default.System()}, true
		}
	}
	if len(chosen.ordered) == 0 {
		chosen.ordered[cmp.Or(t.Design.System.Name, debian.Default.System())] = true
	}
	// With one system about, the solver needs no word of it.
	if chosen.uniform(in) {
		clear(chosen.needs)
	}
	return chosen, problems.Err()
}

func (s systems) uniform(in *Input) bool {
	return len(s.ordered) == 1 &&
		!slices.ContainsFunc(in.Running.MachineList(), func(m *inventory.Machine) bool { return !s.ordered[m.System] }) &&
		!slices.ContainsFunc(in.Offers, func(o Offer) bool { return o.Owned && !slices.ContainsFunc(o.Systems, s.isOrdered) })
}

func (s systems) isOrdered(system string) bool { return s.ordered[system] }

// of returns the systems in which an offer is put to the solver. A host of the user's is one machine,
// and so has one.
func (s systems) of(o Offer) []string {
	if o.Owned {
		return o.Systems[:min(1, len(o.Systems))]
	}
	return slices.DeleteFunc(slices.Clone(o.Systems), func(system string) bool { return !s.ordered[system] })
}

// follows reports whether a service has instances only where others have.
func follows(s *topology.Service) bool { return s.Follows() || s.Replicas == 0 }

// twins lists a service, and then all that must run the same system on machines of their own.
func twins(s *topology.Service) []*topology.Service {
	all := []*topology.Service{s}
	for i := 0; i < len(all); i++ {
		for _, l := range slices.Concat(all[i].Links, all[i].Clients) {
			for _, end := range []*topology.Service{l.Requirer, l.Provider} {
				if l.Requirement.SameSystem && !end.Managed() && !slices.Contains(all, end) {
					all = append(all, end)
				}
			}
		}
	}
	return all
}

func checkTwins(s *topology.Service, problems *diag.List) {
	for _, other := range twins(s) {
		if s.Listed == nil || other.Listed == nil {
			continue
		}
		if own, its := s.Listed.System, other.Listed.System; own.Name > its.Name && its.Name != "" {
			problems.Add(own.At, fmt.Sprintf("%s must run the same system as %s, which runs %s", s.Name, other.Name, its.Name), `give only one of them a "system"`)
		}
	}
}

// askedSystem is the service's own, else that of one which runs beside it or is its twin, else the design's.
func askedSystem(t *topology.Topology, beside []*topology.Service) design.System {
	for _, s := range slices.Concat(beside, twins(beside[0])) {
		if s.Listed != nil && s.Listed.System.Name != "" {
			return s.Listed.System
		}
	}
	if follows(beside[0]) {
		return design.System{}
	}
	for _, group := range t.Design.Together {
		leader := t.Design.Service(group.Services[0].Name)
		joins := slices.ContainsFunc(group.Services[1:], func(r design.Reference) bool { return r.Name == beside[0].Name })
		if joins && leader != nil && leader.System.Name != "" {
			return leader.System
		}
	}
	return t.Design.System
}

func runsOn(s *topology.Service, system string) bool {
	return len(s.Component.Systems) == 0 || slices.Contains(s.Component.Systems, system)
}

func commonSystems(beside []*topology.Service) []string {
	return slices.DeleteFunc(slices.Clone(beside[0].Component.Systems), func(system string) bool {
		return slices.ContainsFunc(beside, func(s *topology.Service) bool { return !runsOn(s, system) })
	})
}

// groupSystem keeps the members of a group on one system, and so on one version of their software:
// that of the oldest member, or else the one that most hosts run.
func groupSystem(in *Input, group []*topology.Service, common []string) string {
	for _, i := range in.Running.InstanceList() {
		if m := in.Running.Machines[i.Machine]; slices.Contains(group, in.Topology.Service(i.Service)) && m.Owned && slices.Contains(common, m.System) {
			return m.System
		}
	}
	hosts, best := map[string]int{}, debian.Default.System()
	for _, o := range in.Offers {
		for _, system := range o.Systems {
			hosts[system]++
		}
	}
	for _, system := range common {
		if hosts[system] > hosts[best] || !slices.Contains(common, best) {
			best = system
		}
	}
	return best
}

func checkComponents(beside []*topology.Service, asked design.System, problems *diag.List) {
	for _, s := range beside {
		if runsOn(s, asked.Name) {
			continue
		}
		has := s.Component.Systems
		suggestion := fmt.Sprintf("write \"system: %s\" under the service %s", has[0], beside[0].Name)
		if follows(beside[0]) {
			suggestion = fmt.Sprintf("write \"system: %s\"", has[0])
		}
		addOnce(problems, asked.At, fmt.Sprintf("%s runs on %s, and not on %s", s.Component.Name, strings.Join(has, " and "), asked.Name), suggestion)
	}
}

func checkOffered(in *Input, s *topology.Service, asked design.System, problems *diag.List) {
	var targets, has []string
	for _, o := range in.Offers {
		if pin(s) == "" || pin(s) == o.Target {
			targets, has = append(targets, o.Target), append(has, o.Systems...)
		}
	}
	running := slices.ContainsFunc(in.Running.MachineList(), func(m *inventory.Machine) bool { return m.System == asked.Name && !in.Lost[m.Name] })
	if running || len(has) == 0 || slices.Contains(has, asked.Name) {
		return
	}
	slices.Sort(has)
	has = slices.Compact(has)
	addOnce(problems, asked.At,
		fmt.Sprintf("%s has no machine with %s, only with %s", strings.Join(slices.Compact(targets), " and "), asked.Name, strings.Join(has, " or ")),
		fmt.Sprintf("write \"system: %s\", or give the target an image or a host with %s", has[0], asked.Name))
}

func addOnce(problems *diag.List, at diag.Position, cause, suggestion string) {
	if !slices.ContainsFunc(*problems, func(p diag.Problem) bool { return p.At == at && p.Message == cause }) {
		problems.Add(at, cause, suggestion)
	}
}
