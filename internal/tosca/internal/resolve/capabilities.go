package resolve

import (
	"slices"

	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var (
	capabilityKeys = keys("type description metadata properties attributes",
		"valid_source_types occurrences", "valid_source_node_types valid_relationship_types")
	capabilityAssignmentKeys = keys("properties attributes", "occurrences", "directives")
)

// A capabilityDef is a capability of a node type: its own type, with refined features.
type capabilityDef struct {
	typeDef
	name        value
	description string
	occurrences model.Range
}

func (u *unit) capabilityDefinitions(i item, inherited []*capabilityDef, broken bool) []*capabilityDef {
	list := inherited
	if len(i.Keys) > 0 {
		list = slices.Clone(inherited)
	}
	for entry := range u.entries(i) {
		u.spend(entry.At, len(list))
		b := u.block(longForm(entry, "type"), capabilityKeys)
		d := &capabilityDef{typeDef: typeDef{Type: &model.Type{}, broken: true}, occurrences: model.Range{Min: 1, Max: model.Unbounded}}
		index := slices.IndexFunc(list, func(d *capabilityDef) bool { return d.name.Text == entry.key.Text })
		if index >= 0 {
			*d = *list[index]
			list[index] = d
		} else if list = append(list, d); !broken {
			u.require(b, "type")
		}
		if name := b.get("type"); name.Given() {
			u.retypeCapability(d, name)
		}
		d.name, d.description, d.occurrences = entry.key, u.text(b.get("description")), u.occurrences(b.get("occurrences"), d.occurrences)
		u.metadata(b.get("metadata"))
		u.onlyRefines(b, &d.typeDef)
		d.properties = u.definitions(b.get("properties"), d.properties, propertyRole, d.broken)
		d.attributes = u.definitions(b.get("attributes"), d.attributes, attributeRole, d.broken)
		d.sourceNodes = u.typeList(u.either(b, "valid_source_types", "valid_source_node_types"), d.sourceNodes, nodeKind)
		d.relationships = u.typeList(b.get("valid_relationship_types"), d.relationships, relationshipKind)
	}
	return list
}

func (u *unit) retypeCapability(d *capabilityDef, name item) {
	t := u.named(capabilityKind, name).define()
	switch {
	case t == nil:
		d.broken = true
	case t.Type != d.Type:
		if u.two && !d.broken {
			u.refines(name.At, t, d.Type)
		}
		d.typeDef = *t
	}
}

// onlyRefines reports the properties and attributes that a use of a type adds to it. TOSCA 2.0 allows none.
func (u *unit) onlyRefines(b block, t *typeDef) {
	if !u.two || t.broken {
		return
	}
	for key, defined := range map[string]model.Properties{"properties": t.properties, "attributes": t.attributes} {
		u.spend(b.At, len(defined)*len(b.Get(key).Keys))
		for name := range b.Get(key).Entries() {
			if defined.Get(name.Text) == nil {
				u.unknown(name, "only the "+key+" of "+t.Name+" can be refined here, and it has no", defined.Names)
			}
		}
	}
}

func (u *unit) capabilities(n *node, i item) {
	assigned := map[string]item{}
	for entry := range u.entries(i) {
		assigned[entry.key.Text] = entry
		u.spend(entry.At, len(n.def.capabilities))
		if n.def.capability(entry.key.Text) == nil && !n.def.broken {
			u.unknown(entry.key, n.def.Name+" has no capability", n.def.capabilityNames)
		}
	}
	u.spend(n.At, 20*len(n.def.capabilities))
	for _, d := range n.def.capabilities {
		entry, written := assigned[d.name.Text]
		if !written {
			entry.key = value{At: n.At, Text: d.name.Text}
		}
		b := u.block(entry, capabilityAssignmentKeys)
		for directive := range u.items(b.get("directives")) {
			u.oneOf(directive, "internal", "external")
		}
		o := d.owner(b)
		o.label, o.partial = "the capability "+b.label+" of "+n.body.label, n.Abstract()
		c := &model.Capability{
			Entity:      u.entity(d.name.Text, b, d.Type, d.features, o),
			Occurrences: u.occurrences(b.get("occurrences"), d.occurrences), Sources: d.sourceNodes,
		}
		c.Description, n.Capabilities = d.description, append(n.Capabilities, c)
	}
}

func (t *typeDef) capability(name string) *capabilityDef {
	if i := slices.IndexFunc(t.capabilities, func(d *capabilityDef) bool { return d.name.Text == name }); i >= 0 {
		return t.capabilities[i]
	}
	return nil
}

func (t *typeDef) capabilityNames() []string {
	return namesOf(t.capabilities, func(d *capabilityDef) string { return d.name.Text })
}
