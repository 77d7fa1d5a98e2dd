package topology

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// Resolve completes a design. The services in replicated count as having several replicas,
// whatever the design says. With an error, a diag.List, it still returns all that it could resolve.
func Resolve(catalog *knowledgebase.Catalog, d *design.Design, replicated ...string) (*Topology, error) {
	// A requirer can move its provider to another branch of its lifecycle, which has other
	// requirements in turn. So resolve again until no service is asked for a further port.
	asked := map[string][]string{}
	for {
		r := &resolver{
			Topology: &Topology{Design: d, byName: map[string]*Service{}},
			catalog:  catalog, replicated: replicated, asked: asked,
			adapters: map[adapted]*Service{}, farEnds: map[*Service]*Service{},
		}
		r.run()
		if !r.again {
			return r.Topology, r.problems.Err()
		}
	}
}

type resolver struct {
	*Topology
	catalog    *knowledgebase.Catalog
	replicated []string
	// asked holds, by service, ports that its first goal did not serve.
	asked map[string][]string
	again bool

	adapters map[adapted]*Service
	farEnds  map[*Service]*Service
	// unlinked holds the services whose requirements are still to be met.
	unlinked []*Service
	problems diag.List
}

// adapted identifies an adapter's service by the port that it stands in front of.
type adapted struct{ service, port string }

func (r *resolver) run() {
	for i := range r.Design.Services {
		r.list(&r.Design.Services[i])
	}
	r.linkAll()
	for _, s := range r.Services {
		r.settleReplicas(s)
		r.checkManaged(s)
		r.checkOutside(s)
		if s.Component.Adapter() && r.farEnds[s] == nil {
			r.problems.Add(s.Listed.At, s.Component.Name+" is an adapter, and no service here needs it",
				"remove it: it is added wherever it is needed")
		}
	}
	r.settleDomains()
	r.settleEverywhere()
	r.checkRules()
}

func (r *resolver) list(entry *design.Service) {
	if entry.Outside != "" {
		r.listOutside(entry)
		return
	}
	component := r.catalog.Component(entry.Component)
	if component == nil {
		at := entry.ComponentAt
		if at.Line == 0 {
			at = entry.At
		}
		r.problems.Add(at, fmt.Sprintf("there is no component %q", entry.Component),
			diag.Suggest(entry.Component, componentNames(r.catalog.Components())))
		return
	}
	s := r.add(entry.Name, component, entry)
	s.domains = entry.Domains
	if !component.Adapter() {
		r.unlinked = append(r.unlinked, s)
	}
	r.checkUses(s)
	r.checkStorage(s)
}

func (r *resolver) add(name string, component *knowledgebase.Component, entry *design.Service) *Service {
	s := &Service{Name: name, Component: component, Listed: entry, Replicas: component.Replicas.Default}
	if entry != nil && entry.Replicas > 0 {
		s.Replicas = entry.Replicas
	}
	if r.Design.Survive.Loss != "" && Redundant(component) {
		s.Raised = s.Replicas <= outlastingOneLoss(component)
		s.Replicas = max(s.Replicas, outlastingOneLoss(component))
	}
	s.Path = component.Path(r.goal(s))
	r.Services = append(r.Services, s)
	r.byName[name] = s
	return s
}

// imply adds a service that the design does not list, under the first of the names that is free.
func (r *resolver) imply(component *knowledgebase.Component, names ...string) *Service {
	taken := func(name string) bool { return r.byName[name] != nil || r.Design.Service(name) != nil }
	name := names[0]
	for i := 1; taken(name); i++ {
		if i < len(names) {
			name = names[i]
		} else {
			name = fmt.Sprintf("%s-%d", names[0], i+1)
		}
	}
	s := r.add(name, component, nil)
	r.unlinked = append(r.unlinked, s)
	return s
}

// goal is the state that the design names, or else the component's own goal or the last state
// that serves every port asked of the service.
func (r *resolver) goal(s *Service) string {
	c := s.Component
	if s.Listed != nil && s.Listed.State != "" {
		if c.State(s.Listed.State) != nil {
			return s.Listed.State
		}
		var names []string
		for _, state := range c.States {
			names = append(names, state.Name)
		}
		r.problems.Add(s.Listed.StateAt, fmt.Sprintf("%s has no state %q", c.Name, s.Listed.State),
			diag.Suggest(s.Listed.State, names))
	}
	servesAll := func(state *knowledgebase.State) bool {
		return !slices.ContainsFunc(r.asked[s.Name], func(port string) bool { return !slices.Contains(state.Serves, port) })
	}
	if !servesAll(c.State(c.Goal)) {
		for i := range slices.Backward(c.States) {
			if servesAll(&c.States[i]) {
				return c.States[i].Name
			}
		}
	}
	return c.Goal
}

