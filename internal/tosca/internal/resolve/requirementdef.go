package resolve

import (
	"slices"

	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var requirementKeys = keys("capability node relationship description metadata node_filter", "occurrences", "count_range")

// A requirementDef is a requirement of a node type. Each of its types may be nil.
type requirementDef struct {
	name             value
	capability, node *typeDef
	capabilityName   string
	// relationship has the features that the requirement refines.
	relationship *typeDef
	occurrences  model.Range
	// filter is read for each node, by the unit that wrote it.
	filter item
	unit   *unit
}

func (t *typeDef) requirement(name string) *requirementDef {
	if i := slices.IndexFunc(t.requirements, func(d *requirementDef) bool { return d.name.Text == name }); i >= 0 {
		return t.requirements[i]
	}
	return nil
}

func (t *typeDef) requirementNames() []string {
	return namesOf(t.requirements, func(d *requirementDef) string { return d.name.Text })
}

func (u *unit) requirementDefinitions(i item, inherited []*requirementDef, broken bool) []*requirementDef {
	list := inherited
	if len(i.Items) > 0 {
		list = slices.Clone(inherited)
	}
	own := map[string]bool{}
	for entry := range u.sequence(i) {
		u.spend(entry.At, len(list))
		if own[entry.key.Text] && u.two {
			u.fail(entry.key.At, "the requirement %s is defined twice", entry.label())
		}
		own[entry.key.Text] = true
		b := u.block(longForm(entry, "capability"), requirementKeys)
		d := &requirementDef{occurrences: model.Range{Min: 1, Max: 1}}
		if u.two {
			d.occurrences = model.Range{Max: model.Unbounded}
		}
		if index := slices.IndexFunc(list, func(d *requirementDef) bool { return d.name.Text == entry.key.Text }); index >= 0 {
			*d = *list[index]
			list[index] = d
		} else if list = append(list, d); !broken && !u.xml {
			u.require(b, "capability")
		}
		d.name = entry.key
		u.refineRequirement(d, b)
	}
	return list
}

func (u *unit) refineRequirement(d *requirementDef, b block) {
	u.text(b.get("description"))
	u.metadata(b.get("metadata"))
	d.occurrences = u.occurrences(u.either(b, "occurrences", "count_range"), d.occurrences)
	narrow := func(k kind, name item, inherited *typeDef) *typeDef {
		t := u.named(k, name)
		if t == nil {
			return inherited
		} else if u.two && inherited != nil {
			u.refines(name.At, t, inherited.Type)
		}
		return t
	}
	d.node = narrow(nodeKind, b.get("node"), d.node)
	if name := b.get("capability"); d.node != nil && name.Kind == model.String && u.lookup(capabilityKind, name.Text) == nil {
		d.capabilityName = name.Text
		u.pending = append(u.pending, func() {
			if !d.node.broken && d.node.capability(name.Text) == nil {
				u.missing(capabilityKind, "there is no capability type", name.value)
			}
		})
	} else {
		d.capability = narrow(capabilityKind, name, d.capability)
	}
	if filter := b.get("node_filter"); filter.written() {
		d.filter, d.unit = filter, u
		u.pending = append(u.pending, func() { u.filter(filter, filtered{node: d.node, capability: d.capability, related: true}) })
	}
	relationship := u.block(longForm(b.get("relationship"), "type"), relationshipKeys)
	if len(relationship.Keys) == 0 {
		return
	}
	if d.relationship == nil {
		u.require(relationship, "type")
	}
	t := narrow(relationshipKind, relationship.get("type"), d.relationship).define()
	if t == nil {
		return
	} else if d.relationship != nil && d.relationship.Type == t.Type {
		t = d.relationship
	}
	refined := *t
	u.onlyRefines(relationship, t)
	refined.properties = u.definitions(relationship.get("properties"), t.properties, propertyRole, t.broken)
	refined.attributes = u.definitions(relationship.get("attributes"), t.attributes, attributeRole, t.broken)
	refined.interfaces = u.interfaces(relationship.get("interfaces"), t.interfaces, site{broken: t.broken})
	d.relationship = &refined
}
