package placement

import (
	"fmt"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// addEverywhere puts each service that runs everywhere beside all those that need a machine. Nothing
// asks for it elsewhere, so no cheapest answer has a machine for it alone.
func (p *problem) addEverywhere(t *topology.Topology) {
	for _, s := range t.Services {
		if !s.Component.Everywhere {
			continue
		}
		for _, anchor := range t.Anchors() {
			p.Rules = append(p.Rules, solver.Rule{
				Name: fmt.Sprintf("%s runs on every machine, and so beside %s", s.Name, anchor.Name), Together: []string{anchor.Name, s.Name},
			})
		}
	}
}

// anchored returns the machines that are needed for one of the instances.
func anchored(t *topology.Topology, instances []*inventory.Instance) map[string]bool {
	machines := map[string]bool{}
	for _, i := range instances {
		if !machines[i.Machine] && !t.Service(i.Service).Follows() {
			machines[i.Machine] = true
		}
	}
	return machines
}

// keepEverywhere keeps what runs everywhere on the machines that stay for another reason, and reports
// whether there was any that did not stay already.
func (s *survivors) keepEverywhere(t *topology.Topology) (changed bool) {
	var staying map[string]bool
	for _, i := range s.all {
		service := t.Service(i.Service)
		if s.stays[i] || service == nil || !service.Component.Everywhere || service.Component.Name != i.Component {
			continue
		}
		if staying == nil {
			staying = anchored(t, s.kept())
		}
		if staying[i.Machine] {
			s.stays[i], changed = true, true
		}
	}
	return changed
}

// markEverywhere counts an instance that runs everywhere as busy only while its machine is needed,
// whoever is bound to it.
func (l *Layout) markEverywhere(busy map[string]bool) {
	var needed map[string]bool
	for _, i := range l.Instances {
		if !l.Service(i).Component.Everywhere {
			continue
		}
		if needed == nil {
			needed = anchored(l.Topology, l.Instances)
		}
		busy[i.Name] = needed[i.Machine]
	}
}
