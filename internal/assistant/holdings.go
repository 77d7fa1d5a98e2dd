package assistant

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/units"
	"github.com/lipari-deploy/lipari/knowledgebase"
)

// A holding is one part of a service's data, and where it can be saved and loaded. It is named
// after the service that uses it, so that it is found again whatever comes to keep it.
type holding struct {
	// label is the part's own name, or the requirement's.
	label string
	// owner uses the data, and keeper has the scripts. They are the same for a service's own part.
	owner, keeper *topology.Service
	part          *knowledgebase.Part
	copies        []copyOf
}

// A copyOf a holding is on one instance of its keeper. The binding is nil for an own part.
type copyOf struct {
	instance *inventory.Instance
	binding  *inventory.Binding
}

func (h *holding) name() string { return h.owner.Name + "." + h.label }

// holdings lists a deployment's data. What a service keeps with providers comes before its own
// parts: a file that a database names was written first, so a later copy of the files has it.
func (p *Plan) holdings() ([]*holding, error) {
	for _, i := range p.before.inventory.InstanceList() {
		if len(i.Data) > 0 && p.layout.Instance(i.Name) == nil {
			return nil, fmt.Errorf("%s still holds data, though the design has dropped it; finish that change with \"lipari up\", or undo it", i.Name)
		}
	}
	var all []*holding
	for _, s := range p.layout.Topology.Services {
		for _, l := range s.Links {
			if h := p.heldThrough(l); h != nil {
				all = append(all, h)
			}
		}
		for at, part := range s.Component.Backup {
			h := &holding{label: part.Name, owner: s, keeper: s, part: &s.Component.Backup[at]}
			for _, i := range p.layout.Replicas(s.Name) {
				h.copies = append(h.copies, copyOf{instance: i})
			}
			all = append(all, h)
		}
	}
	return all, nil
}

// savesItself reports whether a link's requirer has a part of its own in place of the provider's.
func savesItself(l *topology.Link) bool {
	return slices.ContainsFunc(l.Requirer.Component.Backup, func(part knowledgebase.Part) bool { return part.Name == l.Requirement.Name })
}

// heldThrough returns what a link's adapter saves, or else its provider, or nil.
func (p *Plan) heldThrough(l *topology.Link) *holding {
	if l.Relay || savesItself(l) {
		return nil
	}
	for _, w := range slices.Backward(l.Wires()) {
		if w.Port().Backup == nil {
			continue
		}
		h := &holding{label: l.Requirement.Name, owner: l.Requirer, keeper: w.To, part: w.Port().Backup}
		for _, requirer := range p.layout.Replicas(l.Requirer.Name) {
			for _, b := range p.layout.Providers(w.Name, requirer.Name) {
				if p.before.inventory.Bindings[b.Key()].Digest != "" {
					h.copies = append(h.copies, copyOf{p.layout.Instance(b.Provider), b})
				}
			}
		}
		return h
	}
	return nil
}

// bestCopy is the oldest that is well, or else the oldest that can be reached.
func (p *Plan) bestCopy(h *holding) (copyOf, error) {
	if len(h.copies) == 0 {
		return copyOf{}, fmt.Errorf("%s is not set up yet; \"lipari up\" carries on from there", h.name())
	}
	usable := slices.DeleteFunc(slices.Clone(h.copies), func(c copyOf) bool { return p.unavailable(c.instance) != nil })
	if len(usable) == 0 {
		return copyOf{}, fmt.Errorf("cannot reach %s: %w", h.name(), p.unavailable(h.copies[0].instance))
	}
	well := slices.IndexFunc(usable, func(c copyOf) bool { return p.seen.Fault(c.instance) == "" })
	return usable[max(well, 0)], nil
}

// omissions warns of the data that a backup of these holdings would lack.
func (p *Plan) omissions(holdings []*holding) []string {
	warnings := p.outsideOmissions()
	for _, s := range p.layout.Topology.Services {
		if len(s.Component.Data) == 0 || len(s.Component.Backup) > 0 || onlyCopies(s) {
			continue
		}
		if len(s.Clients) == 0 {
			warnings = append(warnings, fmt.Sprintf("the data of %s is left out: %s declares no backup", s.Name, s.Component.Name))
		}
		for _, l := range s.Clients {
			if !l.Relay && !l.Port().KeepsNothing && !savesItself(l) && p.heldThrough(l) == nil {
				warnings = append(warnings, fmt.Sprintf("what %s keeps in %s is left out: %s declares no backup", l.Requirer.Name, s.Name, s.Component.Name))
			}
		}
	}
	for _, h := range holdings {
		if len(h.keeper.Component.Data) > 0 && h.keeper.Component.Peers == nil && len(p.layout.Replicas(h.keeper.Name)) > 1 {
			warnings = append(warnings, fmt.Sprintf("%s is taken from one replica of %s, though they are not peers and may differ", h.name(), h.keeper.Name))
		}
	}
	return warnings
}

// meter returns a writer that now and then tells how much it has been given.
func meter(verb string, tell func(string)) io.Writer {
	return &byteMeter{verb: verb, tell: tell, told: time.Now()}
}

type byteMeter struct {
	verb  string
	tell  func(string)
	told  time.Time
	count int64
}

func (m *byteMeter) Write(data []byte) (int, error) {
	if m.count += int64(len(data)); time.Since(m.told) > 5*time.Second {
		m.told = time.Now()
		m.tell(m.verb + " " + units.FormatSize(m.count) + " so far")
	}
	return len(data), nil
}
