// Package holding lists the data of a deployment, and where each part of it can be saved and loaded.
package holding

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// A Holding is one part of a service's data. It is named after the service that uses it, so that it
// is found again whatever comes to keep it.
type Holding struct {
	// Label is the part's own name, or the requirement's.
	Label string
	// Owner uses the data, and Keeper has the scripts. They are the same for a service's own part.
	Owner, Keeper *topology.Service
	Part          *knowledgebase.Part
	Copies        []Copy
}

// A Copy of a holding is on one instance of its keeper. The binding is nil for an own part.
type Copy struct {
	Instance *inventory.Instance
	Binding  *inventory.Binding
}

// Name is SERVICE.PART.
func (h *Holding) Name() string { return h.Owner.Name + "." + h.Label }

// List returns a layout's holdings in the order in which to save them. Folders come last: a file
// that a database names was written first, so a later copy of the files has it.
func List(l *placement.Layout) []*Holding {
	var dumps, folders []*Holding
	add := func(h *Holding) {
		if h.Part.Format == knowledgebase.FolderFormat {
			folders = append(folders, h)
		} else {
			dumps = append(dumps, h)
		}
	}
	for _, s := range l.Topology.Services {
		for _, link := range s.Links {
			if h := through(l, link); h != nil {
				add(h)
			}
		}
		for at, part := range s.Component.Backup {
			h := &Holding{Label: part.Name, Owner: s, Keeper: s, Part: &s.Component.Backup[at]}
			for _, i := range l.Replicas(s.Name) {
				h.Copies = append(h.Copies, Copy{Instance: i})
			}
			add(h)
		}
	}
	return append(dumps, folders...)
}

// SavesItself reports whether a link's requirer has a part of its own in place of the provider's.
func SavesItself(l *topology.Link) bool {
	return slices.ContainsFunc(l.Requirer.Component.Backup, func(part knowledgebase.Part) bool { return part.Name == l.Requirement.Name })
}

// through returns what a link's adapter saves, or else its provider, or nil.
func through(l *placement.Layout, link *topology.Link) *Holding {
	if link.Relay || SavesItself(link) {
		return nil
	}
	for _, w := range slices.Backward(link.Wires()) {
		if w.Port().Backup == nil {
			continue
		}
		h := &Holding{Label: link.Requirement.Name, Owner: link.Requirer, Keeper: w.To, Part: w.Port().Backup}
		for _, requirer := range l.Replicas(link.Requirer.Name) {
			for _, b := range l.Providers(w.Name, requirer.Name) {
				h.Copies = append(h.Copies, Copy{l.Instance(b.Provider), b})
			}
		}
		return h
	}
	return nil
}

// Covers reports whether some holding has what a link's requirer keeps with its provider.
func Covers(l *placement.Layout, link *topology.Link) bool {
	return SavesItself(link) || through(l, link) != nil
}
