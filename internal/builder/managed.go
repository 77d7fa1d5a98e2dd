package builder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// askOptional asks which services meet a requirement that only a design brings in. What a starting
// design says of a service is complete, unless it is being revisited. askProduction offers the local ones.
func (d *dialogue) askOptional(t *topology.Topology, s *topology.Service) bool {
	if s.Listed == nil || !d.Revisit && d.Start != nil && d.Start.Service(s.Name) != nil {
		return false
	}
	for i := range s.Component.Requires {
		if need := &s.Component.Requires[i]; need.Optional && (!need.Local || s.Link(need.Name) != nil) && d.once(providerID(s.Name, need)) {
			d.chooseProviders(t, s, need)
			return true
		}
	}
	return d.askHandler(t, s)
}

// none is the answer that leaves an optional requirement unmet. No service can have that name.
const none = "-"

func (d *dialogue) chooseProviders(t *topology.Topology, s *topology.Service, need *knowledgebase.Requirement) {
	var current []string
	for _, l := range s.Links {
		if cmp.Or(l.Requirement.Family, l.Requirement.Name) == need.Name && !slices.Contains(current, l.Provider.Name) {
			current = append(current, l.Provider.Name)
		}
	}
	q := design.Question{
		ID: providerID(s.Name, need), Kind: design.AskMany, Default: strings.Join(current, ","), Choices: d.providerChoices(t, s, need),
		Text: cmp.Or(need.Ask, fmt.Sprintf("What provides the %s of %s?", need.Name, s.Title())),
		Help: cmp.Or(need.Help, s.Title()+" can do without."),
	}
	for _, name := range current {
		if !slices.ContainsFunc(q.Choices, func(c design.Choice) bool { return c.Value == name }) {
			q.Choices = append(q.Choices, design.Choice{Value: name, Label: t.Service(name).Title(), Help: t.Service(name).Component.Summary})
		}
	}
	if len(q.Choices) == 0 {
		return
	}
	if !need.Many {
		q.Kind, q.Default = design.AskOne, cmp.Or(q.Default, none)
		q.Choices = append(q.Choices, design.Choice{Value: none, Label: "None", Help: s.Title() + " does without."})
	}
	chosen := strings.FieldsFunc(d.ask(q), func(r rune) bool { return r == ',' })
	for _, l := range s.Links {
		if cmp.Or(l.Requirement.Family, l.Requirement.Name) == need.Name && !slices.Contains(chosen, l.Provider.Name) {
			forget(s.Listed, l.Requirement.Name)
		}
	}
	for _, provider := range chosen {
		if provider != none && !slices.Contains(current, provider) {
			d.link(s.Name, need, provider)
		}
	}
}

// forget removes a use, with what is sent through it.
func forget(entry *design.Service, requirement string) {
	entry.Use = slices.DeleteFunc(entry.Use, func(u design.Use) bool { return u.Requirement == requirement })
	entry.Set = slices.DeleteFunc(entry.Set, func(s design.Setting) bool { return strings.HasPrefix(s.Name, requirement+".") })
}

// link writes a use into the design, under the provider's name if there can be many.
func (d *dialogue) link(service string, need *knowledgebase.Requirement, provider string) {
	name := need.Name
	if need.Event {
		name = knowledgebase.EventPrefix + provider
	} else if need.Many {
		name = provider
	}
	entry := d.Design.Service(service)
	entry.Use = append(entry.Use, design.Use{Requirement: name, Provider: provider})
	d.list(provider)
}

// askHandler offers something for a service's events to call, if the design has nothing that could be.
func (d *dialogue) askHandler(t *topology.Topology, s *topology.Service) bool {
	handles := func(c *knowledgebase.Component) bool {
		need := c.Family(knowledgebase.EventPrefix)
		return need != nil && s.Component.Port(need.Port) != nil
	}
	handlers := d.components(handles)
	if len(handlers) == 0 || slices.ContainsFunc(t.Services, func(other *topology.Service) bool { return handles(other.Component) }) || !d.once("handler."+s.Name) {
		return false
	}
	name := d.choose(design.Question{
		ID: "handler." + s.Name, Text: fmt.Sprintf("What do the events of %s call?", s.Title()),
		Help: "It is given each event, and can use other services in turn.",
	}, append(componentChoices(handlers), design.Choice{Value: none, Label: "Nothing", Help: "Its events are not used."}))
	if name != none {
		d.list(name)
		d.link(name, d.Catalog.Component(name).Family(knowledgebase.EventPrefix), s.Name)
	}
	return true
}

// cloud returns the kind of target that the design's managed services need, or "".
func (d *dialogue) cloud() string {
	for _, s := range d.resolve().Services {
		if s.Managed() {
			return s.Component.Managed
		}
	}
	return ""
}

func (d *dialogue) needsMachines() bool { return len(d.resolve().OnMachines().Services) > 0 }

// chooseCloud offers the one kind of target that hosts the design, and a rehearsal.
func (d *dialogue) chooseCloud(kind string) string {
	choices := []design.Choice{{Value: kind, Label: kind, Help: `No credentials for it were found here; "lipari doctor" says what it needs.`}}
	for _, t := range d.Facts.Targets {
		if t.Kind == kind && t.Obstacle == "" {
			choices[0].Help = "Your account, where these services are priced by use."
		} else if t.Kind == "simulated" {
			choices = append(choices, design.Choice{Value: t.Kind, Label: t.Kind, Help: t.Summary})
		}
	}
	return d.choose(design.Question{
		ID: TargetQuestion, Text: "Where is it hosted?", Help: "Managed components run on their own cloud, and need no machine.", Default: "simulated",
	}, choices)
}
