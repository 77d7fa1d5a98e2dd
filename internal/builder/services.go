package builder

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
)

func (d *dialogue) askFront() {
	if len(d.Design.Services) > 0 {
		return
	}
	fronts := d.components(func(c *knowledgebase.Component) bool { return c.Featured > 0 || hasEndpoint(c) })
	if len(fronts) == 0 {
		fronts = d.components(func(*knowledgebase.Component) bool { return true })
	}
	d.list(d.choose(design.Question{
		ID: "front", Text: "What do you want to deploy?",
		Help: "This is the service that people will reach. Lipari adds all that it needs.",
	}, componentChoices(fronts)))
}

// components lists those that match and are not adapters, the most featured first.
func (d *dialogue) components(match func(*knowledgebase.Component) bool) []*knowledgebase.Component {
	var matching []*knowledgebase.Component
	for _, c := range d.Catalog.Components() {
		if !c.Adapter() && match(c) {
			matching = append(matching, c)
		}
	}
	slices.SortStableFunc(matching, func(a, b *knowledgebase.Component) int { return cmp.Compare(b.Featured, a.Featured) })
	return matching
}

func hasEndpoint(c *knowledgebase.Component) bool {
	return slices.ContainsFunc(c.Provides, func(p knowledgebase.Port) bool { return p.Scheme != "" })
}

func componentChoices(components []*knowledgebase.Component) []design.Choice {
	choices := make([]design.Choice, len(components))
	for i, c := range components {
		choices[i] = design.Choice{Value: c.Name, Label: c.Title, Help: c.Summary}
	}
	return choices
}

// choose asks for one of the choices, unless there is only one. The default is the question's own
// if that is among them, or else the first.
func (d *dialogue) choose(q design.Question, choices []design.Choice) string {
	if len(choices) == 0 {
		return ""
	}
	if !slices.ContainsFunc(choices, func(c design.Choice) bool { return c.Value == q.Default }) {
		q.Default = choices[0].Value
	}
	if len(choices) == 1 {
		return q.Default
	}
	q.Kind, q.Choices = design.AskOne, choices
	return d.ask(q)
}

// list makes sure that the design lists the service, as a component of that name if it is new.
func (d *dialogue) list(name string) {
	if name != "" {
		d.Design.Entry(name, name)
	}
}

// askServices settles one thing at a time, since each answer can add or remove services.
func (d *dialogue) askServices() {
	for progress := true; progress; {
		t := d.resolve()
		progress = slices.ContainsFunc(t.Services, func(s *topology.Service) bool {
			return d.askReplicas(s) || d.askBalancer(s) || d.askOptional(t, s) ||
				slices.ContainsFunc(s.Needs, func(need *knowledgebase.Requirement) bool { return d.askProvider(t, s, need) })
		})
	}
}

func (d *dialogue) askReplicas(s *topology.Service) bool {
	id, bounds := "replicas."+s.Name, s.Component.Replicas
	if s.Listed == nil || s.Follows() || bounds.Min == bounds.Max || s.Listed.Replicas > 0 && !d.Revisit || !d.once(id) {
		return false
	}
	// A second replica of the front is of no use unless something can send requests to it.
	if len(s.PublicPorts()) > 0 && len(d.balancers(s)) == 0 {
		return false
	}
	answer := d.ask(design.Question{
		ID: id, Kind: design.AskNumber, Text: fmt.Sprintf("How many replicas of %s?", s.Title()),
		Help:    cmp.Or(bounds.Help, "Each replica runs on a machine of its own, so more of them share the load and outlast the loss of one."),
		Default: strconv.Itoa(s.Replicas), Min: bounds.Min, Max: cmp.Or(bounds.Max, design.MaxReplicas),
	})
	s.Listed.Replicas, _ = strconv.Atoi(answer) // Accept made sure that it is a number
	if s.Listed.Replicas == 1 && bounds.Default == 1 {
		s.Listed.Replicas = 0
	}
	return true
}

// askBalancer puts one address in front of a public service that has several replicas.
func (d *dialogue) askBalancer(s *topology.Service) bool {
	id, ports := "balancer."+s.Name, s.PublicPorts()
	if s.Replicas < 2 || len(ports) == 0 || !d.once(id) {
		return false
	}
	name := d.choose(design.Question{
		ID: id, Text: fmt.Sprintf("What spreads the requests over the replicas of %s?", s.Title()),
		Help: "Visitors need one address. The service at that address passes each request to a healthy replica.",
	}, componentChoices(d.balancers(s)))
	if name == "" {
		return false
	}
	need := balancing(d.Catalog.Component(name), ports[0].Name)
	d.once(providerID(name, need))
	d.Design.Services = slices.Insert(d.Design.Services, 0, design.Service{
		Name: name, Component: name, Use: []design.Use{{Requirement: need.Name, Provider: s.Name}},
	})
	return true
}

// balancers lists the components that could go in front of a public service.
func (d *dialogue) balancers(s *topology.Service) []*knowledgebase.Component {
	port := s.PublicPorts()[0].Name
	return d.components(func(c *knowledgebase.Component) bool {
		return d.Design.Service(c.Name) == nil && balancing(c, port) != nil && balancing(s.Component, port) == nil
	})
}

// balancing returns the requirement by which a component spreads its requests over every provider
// of the port, or nil.
func balancing(c *knowledgebase.Component, port string) *knowledgebase.Requirement {
	i := slices.IndexFunc(c.Requires, func(r knowledgebase.Requirement) bool { return r.Port == port && r.All })
	if i < 0 || !hasEndpoint(c) {
		return nil
	}
	return &c.Requires[i]
}

