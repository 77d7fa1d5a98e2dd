package aeolusexport

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/zephyrus"
)

// typeName has the initial capital by which a specification knows a type.
func typeName(s *topology.Service) string { return strings.ToUpper(s.Name[:1]) + s.Name[1:] }

// capacity does not count an adapter's own bindings, since those of its requirers are counted.
func capacity(w topology.Wire) zephyrus.Arity {
	if w.Link.Relay || w.Port().Capacity == 0 {
		return zephyrus.Infinite
	}
	return zephyrus.Arity(w.Port().Capacity)
}

// portName ties a port to the service that the design chose. Wires share one only to share its capacity.
func portName(w topology.Wire) string {
	name := "@" + w.To.Name + "/" + w.Link.Requirement.Port
	if capacity(w) == zephyrus.Infinite {
		name += "/" + w.Link.Requirer.Name + "/" + w.Link.Requirement.Name
	}
	return name
}

// wiresTo lists the wires that end at a service.
func wiresTo(s *topology.Service) []topology.Wire {
	var wires []topology.Wire
	for _, l := range s.Clients {
		wires = append(wires, l.Wires()...)
	}
	return slices.DeleteFunc(wires, func(w topology.Wire) bool { return w.To != s })
}

func (e *exporter) universe() *zephyrus.Universe {
	u := &zephyrus.Universe{Version: 1}
	for _, s := range e.services {
		u.Types = append(u.Types, zephyrus.Type{Name: typeName(s), Consume: e.consumption(s), States: e.states(s)})
	}
	for _, k := range e.kinds {
		if !slices.ContainsFunc(u.Repositories, func(r zephyrus.Repository) bool { return r.Name == k.System }) {
			u.Repositories = append(u.Repositories, zephyrus.Repository{Name: k.System, Packages: []zephyrus.Package{}})
		}
	}
	return u
}

// states is the service's way to its goal, which can be walked in both directions.
func (e *exporter) states(s *topology.Service) []zephyrus.State {
	states := []zephyrus.State{{Name: knowledgebase.Absent, Initial: true}}
	for i, state := range s.Path {
		states[i].Successors = append(states[i].Successors, state.Name)
		states = append(states, zephyrus.State{Name: state.Name, Final: state == s.Goal(), Successors: []string{states[i].Name}, Ports: e.ports(s, state)})
	}
	return states
}

func (e *exporter) ports(s *topology.Service, state *knowledgebase.State) zephyrus.Ports {
	ports, goal := zephyrus.Ports{Provide: zephyrus.Map[zephyrus.Arity]{}, Require: zephyrus.Map[zephyrus.Arity]{}}, state == s.Goal()
	for _, w := range s.Wires() {
		if goal && ports.Require[portName(w)] > 0 {
			e.refuse("that %s draws twice on the capacity of %s", s.Name, w.To.Name)
		}
		if w.Count > 0 && (goal || slices.Contains(state.Needs, w.Link.Requirement.Name)) {
			ports.Require[portName(w)] = zephyrus.Arity(w.Count)
		}
	}
	for _, w := range wiresTo(s) {
		if goal || slices.Contains(state.Serves, w.Link.Requirement.Port) {
			ports.Provide[portName(w)] = capacity(w)
		}
	}
	if !goal {
		return ports
	}
	for _, other := range e.services {
		for _, port := range other.Component.Conflicts.Global {
			if other == s {
				ports.Conflict = append(ports.Conflict, "@"+port)
			}
			if slices.Contains(state.Serves, port) {
				ports.Provide["@"+port] = zephyrus.Infinite
			}
		}
	}
	return ports
}
