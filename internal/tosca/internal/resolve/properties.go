package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

// A role is what a definition is of. A parameter is an input or an output, and needs no type.
type role int

const (
	propertyRole role = iota
	attributeRole
	parameterRole
)

var roleKeys = [...]grammar{
	schemaKeys.with("metadata default status required value", "external-schema", ""),
	schemaKeys.with("metadata default status", "required", ""),
	schemaKeys.with("metadata default status required value", "external-schema", "mapping"),
}

// definitions reads definitions on top of those that are inherited, which it does not change.
func (u *unit) definitions(i item, inherited model.Properties, as role, broken bool) model.Properties {
	list := inherited
	if len(i.Keys) > 0 {
		list = slices.Clone(inherited)
	}
	for entry := range u.entries(i) {
		u.spend(entry.At, len(list))
		if broken && inherited.Get(entry.key.Text) == nil && !entry.Has("type") {
			continue // It may refine what the missing ancestor defines.
		}
		list = put(list, u.definition(entry, inherited.Get(entry.key.Text), as))
	}
	return list
}

// put replaces the property of the same name, or adds one.
func put(list model.Properties, p *model.Property) model.Properties {
	if i := slices.IndexFunc(list, func(other *model.Property) bool { return other.Name == p.Name }); i >= 0 {
		list[i] = p
		return list
	}
	return append(list, p)
}

// isDefinition tells a definition from the value that may be written in its place.
func (u *unit) isDefinition(v value, inherited *model.Property, as role) bool {
	switch {
	case inherited == nil && as != parameterRole:
		return true
	case v.Kind != model.Map || u.called(v) != "":
		return false
	case inherited != nil && inherited.Schema != nil && inherited.Schema.Base != "" && inherited.Schema.Base != "map":
		return true
	}
	if inherited == nil && v.Get("type").Kind == model.String && u.lookup(dataKind, v.Get("type").Text) != nil {
		return true
	}
	return len(v.Keys) > 0 && !slices.ContainsFunc(v.Keys, func(key value) bool { return !roleKeys[as].allows(u, key.Text) })
}

func (u *unit) definition(i item, inherited *model.Property, as role) *model.Property {
	if !i.Given() && inherited != nil {
		return inherited
	}
	if !u.isDefinition(i.value, inherited, as) {
		key := "default"
		if u.two && as != attributeRole {
			key = "value"
		}
		i.value = value{At: i.At, Kind: model.Map, Keys: []value{{At: i.key.At, Kind: model.String, Text: key}}, Items: []value{i.value}}
	}
	return u.longDefinition(i, inherited, as)
}

func (u *unit) longDefinition(i item, inherited *model.Property, as role) *model.Property {
	p := &model.Property{Name: i.key.Text, Required: as != attributeRole}
	if inherited != nil {
		*p = *inherited
	}
	b := u.block(i, roleKeys[as])
	if inherited == nil && as != parameterRole && (i.Kind == model.Map || !i.Given()) && !b.Has("type") {
		u.require(b, "type")
	}
	p.At, p.Description = i.key.At, cmp.Or(u.text(b.get("description")), p.Description)
	if metadata := u.metadata(b.get("metadata")); metadata != nil {
		p.Metadata = metadata
	}
	status := b.get("status")
	status.Text = strings.ToLower(status.Text)
	u.oneOf(status, "supported", "unsupported", "experimental", "deprecated")
	p.Schema, p.Required = u.schema(b, p.Schema), u.flag(b.get("required"), p.Required) && as != attributeRole
	if u.winery && as == parameterRole && p.Schema != nil && p.Schema.Base == "string" && u.called(b.Get("default")) != "" {
		p.Schema = nil // Winery calls every input a string, whatever its function gives.
	}
	if u.two && inherited != nil && inherited.Required && !p.Required {
		u.fail(b.get("required").At, "%s is required by the parent, and cannot be made optional", i.label())
	}
	given := b.get("default")
	if fixed := b.get("value"); fixed.written() {
		given, p.Fixed = fixed, u.two || as == propertyRole
	}
	if inherited != nil && inherited.Fixed && given.Given() {
		u.fail(given.At, "%s has a fixed value, given at %s", i.label(), inherited.At)
	}
	if given.key.Text = p.Name; given.written() && !u.unset(given.value, p.Schema) {
		p.Value = u.value(given.value)
		u.pending = append(u.pending, func() { p.Value = u.conform(given, p.Schema) })
	} else if p.Value.Given() {
		if p.Schema != inherited.Schema && p.Value.Constant() {
			p.Value.At = p.At // If the default no longer fits, the fault is here.
		}
		u.pending = append(u.pending, func() { p.Value = u.checker.Conform(p.Value, p.Schema, i.label(), model.Loose) })
	}
	return p
}