func (r *resolver) link(s *Service) {
	for _, need := range requirements(s) {
		if !slices.ContainsFunc(s.Path, func(state *knowledgebase.State) bool { return slices.Contains(state.Needs, need.Name) }) {
			continue
		}
		if s.Depth(need.Until) >= 0 {
			continue
		}
		if r.dormant(s, need) {
			s.Dormant = append(s.Dormant, need)
			continue
		}
		s.Needs = append(s.Needs, need)
		l := &Link{Requirer: s, Requirement: need, Relay: adapts(s.Component, need)}
		if l.Relay {
			l.Provider = r.farEnds[s]
		} else {
			l.Provider = r.provider(s, need)
		}
		meetFromOutside(l)
		if l.Provider == nil || !r.serves(l) {
			continue
		}
		if via := l.Port().Via; via != "" && !l.Relay {
			if r.catalog.Component(via) == nil {
				r.problems.Add(r.position(l.Provider), fmt.Sprintf("%s is reached through %q, which is not in the catalog", l.Provider.Name, via), "")
				continue
			}
			l.Adapter = r.adapter(l)
			l.Adapter.Clients = append(l.Adapter.Clients, l)
		}
		s.Links = append(s.Links, l)
		l.Provider.Clients = append(l.Provider.Clients, l)
	}
}

func adapts(c *knowledgebase.Component, need *knowledgebase.Requirement) bool {
	return slices.ContainsFunc(c.Provides, func(p knowledgebase.Port) bool { return p.Adapts == need.Name })
}

func (r *resolver) dormant(s *Service, need *knowledgebase.Requirement) bool {
	return need.WhenReplicated && s.Replicas <= 1 && !slices.Contains(r.replicated, s.Name) &&
		use(s, need) == nil && len(r.ListedProviders(s, need)) == 0
}

// serves reports whether the provider's goal serves the link's port, and if not asks for one that does.
func (r *resolver) serves(l *Link) bool {
	provider, port := l.Provider, l.Requirement.Port
	if slices.Contains(provider.Goal().Serves, port) {
		return true
	}
	if !slices.Contains(r.asked[provider.Name], port) {
		for _, client := range provider.Clients {
			r.asked[provider.Name] = append(r.asked[provider.Name], client.Requirement.Port)
		}
		r.asked[provider.Name] = append(r.asked[provider.Name], port)
		r.again = true
	}
	r.problems.Add(r.position(provider),
		fmt.Sprintf("%s needs %s from %s, which does not serve it in state %q", l.Requirer.Name, port, provider.Name, provider.Goal().Name),
		"give it another state, or use a second service of that component")
	return false
}

// adapter returns the service that stands in front of the link's provider, adding it if need be.
func (r *resolver) adapter(l *Link) *Service {
	key := adapted{l.Provider.Name, l.Requirement.Port}
	if s := r.adapters[key]; s != nil {
		return s
	}
	component := r.catalog.Component(l.Port().Via)
	var s *Service
	if i := slices.IndexFunc(r.Services, func(s *Service) bool { return s.Component == component && r.farEnds[s] == nil }); i >= 0 {
		s = r.Services[i]
		r.unlinked = append(r.unlinked, s)
	} else {
		s = r.imply(component, component.Name, component.Name+"-"+l.Provider.Name)
	}
	r.adapters[key], r.farEnds[s] = s, l.Provider
	return s
}

func (r *resolver) settleReplicas(s *Service) {
	stated := s.Listed != nil && s.Listed.Replicas > 0
	bounds := s.Component.Replicas
	switch {
	case !stated && s.Follows():
		s.Replicas = 0
	case stated && s.Replicas < bounds.Min:
		r.problems.Add(s.Listed.ReplicasAt, fmt.Sprintf("%s cannot run with fewer than %d replicas", s.Component.Name, bounds.Min),
			fmt.Sprintf("ask for %d or more", bounds.Min))
	case stated && bounds.Max > 0 && s.Replicas > bounds.Max:
		r.problems.Add(s.Listed.ReplicasAt, fmt.Sprintf("%s cannot run with %d replicas", s.Component.Name, s.Replicas),
			fmt.Sprintf("ask for %d at most", bounds.Max))
	}
}

// position is where the design lists the service, or else the service that implied it.
func (r *resolver) position(s *Service) diag.Position {
	for range r.Services {
		if s.Listed != nil {
			return s.Listed.At
		}
		if len(s.Clients) == 0 {
			break
		}
		s = s.Clients[0].Requirer
	}
	return diag.Position{File: r.Design.File}
}

func (r *resolver) checkRules() {
	for _, group := range slices.Concat(r.Design.Apart, r.Design.Together) {
		for _, ref := range group.Services {
			// A listed service of an unknown component has its own error.
			if r.byName[ref.Name] == nil && r.Design.Service(ref.Name) == nil {
				r.problems.Add(ref.At, fmt.Sprintf("this design has no service %q", ref.Name), diag.Suggest(ref.Name, r.Names()))
			} else if s := r.byName[ref.Name]; s != nil && s.Managed() {
				r.problems.Add(ref.At, ref.Name+" is managed, so it is on no machine", "take it out of this rule")
			}
		}
	}
}

func componentNames(components []*knowledgebase.Component) []string {
	names := make([]string, len(components))
	for i, c := range components {
		names[i] = c.Name
	}
	return names
}
