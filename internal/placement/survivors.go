package placement

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// survivors says which running instances stay.
type survivors struct {
	all   []*inventory.Instance
	stays map[*inventory.Instance]bool
	// surplus holds, by service, instances that could stay but are more than the design asks for.
	surplus map[string][]*inventory.Instance
}

// chooseSurvivors keeps the oldest replicas of each service, as many as the design asks for.
func chooseSurvivors(in *Input) *survivors {
	t, running := in.Topology, in.Running
	// A host that the design no longer lists is vacated, like one on a target that it has dropped.
	listed, targets := map[offerID]bool{}, map[string]bool{}
	for _, o := range in.Offers {
		listed[offerID{o.Target, o.Name}], targets[o.Target] = true, true
	}
	vacated := func(m *inventory.Machine) bool {
		return in.Lost[m.Name] || !targets[m.Target] || m.Owned && !listed[offerID{m.Target, m.Offer}]
	}
	s := &survivors{all: running.InstanceList(), stays: map[*inventory.Instance]bool{}, surplus: map[string][]*inventory.Instance{}}
	count := map[string]int{}
	for _, i := range s.all {
		service := t.Service(i.Service)
		switch {
		case service == nil || service.Component.Name != i.Component || vacated(running.Machines[i.Machine]):
		case in.stranded(i):
		case count[i.Service] < service.Replicas:
			count[i.Service]++
			s.stays[i] = true
		default:
			s.surplus[i.Service] = append(s.surplus[i.Service], i)
		}
	}
	s.keepFollowers(t, running)
	return s
}

// keepFollowers keeps the local providers of the instances that stay.
func (s *survivors) keepFollowers(t *topology.Topology, running *inventory.Inventory) {
	local := map[string]*topology.Service{}
	for _, service := range t.Services {
		for _, w := range service.Wires() {
			if w.Local {
				local[w.Name] = w.To
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, b := range running.Bindings {
			requirer, provider, to := running.Instances[b.Requirer], running.Instances[b.Provider], local[b.Wire]
			if to != nil && s.stays[requirer] && provider != nil && !s.stays[provider] &&
				provider.Machine == requirer.Machine && provider.Service == to.Name && provider.Component == to.Component.Name {
				s.stays[provider], changed = true, true
			}
		}
		changed = s.keepEverywhere(t) || changed
	}
}

// evict lets an instance go for good, with the local providers that it alone kept there.
func (s *survivors) evict(t *topology.Topology, running *inventory.Inventory, evicted *inventory.Instance) {
	for _, i := range s.all {
		if s.stays[i] && i.Machine == evicted.Machine && t.Service(i.Service).Replicas == 0 {
			s.stays[i] = false
		}
	}
	s.stays[evicted] = false
	s.surplus[evicted.Service] = slices.DeleteFunc(s.surplus[evicted.Service], func(i *inventory.Instance) bool { return i == evicted })
	s.keepFollowers(t, running)
}

// reprieve keeps a surplus instance for each new one of the same service that the layout needs,
// and reports whether there was any.
func (s *survivors) reprieve(l *Layout, running *inventory.Inventory) bool {
	spared := false
	for _, fresh := range l.Instances {
		if running.Instances[fresh.Name] != nil {
			continue
		}
		surplus := s.surplus[fresh.Service]
		at := slices.IndexFunc(surplus, func(i *inventory.Instance) bool { return !s.stays[i] && i.Machine == fresh.Machine })
		if at < 0 && !l.Service(fresh).Follows() {
			at = slices.IndexFunc(surplus, func(i *inventory.Instance) bool { return !s.stays[i] })
		}
		if at >= 0 {
			s.stays[surplus[at]], spared = true, true
		}
	}
	if spared {
		s.keepFollowers(l.Topology, running)
	}
	return spared
}

// dismissIdle lets go of local providers that were spared for a requirer which went elsewhere in
// the end, and reports whether there was any.
func (s *survivors) dismissIdle(l *Layout, running *inventory.Inventory) bool {
	busy := map[string]bool{}
	for _, b := range l.Bindings {
		busy[b.Provider] = true
	}
	l.markEverywhere(busy)
	ruled := map[string]bool{}
	for _, group := range l.Topology.Design.Together {
		for _, follower := range group.Services[1:] {
			ruled[follower.Name] = true
		}
	}
	dismissed := false
	for _, i := range s.kept() {
		if s.stays[i] && l.Service(i).Replicas == 0 && !busy[i.Name] && !ruled[i.Service] && slices.Contains(s.surplus[i.Service], i) {
			s.evict(l.Topology, running, i)
			dismissed = true
		}
	}
	return dismissed
}

// crowded reports whether the layout puts a new instance beside one that has yet to go.
func (s *survivors) crowded(l *Layout, running *inventory.Inventory) bool {
	vacating := map[string]bool{}
	for _, i := range s.departing() {
		vacating[i.Machine] = true
	}
	return slices.ContainsFunc(l.Instances, func(i *inventory.Instance) bool {
		return running.Instances[i.Name] == nil && vacating[i.Machine]
	})
}

func (s *survivors) kept() []*inventory.Instance {
	return slices.DeleteFunc(slices.Clone(s.all), func(i *inventory.Instance) bool { return !s.stays[i] })
}

func (s *survivors) departing() []*inventory.Instance {
	return slices.DeleteFunc(slices.Clone(s.all), func(i *inventory.Instance) bool { return s.stays[i] })
}