func providerID(service string, need *knowledgebase.Requirement) string {
	return "use." + service + "." + need.Name
}

func (d *dialogue) askProvider(t *topology.Topology, s *topology.Service, need *knowledgebase.Requirement) bool {
	id, link := providerID(s.Name, need), s.Link(need.Name)
	if need.Optional || link != nil && link.Relay || !d.once(id) {
		return false
	}
	choices := d.providerChoices(t, s, need)
	if len(choices) == 0 || need.Local && (len(choices) == 1 || link != nil && !d.worthAsking(link)) {
		return false
	}
	q := design.Question{
		ID: id, Default: need.Default,
		Text: cmp.Or(need.Ask, fmt.Sprintf("What provides the %s of %s?", need.Name, s.Title())),
		Help: cmp.Or(need.Help, fmt.Sprintf("%s needs a service that provides %s.", s.Title(), need.Port)),
	}
	if link != nil {
		q.Default = link.Provider.Name
	}
	provider := q.Default
	if d.Revisit || link == nil || !d.settledAtStart(link) {
		provider = d.choose(q, choices)
	}
	if need.Local && link != nil && provider == link.Provider.Name {
		return true
	}
	d.use(s, need, provider)
	d.dropUnused(t)
	return true
}

// worthAsking reports whether to ask what runs beside a service. A single replica takes the default,
// which keeps the simplest dialogue short, and so does one whose replicas a starting design settles.
func (d *dialogue) worthAsking(l *topology.Link) bool {
	if d.Start == nil || d.Start.Service(l.Requirer.Name) == nil {
		return l.Requirer.Replicas > 1
	}
	return d.settledAtStart(l) || l.Requirer.Replicas > 1 && (d.Revisit || d.Start.Service(l.Requirer.Name).Replicas == 0)
}

// settledAtStart reports whether the starting design names or lists the link's provider.
func (d *dialogue) settledAtStart(l *topology.Link) bool {
	if d.Start == nil {
		return false
	}
	requirer := d.Start.Service(l.Requirer.Name)
	return d.Start.Service(l.Provider.Name) != nil ||
		requirer != nil && slices.ContainsFunc(requirer.Use, func(u design.Use) bool { return u.Requirement == l.Requirement.Name })
}

// providerChoices offers the design's own services, then the components that it does not use yet.
// The requirement's default comes first.
func (d *dialogue) providerChoices(t *topology.Topology, s *topology.Service, need *knowledgebase.Requirement) []design.Choice {
	var choices []design.Choice
	listed := t.ListedProviders(s, need)
	for _, p := range listed {
		choices = append(choices, design.Choice{Value: p.Name, Label: p.Title(), Help: p.Component.Summary})
	}
	unused := slices.DeleteFunc(topology.Candidates(d.Catalog, s.Component, need), func(c *knowledgebase.Component) bool {
		return d.Design.Service(c.Name) != nil || slices.ContainsFunc(listed, func(p *topology.Service) bool { return p.Component == c })
	})
	choices = append(choices, componentChoices(unused)...)
	if i := slices.IndexFunc(choices, func(c design.Choice) bool { return c.Value == need.Default }); i > 0 {
		preferred := choices[i]
		choices = slices.Insert(slices.Delete(choices, i, i+1), 0, preferred)
	}
	return choices
}

// entry returns the design's entry for a service, and first lists one that is only implied.
func (d *dialogue) entry(s *topology.Service) *design.Service {
	return d.Design.Entry(s.Name, s.Component.Name)
}

// use writes the choice into the design, so that it holds even if the catalog's default changes.
func (d *dialogue) use(s *topology.Service, need *knowledgebase.Requirement, provider string) {
	entry := d.entry(s)
	if i := slices.IndexFunc(entry.Use, func(u design.Use) bool { return u.Requirement == need.Name }); i >= 0 {
		entry.Use[i].Provider = provider
	} else {
		entry.Use = append(entry.Use, design.Use{Requirement: need.Name, Provider: provider})
	}
	if !need.Local {
		d.list(provider)
	}
}

// dropUnused removes the services that were required before an answer and are no longer, and the
// rules about them.
func (d *dialogue) dropUnused(before *topology.Topology) {
	for {
		now := d.resolve()
		i := slices.IndexFunc(d.Design.Services, func(entry design.Service) bool {
			old, current := before.Service(entry.Name), now.Service(entry.Name)
			return old != nil && current != nil && len(old.Clients) > 0 && len(current.Clients) == 0
		})
		if i < 0 {
			gone := func(r design.Reference) bool { return before.Service(r.Name) != nil && now.Service(r.Name) == nil }
			d.Design.Apart = without(d.Design.Apart, gone, false)
			d.Design.Together = without(d.Design.Together, gone, true)
			return
		}
		d.Design.Services = slices.Delete(d.Design.Services, i, i+1)
	}
}

// without takes services out of rules. A rule that is led by its first service goes with it.
func without(groups []design.Group, gone func(design.Reference) bool, led bool) []design.Group {
	var kept []design.Group
	for _, g := range groups {
		if led && gone(g.Services[0]) {
			continue
		}
		if g.Services = slices.DeleteFunc(slices.Clone(g.Services), gone); len(g.Services) > 1 {
			kept = append(kept, g)
		}
	}
	return kept
}