// An owner is what values are assigned to.
type owner struct {
	at diag.Position
	// label and typeName are for messages.
	label, typeName string
	// open means that it may have properties that are not defined, and partial that it may lack required ones.
	open, partial bool
}

func (t *typeDef) owner(b block) owner {
	return owner{at: b.name, label: b.label, typeName: t.Name, open: t.broken || t.unit != nil && t.unit.xml}
}

// assign reads a template's values on top of the definitions, which it does not change.
func (u *unit) assign(i item, defined model.Properties, o owner, as role) model.Properties {
	list := defined
	if len(i.Keys) > 0 {
		list = slices.Clone(defined)
	}
	for entry := range u.entries(i) {
		u.spend(entry.At, len(list))
		definition := list.Get(entry.key.Text)
		if definition == nil && !o.open {
			u.unknown(entry.key, o.typeName+" has no "+[]string{"property", "attribute", "input"}[as], defined.Names)
		} else if p := u.assignment(entry, definition, as); p != nil {
			list = put(list, p)
		}
	}
	u.spend(o.at, len(list))
	for _, p := range list {
		if as == propertyRole && !o.partial && p.Required && !p.Assigned && !p.Value.Given() {
			u.fail(o.at, "%s lacks the required property %s", o.label, diag.Quote(p.Name))
		}
	}
	return list
}

// assignment returns nil if nothing is assigned. The definition is nil if there is none.
func (u *unit) assignment(i item, definition *model.Property, as role) *model.Property {
	p := &model.Property{Name: i.key.Text}
	if definition != nil {
		*p = *definition
	}
	structured := p.Schema != nil && (p.Schema.Base == "" || p.Schema.Base == "map")
	if !u.two && !structured && i.Has("value") && (len(i.Keys) == 1 && p.Schema != nil || len(i.Keys) == 2 && i.Has("description")) {
		i.value = i.Get("value") // the extended notation
	}
	if u.unset(i.value, p.Schema) && (definition != nil || as != propertyRole) {
		return nil
	}
	if p.Fixed {
		u.problems.Add(i.key.At, i.label()+" has a fixed value, given at "+p.At.String(), "leave it out")
	}
	// Many templates of the Simple Profile write a definition where an input is to be assigned.
	if as == parameterRole && !u.two && !structured && (i.Has("type") || i.Has("default") || i.Has("value")) &&
		u.isDefinition(i.value, nil, as) && (!i.Has("type") || u.lookup(dataKind, i.Get("type").Text) != nil) {
		p = u.longDefinition(i, definition, as)
	} else {
		p.At, p.Value = i.key.At, u.conform(i, p.Schema)
	}
	p.Assigned = true
	return p
}

// unset tells whether a value is the Simple Profile's way of giving none. Winery writes "" for that.
func (u *unit) unset(v value, s *model.Schema) bool {
	if u.two || s != nil && s.Base == "nil" {
		return false
	}
	return !v.Given() || u.winery && v.Kind == model.String && v.Text == "" && s != nil && s.Base != "string"
}

// entity reads what all templates have, on top of the features of their type.
func (u *unit) entity(name string, b block, t *model.Type, f features, o owner) model.Entity {
	return model.Entity{
		At: b.name, Name: name, Type: t, Description: u.text(b.get("description")), Metadata: u.metadata(b.get("metadata")),
		Properties: u.assign(b.get("properties"), f.properties, o, propertyRole),
		Attributes: u.assign(b.get("attributes"), f.attributes, o, attributeRole),
	}
}
