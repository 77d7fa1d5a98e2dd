package topology

import (
	"fmt"
	"slices"
)

// Managed reports whether a cloud hosts the service, and no machine.
func (s *Service) Managed() bool { return s.Component.Managed != "" }

// OnMachines returns the topology without its managed services. Links to them stay.
func (t *Topology) OnMachines() *Topology {
	if !slices.ContainsFunc(t.Services, (*Service).Managed) {
		return t
	}
	rest := &Topology{Design: t.Design, Services: slices.DeleteFunc(slices.Clone(t.Services), (*Service).Managed), byName: map[string]*Service{}}
	for _, s := range rest.Services {
		rest.byName[s.Name] = s
	}
	return rest
}

// checkManaged refuses the links that a cloud cannot make.
func (r *resolver) checkManaged(s *Service) {
	for _, l := range s.Links {
		switch {
		case s.Managed() && l.Provider == s:
			r.problems.Add(r.position(s), s.Name+" cannot be bound to itself", "name another service")
		case s.Managed() && !l.Provider.Managed():
			r.problems.Add(r.position(s), fmt.Sprintf("%s is managed, so it cannot be bound to %s, which runs on a machine", s.Name, l.Provider.Name), "name a managed service")
		case l.Provider.Managed() && (l.Requirement.Local || l.Requirement.Count > 1 || l.Adapter != nil):
			r.problems.Add(r.position(s), fmt.Sprintf("%s needs its %s on a machine, and %s is managed", s.Name, l.Requirement.Name, l.Provider.Name), "name another service")
		}
	}
}
