package placement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// A problem is the solver's input, with what is needed to read its answer.
type problem struct {
	solver.Problem
	// machines holds, by class, the running machine, or the pattern of a new one.
	machines []*inventory.Machine
	// kept holds, by machine, the instances that stay.
	kept map[string][]*inventory.Instance
	// running holds every machine that exists, with a class or without.
	running []*inventory.Machine
	storage *storage
}

// problem words the topology for the solver. The first services are the topology's, in order.
// Departing instances hold on to their room, because they go only after their successors are up.
func (pl *placer) problem(kept, departing []*inventory.Instance) (*problem, error) {
	t := pl.Topology
	p := &problem{kept: map[string][]*inventory.Instance{}, running: pl.Running.MachineList()}
	var claims [][]string
	for _, s := range t.Services {
		out := service(s)
		if t.Design.Survive.Loss != "" && !s.Follows() {
			out.PerMachine = 1
		}
		if labels := pl.systems.needs[s.Name]; labels != nil {
			out.Needs = append(out.Needs, labels)
		}
		if target := pl.pins[s.Name]; target != "" {
			out.Needs = append(out.Needs, []string{targetLabel(target)})
		}
		p.Services = append(p.Services, out)
		claims = append(claims, s.Claims())
	}
	holds := map[string]map[string]int{}
	hold := func(machine, service string) {
		if holds[machine] == nil {
			holds[machine] = map[string]int{}
		}
		holds[machine][service]++
	}
	for _, i := range kept {
		hold(i.Machine, i.Service)
		p.kept[i.Machine] = append(p.kept[i.Machine], i)
	}
	for _, i := range departing {
		name := i.Name + " (until it is removed)"
		hold(i.Machine, name)
		p.Services = append(p.Services, solver.Service{Name: name, Min: 1, Max: 1, Consumes: worded(i.Resources), Provides: map[string]int{}})
		claims = append(claims, i.Claims)
	}
	p.addClaims(claims)
	p.addConflicts(t)
	p.addRules(t.Design)
	p.addEverywhere(t)
	p.addClasses(pl.Input, holds)
	p.addVolumes(pl.storage(kept), kept)
	p.addZoneRules(t)
	return p, p.addFormulas(t)
}

func service(s *topology.Service) solver.Service {
	c := s.Component
	out := solver.Service{
		Name: s.Name, Min: s.Replicas, Max: c.Replicas.Max, PerMachine: c.Replicas.PerMachine,
		Consumes: worded(s.Resources()), Provides: map[string]int{},
	}
	for _, labels := range [][]string{c.Systems, c.Architectures} {
		if len(labels) > 0 {
			out.Needs = append(out.Needs, labels)
		}
	}
	for _, feature := range c.Features {
		out.Needs = append(out.Needs, []string{feature})
	}
	for _, w := range machineWires(s) {
		out.Requires = append(out.Requires, solver.Requirement{Name: w.Name, Port: portName(w), Count: w.Count, All: w.All, Local: w.Local})
	}
	for _, l := range s.Clients {
		for _, w := range l.Wires() {
			if w.To == s {
				out.Provides[portName(w)] = capacity(w)
			}
		}
	}
	return out
}

// portName ties a port to the one service that the topology chose for it.
func portName(w topology.Wire) string {
	name := w.Link.Requirement.Port + " of " + w.To.Name
	if w.Link.Relay {
		return name + ", relayed"
	}
	return name
}

// capacity does not count an adapter's own bindings, since those of its requirers are counted.
func capacity(w topology.Wire) int {
	if w.Link.Relay || w.Port().Capacity == 0 {
		return solver.Unlimited
	}
	return w.Port().Capacity
}

// addClaims makes each claim that several services have a port which they provide and conflict with.
func (p *problem) addClaims(claims [][]string) {
	holders := map[string]int{}
	for _, claim := range slices.Concat(claims...) {
		holders[claim]++
	}
	for i, own := range claims {
		for _, claim := range own {
			if holders[claim] > 1 {
				p.Services[i].Provides[claim] = solver.Unlimited
				p.Services[i].Conflicts = append(p.Services[i].Conflicts, solver.Conflict{Port: claim, Local: true})
			}
		}
	}
}

func (p *problem) addConflicts(t *topology.Topology) {
	conflict := func(i int, kind, name string, local bool, has func(*topology.Service) []string) {
		port := kind + " " + name
		for j, other := range t.Services {
			if slices.Contains(has(other), name) {
				p.Services[j].Provides[port] = solver.Unlimited
			}
		}
		p.Services[i].Conflicts = append(p.Services[i].Conflicts, solver.Conflict{Port: port, Local: local})
	}
	serves := func(s *topology.Service) []string { return s.Goal().Serves }
	for i, s := range t.Services {
		for _, name := range s.Component.Conflicts.Packages {
			conflict(i, "package", name, true, (*topology.Service).Packages)
		}
		for _, name := range s.Component.Conflicts.Ports {
			conflict(i, "port", name, true, serves)
		}
		for _, name := range s.Component.Conflicts.Global {
			conflict(i, "port", name, false, serves)
		}
	}
}

func (p *problem) addRules(d *design.Design) {
	describe := func(kind string, g design.Group) (string, []string) {
		var names []string
		for _, ref := range g.Services {
			names = append(names, ref.Name)
		}
		return Cite(g.At, fmt.Sprintf("%s: [%s]", kind, strings.Join(names, ", "))), names
	}
	for _, g := range d.Apart {
		text, names := describe("apart", g)
		p.Rules = append(p.Rules, solver.Rule{Name: text, Apart: names})
	}
	for _, g := range d.Together {
		text, names := describe("together", g)
		p.Rules = append(p.Rules, solver.Rule{Name: text, Together: names})
	}
}
