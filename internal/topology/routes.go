package topology

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// byName returns the requirement through which the service routes requests by their name, or nil.
func (s *Service) byName() *knowledgebase.Requirement {
	if i := slices.IndexFunc(s.Component.Requires, func(q knowledgebase.Requirement) bool { return q.ByName }); i >= 0 {
		return &s.Component.Requires[i]
	}
	return nil
}

// linkingOrder ranks a service by how much of the topology it must see to choose its site. One that
// nothing can stand in front of comes last.
func linkingOrder(s *Service) int {
	switch need := s.byName(); {
	case need == nil || use(s, need) != nil:
		return 0
	case s.Component.Offers(need.Port):
		return 1
	}
	return 2
}

// linkAll meets the requirements of every service, those that it implies included.
func (r *resolver) linkAll() {
	var waiting [3][]*Service
	for rank := 0; rank < len(waiting); {
		for _, s := range r.unlinked {
			waiting[linkingOrder(s)] = append(waiting[linkingOrder(s)], s)
			rank = 0
		}
		if r.unlinked = nil; len(waiting[rank]) == 0 {
			rank++
			continue
		}
		next := waiting[rank][0]
		waiting[rank] = waiting[rank][1:]
		r.link(next)
	}
	for _, outermost := range []bool{true, false} {
		for _, s := range r.Services {
			if need := s.byName(); need != nil && s.Component.Offers(need.Port) != outermost && !s.behindAnother() {
				r.routeNamedSites(s, need)
			}
		}
	}
}

func (s *Service) behindAnother() bool { return slices.ContainsFunc(s.Clients, (*Link).forwards) }

// defaultSites narrows the listed providers of a requirement that routes by name to those that could
// take the requests for any other name.
func defaultSites(listed []*Service) []*Service {
	exposed := slices.DeleteFunc(slices.Clone(listed), (*Service).behindAnother)
	nameless := slices.DeleteFunc(slices.Clone(exposed), func(s *Service) bool { return len(s.answered()) > 0 })
	switch {
	case len(nameless) > 0:
		return nameless
	case len(exposed) > 0:
		return exposed[:1]
	}
	return listed
}

// routeNamedSites links a front to each further site that has a name and nothing in front of it.
func (r *resolver) routeNamedSites(s *Service, need *knowledgebase.Requirement) {
	if s.Link(need.Name) == nil {
		return
	}
	for _, site := range r.ListedProviders(s, need) {
		// A site that routes by name itself is a front of its own, unless s is of another kind.
		peer := site.byName() != nil && s.Component.Offers(need.Port)
		if peer || site.behindAnother() || len(site.answered()) == 0 {
			continue
		}
		member := *need
		member.Name, member.Family = need.Name+"-"+site.Name, need.Name
		l := &Link{Requirer: s, Requirement: &member, Provider: site}
		if !r.serves(l) {
			continue
		}
		s.Links, site.Clients = append(s.Links, l), append(site.Clients, l)
		for i, shared := range s.Path {
			if slices.Contains(shared.Needs, need.Name) {
				state := *shared
				state.Needs = slices.Concat(state.Needs, []string{member.Name})
				s.Path[i] = &state
			}
		}
	}
}
