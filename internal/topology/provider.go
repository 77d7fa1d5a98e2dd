package topology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// ListedProviders returns the design's own services that could meet a requirement of s.
func (t *Topology) ListedProviders(s *Service, need *knowledgebase.Requirement) []*Service {
	var providers []*Service
	for _, other := range t.Services {
		if other.Listed != nil && other != s && other.provides(need.Port) && !fronts(other, s, need.Port) {
			providers = append(providers, other)
		}
	}
	return providers
}

// fronts reports whether a would take the port from b, so that b should not take it from a unasked.
func fronts(a, b *Service, port string) bool {
	if a.Component == b.Component {
		return b.Component.Offers(port)
	}
	return slices.ContainsFunc(a.Links, func(l *Link) bool { return l.Provider == b && l.Requirement.Port == port })
}

// Candidates returns the components that could be added to meet a requirement of c.
func Candidates(catalog *knowledgebase.Catalog, c *knowledgebase.Component, need *knowledgebase.Requirement) []*knowledgebase.Component {
	return slices.DeleteFunc(slices.Clone(catalog.Providers(need.Port)), func(other *knowledgebase.Component) bool {
		return other == c && need.Default != c.Name
	})
}

// provides also counts the ports that its goal serves only on request.
func (s *Service) provides(port string) bool {
	return s.Component.Offers(port) || s.Goal().OnRequest && slices.Contains(s.Goal().Serves, port)
}

// use returns what the design says of a requirement, or nil.
func use(s *Service, need *knowledgebase.Requirement) *design.Use {
	if s.Listed == nil {
		return nil
	}
	i := slices.IndexFunc(s.Listed.Use, func(u design.Use) bool { return u.Requirement == need.Name })
	if i < 0 {
		return nil
	}
	return &s.Listed.Use[i]
}

// provider chooses the service that meets a requirement: the one that the design names, the only
// listed one that fits, or one of the default or only component. It returns nil after a problem.
func (r *resolver) provider(s *Service, need *knowledgebase.Requirement) *Service {
	u := use(s, need)
	if u != nil && r.byName[u.Provider] != nil && r.byName[u.Provider].provides(need.Port) {
		return r.byName[u.Provider]
	}
	candidates := Candidates(r.catalog, s.Component, need)
	if u != nil {
		return r.named(s, need, u, candidates)
	}
	listed := r.ListedProviders(s, need)
	if need.ByName {
		listed = defaultSites(listed)
	}
	choices := componentNames(candidates)
	switch {
	case len(listed) == 1:
		return listed[0]
	case len(listed) > 1:
		choices = serviceNames(listed)
	case need.Default != "":
		return r.serviceOf(r.preferred(need, candidates))
	case len(candidates) == 1:
		return r.serviceOf(candidates[0])
	case len(candidates) == 0:
		r.problems.Add(r.position(s), fmt.Sprintf("%s needs %s, which no component provides", s.Name, need.Port),
			fmt.Sprintf("add a catalog that has one with --catalog, or list a service with \"outside: %s\"", need.Port))
		return nil
	}
	r.problems.Add(r.position(s), fmt.Sprintf("%s can take its %s from %s", s.Name, need.Name, strings.Join(choices, " or ")),
		fmt.Sprintf("say which, as in \"use: {%s: %s}\" under %s", need.Name, choices[0], s.Name))
	return nil
}

// named resolves a "use" entry that names no fitting service, but perhaps a component.
func (r *resolver) named(s *Service, need *knowledgebase.Requirement, u *design.Use, candidates []*knowledgebase.Component) *Service {
	service, component := r.byName[u.Provider], r.catalog.Component(u.Provider)
	if service != nil {
		component = service.Component
	} else if r.Design.Service(u.Provider) != nil {
		return nil // its unknown component is reported where it is listed
	}
	listed := r.ListedProviders(s, need)
	choices := slices.Concat(serviceNames(listed), componentNames(candidates))
	slices.Sort(choices)
	suggestion := diag.Suggest(u.Provider, slices.Compact(choices))
	switch {
	case component == nil:
		r.problems.Add(u.ProviderAt, fmt.Sprintf("there is no service or component %q", u.Provider), suggestion)
		return nil
	case component.Adapter() && !component.Offers(need.Port):
		r.problems.Add(u.ProviderAt, u.Provider+" is an adapter, which is added by itself, so name what stands behind it", suggestion)
		return nil
	case !component.Offers(need.Port):
		r.problems.Add(u.ProviderAt, unfit(s, need, u.Provider), suggestion)
		return nil
	}
	listed = slices.DeleteFunc(listed, func(other *Service) bool { return other.Component != component })
	if len(listed) > 1 {
		r.problems.Add(u.ProviderAt, "several services run "+u.Provider, "name one of "+strings.Join(serviceNames(listed), ", "))
		return nil
	}
	return r.serviceOf(component)
}

// serviceOf returns the first service of a component, adding one if there is none.
func (r *resolver) serviceOf(component *knowledgebase.Component) *Service {
	for _, s := range r.Services {
		if s.Component == component {
			return s
		}
	}
	return r.imply(component, component.Name)
}

func (r *resolver) checkUses(s *Service) {
	var names []string
	for i, need := range s.Component.Requires {
		if !adapts(s.Component, &s.Component.Requires[i]) {
			names = append(names, need.Name)
		}
	}
	for _, u := range s.Listed.Use {
		if !r.checkFamilyUse(s, u) && !slices.Contains(names, u.Requirement) {
			suggestion := diag.Suggest(u.Requirement, names)
			if suggestion == "" {
				suggestion = "remove \"use\": it requires nothing"
			}
			r.problems.Add(u.At, fmt.Sprintf("%s has no requirement %q", s.Component.Name, u.Requirement), suggestion)
		}
	}
}

func serviceNames(services []*Service) []string {
	names := make([]string, len(services))
	for i, s := range services {
		names[i] = s.Name
	}
	return names
}
