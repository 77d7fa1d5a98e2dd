// Package topology completes a design from the catalog: which services there are, listed or
// implied, and which of them meets each requirement.
package topology

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// A Topology is a design with every name resolved and every implied service added.
type Topology struct {
	Design *design.Design
	// Services holds the design's own first, in its order.
	Services []*Service
	byName   map[string]*Service
}

// Service returns the named service, or nil.
func (t *Topology) Service(name string) *Service { return t.byName[name] }

// Names lists the services.
func (t *Topology) Names() []string { return serviceNames(t.Services) }

// A Service is one use of a component.
type Service struct {
	Name      string
	Component *knowledgebase.Component
	// Listed is the design's entry, or nil for an implied service.
	Listed *design.Service
	// Replicas is the least number of instances. It is 0 for a service that only runs beside its
	// requirers.
	Replicas int
	// Raised means that Replicas is what surviving a loss takes, and that fewer would not do.
	Raised bool
	// Path leads from the first state to the goal.
	Path []*knowledgebase.State
	// Links meet its requirements, and Clients are the links that end here, as provider or adapter.
	Links, Clients []*Link
	// Needs lists the requirements that apply, met or not. Dormant lists those that would apply
	// with more than one replica.
	Needs, Dormant []*knowledgebase.Requirement
	// domains are the names that the design gives to this very service.
	domains []design.Reference
}

// Title names the service for people.
func (s *Service) Title() string {
	if s.Name == s.Component.Name {
		return s.Component.Title
	}
	return s.Name + " (" + s.Component.Title + ")"
}

// Goal is the state that instances are taken to.
func (s *Service) Goal() *knowledgebase.State { return s.Path[len(s.Path)-1] }

// Link returns the link that meets the named requirement, or nil.
func (s *Service) Link(requirement string) *Link {
	for _, l := range s.Links {
		if l.Requirement.Name == requirement {
			return l
		}
	}
	return nil
}

// Follows reports whether the service only runs beside those that require it, or beside all.
func (s *Service) Follows() bool {
	return s.Component.Everywhere || len(s.Clients) > 0 && !slices.ContainsFunc(s.Clients, func(l *Link) bool {
		return l.Adapter != s && !l.Requirement.Local
	})
}

// PublicPorts lists the ports that can be endpoints and that no service requires.
func (s *Service) PublicPorts() []*knowledgebase.Port {
	var ports []*knowledgebase.Port
	for _, name := range s.Goal().Serves {
		port := s.Component.Port(name)
		required := slices.ContainsFunc(s.Clients, func(l *Link) bool { return l.Requirement.Port == name })
		if port.Scheme != "" && port.Listen != 0 && !required && !s.Managed() {
			ports = append(ports, port)
		}
	}
	return ports
}

// Front returns the nearest service with a public port through which users reach this one, which
// may be itself, or nil.
func (s *Service) Front() *Service {
	if s.Managed() {
		return nil
	}
	queue := []*Service{s}
	for i := 0; i < len(queue); i++ {
		if len(queue[i].PublicPorts()) > 0 {
			return queue[i]
		}
		for _, l := range queue[i].Clients {
			if !slices.Contains(queue, l.Requirer) {
				queue = append(queue, l.Requirer)
			}
		}
	}
	return nil
}

// A Link says which service meets a requirement. Bindings are its instances.
type Link struct {
	Requirer    *Service
	Requirement *knowledgebase.Requirement
	Provider    *Service
	// Adapter stands between the two, on each requirer's machine, or is nil.
	Adapter *Service
	// Relay marks an adapter's own link to the far end, which sends nothing and runs no action.
	Relay bool
}

// Port is the provider's port.
func (l *Link) Port() *knowledgebase.Port { return l.Provider.Component.Port(l.Requirement.Port) }

// Wires returns the link's wire to the provider, and then any wire to the adapter.
func (l *Link) Wires() []Wire {
	name := l.Requirer.Name + "." + l.Requirement.Name
	wires := []Wire{{
		Name: name, Link: l, To: l.Provider,
		Count: l.Requirement.Count, Local: l.Requirement.Local,
		All: (l.Requirement.All || l.Adapter != nil || l.Relay) && !l.Provider.Outside(),
	}}
	if l.Adapter != nil {
		wires = append(wires, Wire{Name: name + ".via", Link: l, To: l.Adapter, Count: 1, Local: true})
	}
	return wires
}

// A Wire is one hop of a link. Each binding lies on one wire.
type Wire struct {
	// Name is unique in a deployment, and the same in every revision of it.
	Name string
	Link *Link
	To   *Service
	// Count, All and Local are as in a requirement.
	Count      int
	All, Local bool
}

// Port is the port at the wire's end.
func (w Wire) Port() *knowledgebase.Port { return w.To.Component.Port(w.Link.Requirement.Port) }

// Wires lists the wires of all the service's links.
func (s *Service) Wires() []Wire {
	var wires []Wire
	for _, l := range s.Links {
		wires = append(wires, l.Wires()...)
	}
	return wires
}

// Depth returns the index of a state in the service's path, or -1.
func (s *Service) Depth(state string) int {
	return slices.IndexFunc(s.Path, func(other *knowledgebase.State) bool { return other.Name == state })
}
