package placement

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// standardFeatures are ordered for every machine that can have them. They cost nothing, and an
// adapter that joins a running machine later may need them.
var standardFeatures = []string{"fuse"}

// name turns the solver's answer into a layout. New machines and instances get numbers above all
// that exist, so the lowest number is always the oldest.
func name(t *topology.Topology, p *problem, answer *solver.Configuration, running *inventory.Inventory) *Layout {
	l := newLayout(t)
	l.Cents, l.Bound, l.Optimal = answer.Cost, answer.Bound, answer.Optimal
	n := &namer{Layout: l, problem: p, answer: answer, last: map[string]int{}, named: make([]*inventory.Instance, len(answer.Instances))}
	for _, m := range running.Machines {
		n.lastMachine = max(n.lastMachine, m.Number)
	}
	for _, i := range running.Instances {
		n.last[i.Service] = max(n.last[i.Service], i.Number)
	}
	n.nameMachines()
	for _, s := range t.Services {
		slices.SortFunc(l.replicas[s.Name], func(a, b *inventory.Instance) int { return cmp.Compare(a.Number, b.Number) })
		l.Instances = append(l.Instances, l.replicas[s.Name]...)
		l.addEndpoints(s)
	}
	l.assignVolumes(p.storage)
	l.spreadOverZones()
	solved := wiring{}
	for _, b := range answer.Bindings {
		end := wireEnd{b.Requirement, n.named[b.Requirer].Name}
		solved[end] = append(solved[end], n.named[b.Provider])
	}
	l.wire(solved, running)
	return l
}

type namer struct {
	*Layout
	problem     *problem
	answer      *solver.Configuration
	lastMachine int
	// last holds the highest number of each service.
	last map[string]int
	// named holds the record of each of the answer's instances.
	named []*inventory.Instance
}

// nameMachines goes through new machines in the order of their services in the design.
func (n *namer) nameMachines() {
	contents := make([][]int, len(n.answer.Machines))
	for i, instance := range n.answer.Instances {
		if instance.Service < len(n.Topology.Services) {
			contents[instance.Machine] = append(contents[instance.Machine], i)
		}
	}
	byService := func(a, b int) int { return cmp.Compare(n.answer.Instances[a].Service, n.answer.Instances[b].Service) }
	order := make([]int, len(contents))
	for m := range contents {
		slices.SortStableFunc(contents[m], byService)
		order[m] = m
	}
	slices.SortStableFunc(order, func(a, b int) int { return slices.CompareFunc(contents[a], contents[b], byService) })
	for _, m := range order {
		machine := n.problem.machines[n.answer.Machines[m].Class]
		if len(contents[m]) > 0 {
			n.nameMachine(*machine, contents[m])
		} else { // it holds only what is about to go
			n.Cents, n.Bound = n.Cents-machine.Cents, n.Bound-machine.Cents
		}
	}
	slices.SortFunc(n.Machines, func(a, b *inventory.Machine) int { return cmp.Compare(a.Number, b.Number) })
}

func (n *namer) nameMachine(m inventory.Machine, contents []int) {
	fresh := m.Name == ""
	if fresh {
		n.lastMachine++
		m.Number, m.Name = n.lastMachine, fmt.Sprintf("m%d", n.lastMachine)
	}
	needed := slices.Clone(standardFeatures)
	kept := slices.Clone(n.problem.kept[m.Name])
	for _, i := range contents {
		s := n.Topology.Services[n.answer.Instances[i].Service]
		needed = append(needed, s.Component.Features...)
		if at := slices.IndexFunc(kept, func(k *inventory.Instance) bool { return k.Service == s.Name }); at >= 0 {
			n.named[i] = n.add(s, kept[at].Number, m.Name)
			kept = slices.Delete(kept, at, at+1)
		} else {
			n.last[s.Name]++
			n.named[i] = n.add(s, n.last[s.Name], m.Name)
		}
	}
	if fresh && !m.Owned {
		m.Features = slices.DeleteFunc(slices.Clone(m.Features), func(f string) bool { return !slices.Contains(needed, f) })
	}
	n.addMachine(&m)
}

func (n *namer) add(s *topology.Service, number int, machine string) *inventory.Instance {
	i := &inventory.Instance{
		Name: fmt.Sprintf("%s-%d", s.Name, number), Service: s.Name, Number: number,
		Component: s.Component.Name, Machine: machine, State: knowledgebase.Absent,
		Resources: s.Resources(), Data: s.Component.Data,
	}
	if peers := n.replicas[s.Name]; len(peers) > 0 {
		i.Claims = peers[0].Claims
	} else {
		i.Claims = s.Claims()
	}
	n.addReplica(i)
	return i
}
