package placement

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// A Cloud is a target that can host managed components: those of its Kind, or any if that is empty.
type Cloud struct{ Target, Kind string }

// managedNumbers puts the records that stand for clouds after all real machines.
const managedNumbers = 1 << 30

func onMachines(all *inventory.Inventory) *inventory.Inventory {
	rest := *all
	rest.Machines, rest.Instances, rest.Bindings = maps.Clone(all.Machines), maps.Clone(all.Instances), maps.Clone(all.Bindings)
	maps.DeleteFunc(rest.Machines, func(_ string, m *inventory.Machine) bool { return m.Managed })
	maps.DeleteFunc(rest.Instances, func(name string, _ *inventory.Instance) bool { return all.Managed(name) })
	maps.DeleteFunc(rest.Bindings, func(_ string, b *inventory.Binding) bool { return all.Managed(b.Provider) })
	return &rest
}

// machineWires lists a service's wires, but for those that end at a managed service.
func machineWires(s *topology.Service) []topology.Wire {
	return slices.DeleteFunc(s.Wires(), func(w topology.Wire) bool { return w.To.Managed() })
}

// addManaged gives each managed service its one instance, and binds all that require it.
func (l *Layout) addManaged(in *Input) error {
	running := map[string][]*inventory.Instance{}
	for _, i := range in.Running.InstanceList() {
		running[i.Service] = append(running[i.Service], i)
	}
	for _, s := range l.Topology.Services {
		if !s.Managed() || l.replicas[s.Name] != nil {
			continue
		}
		group := connected(s, (*topology.Service).Managed)
		target, err := cloudOf(in, group, running)
		if err != nil {
			return err
		}
		host := l.host(target, in.Running)
		for _, member := range group {
			l.addResource(member, host, in.Identity(member), running[member.Name])
		}
	}
	for _, s := range l.Topology.Services {
		if s.Managed() {
			l.Instances = append(l.Instances, l.replicas[s.Name]...)
		}
		for _, w := range s.Wires() {
			l.wires[w.Name] = w
			for _, requirer := range l.replicas[s.Name] {
				if w.To.Managed() {
					l.bind(w, requirer.Name, l.replicas[w.To.Name][0].Name)
				}
			}
		}
	}
	return nil
}

// cloudOf is the target that a group is pinned to, or runs on, or else the first that can host it.
func cloudOf(in *Input, group []*topology.Service, running map[string][]*inventory.Instance) (string, error) {
	var able []string
	for _, c := range in.Clouds {
		if c.Kind == "" || c.Kind == group[0].Component.Managed {
			able = append(able, c.Target)
		}
	}
	pinned, other := pinsOf(group)
	switch {
	case other != nil:
		return "", split(pinned, other, "managed services that are bound to each other must share a target")
	case pinned != nil && slices.Contains(able, pin(pinned)):
		return pin(pinned), nil
	case pinned != nil:
		return "", &solver.Infeasible{Causes: []string{Cite(pinned.Listed.TargetAt, pinned.Name+" is on "+pin(pinned)), hostedBy(pinned)}}
	case len(able) == 0:
		return "", &solver.Infeasible{Causes: []string{hostedBy(group[0]), "the design has no such target"}}
	}
	for _, s := range group {
		for _, i := range running[s.Name] {
			if m := in.Running.Machines[i.Machine]; m.Managed && slices.Contains(able, m.Target) {
				return m.Target, nil
			}
		}
	}
	return able[0], nil
}

func hostedBy(s *topology.Service) string {
	words := fmt.Sprintf("%s can only be hosted by a target of the kind %s", s.Title(), s.Component.Managed)
	if s.Listed == nil {
		return words
	}
	return Cite(s.Listed.At, words)
}

// host returns the record that stands for a target's cloud.
func (l *Layout) host(target string, running *inventory.Inventory) string {
	name := target + "-managed"
	if l.machines[name] != nil {
		return name
	}
	m := inventory.Machine{Name: name, Number: managedNumbers, Target: target, Managed: true}
	for _, other := range slices.Concat(running.MachineList(), l.Machines) {
		m.Number = max(m.Number, other.Number+1)
	}
	if known := running.Machines[name]; known != nil {
		m = *known
	}
	l.addMachine(&m)
	return name
}

// addResource keeps the running instance that has the same identity, or else numbers a successor.
func (l *Layout) addResource(s *topology.Service, host string, identity []string, running []*inventory.Instance) {
	number := 1
	for _, i := range running {
		if number = i.Number + 1; i.Component == s.Component.Name && i.Machine == host && slices.Equal(i.Claims, identity) {
			number = i.Number
			break
		}
	}
	l.addReplica(&inventory.Instance{
		Name: fmt.Sprintf("%s-%d", s.Name, number), Service: s.Name, Number: number, Component: s.Component.Name,
		Machine: host, State: knowledgebase.Absent, Claims: identity, Data: s.Component.Data,
	})
}
