package topology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
)

// Fronts lists the services that have a public port.
func (t *Topology) Fronts() []*Service {
	return slices.DeleteFunc(slices.Clone(t.Services), func(s *Service) bool { return len(s.PublicPorts()) == 0 })
}

// Domains lists the names under which users reach the service, that of its URL first: its own and
// those of the sites behind it, or else those of the nearest service in front that has some.
// For a front, these are all the names that it answers.
func (s *Service) Domains() []string {
	if names := s.answered(); len(names) > 0 {
		return names
	}
	queue := []*Service{s}
	for i := 0; i < len(queue); i++ {
		if len(queue[i].domains) > 0 {
			return domainNames(queue[i].domains)
		}
		for _, l := range queue[i].Clients {
			if !slices.Contains(queue, l.Requirer) {
				queue = append(queue, l.Requirer)
			}
		}
	}
	return nil
}

// answered lists the names of the service and of those behind it.
func (s *Service) answered() []string {
	var names []string
	for _, site := range s.andBehind() {
		names = append(names, domainNames(site.domains)...)
	}
	return names
}

// andBehind lists the service and those to which it passes requests on, nearest first.
func (s *Service) andBehind() []*Service {
	queue := []*Service{s}
	for i := 0; i < len(queue); i++ {
		for _, l := range queue[i].Links {
			if l.forwards() && !slices.Contains(queue, l.Provider) {
				queue = append(queue, l.Provider)
			}
		}
	}
	return queue
}

// forwards reports whether the requirer stands in front of the provider, as a balancer does.
func (l *Link) forwards() bool { return l.Requirement.All && l.Port().Scheme != "" }

func domainNames(domains []design.Reference) []string {
	var names []string
	for _, domain := range domains {
		names = append(names, domain.Name)
	}
	return names
}

// settleDomains gives the design's own names to its one site, and reports names that lead nowhere.
func (r *resolver) settleDomains() {
	if len(r.problems) > 0 {
		return // a link may be missing
	}
	fronts, reached := r.Fronts(), map[*Service]bool{}
	for _, front := range fronts {
		for _, s := range front.andBehind() {
			reached[s] = true
		}
	}
	for _, s := range r.Services {
		if len(s.domains) > 0 && !reached[s] {
			r.problems.Add(s.domains[0].At, fmt.Sprintf("%s cannot have a domain, as visitors do not reach it on a machine", s.Name),
				`put "domain" under a site, or under the service in front of one`)
		}
	}
	if len(r.Design.Domains) == 0 {
		return
	}
	if nameless := slices.DeleteFunc(slices.Clone(fronts), func(s *Service) bool { return len(s.answered()) > 0 }); len(nameless) > 0 {
		fronts = nameless
	}
	switch at := r.Design.Domains[0].At; len(fronts) {
	case 0:
		r.problems.Add(at, "the design has a domain, but no service on a machine that visitors reach", `remove "domain", or add a site`)
	case 1:
		fronts[0].domains = slices.Concat(r.Design.Domains, fronts[0].domains)
	default:
		r.problems.Add(at, "the domain could lead to "+strings.Join(serviceNames(fronts), " or "), `move "domain" under one of them`)
	}
}
