package resolve

import (
	"slices"

	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var schemaKeys = keys("type description key_schema entry_schema", "constraints", "validation")

// shape returns a data type's schema. Its record is filled in only when the type is defined, since a
// field may be of the type itself.
func (t *typeDef) shape() *model.Schema {
	if t.schema != nil {
		return t.schema
	}
	u := t.unit
	t.schema = &model.Schema{}
	if t.parent != nil {
		*t.schema = *t.parent.shape()
	}
	s := t.schema
	if s.Type = t.Type; s.Base == "" {
		s.Record = &model.Record{}
	}
	if s.Base == "scalar" && u.two {
		t.defineScalar()
	} else {
		for _, key := range words("data_type units prefixes canonical_unit") {
			if i := t.body.get(key); i.written() && !t.broken {
				u.fail(i.key.At, "only a type derived from scalar can have %s", i.label())
			}
		}
	}
	u.refineSchema(s, t.body)
	return s
}

func (t *typeDef) defineData() {
	u, s, properties := t.unit, t.shape(), t.body.get("properties")
	if s.Record == nil {
		if properties.written() && (u.two || len(properties.Keys) > 0) {
			u.fail(properties.key.At, "a type derived from %s cannot have properties", s.Base)
		}
		return
	}
	if t.properties = u.definitions(properties, t.properties, propertyRole, t.broken); !t.broken {
		s.Record.Fields = t.properties
	}
}

// schema reads the type and the rules in a definition, on top of any that it inherits.
func (u *unit) schema(b block, inherited *model.Schema) *model.Schema {
	s := inherited
	if name := b.get("type"); name.written() {
		if !name.Given() && !u.two {
			name.value = value{At: name.At, Kind: model.String, Text: "null"} // YAML has read the type's name as no value.
		}
		t := u.named(dataKind, name)
		if t == nil {
			return nil
		}
		s = u.retype(name, t, inherited)
	}
	if s == nil && (b.Has("constraints") || b.Has("validation")) {
		s = &model.Schema{Type: &model.Type{}}
	}
	if s == nil || !slices.ContainsFunc(words("constraints validation key_schema entry_schema"), b.Has) {
		return s
	}
	refined := *s
	u.refineSchema(&refined, b)
	return &refined
}

func (u *unit) retype(name item, t *typeDef, inherited *model.Schema) *model.Schema {
	s := t.shape()
	switch {
	case s.Base == "scalar" && s.Units == nil && t.unit == nil:
		u.problems.Add(name.At, "scalar is abstract", `derive a data type from it, with "units"`)
	case inherited == nil || inherited.Type.Name == "":
	case inherited.Type == t.Type:
		return inherited
	case t.DerivesFrom(inherited.Type):
		narrowed := *s
		narrowed.Constraints = slices.Concat(s.Constraints, inherited.Constraints)
		return &narrowed
	case u.two:
		u.refines(name.At, t, inherited.Type)
	}
	return s
}

func (u *unit) refineSchema(s *model.Schema, b block) {
	key, entry := b.get("key_schema"), b.get("entry_schema")
	if u.two && s.Type.Name != "" {
		if key.written() && s.Base != "map" {
			u.fail(key.key.At, `only a map can have a "key_schema"`)
		}
		if entry.written() && s.Base != "map" && s.Base != "list" {
			u.fail(entry.key.At, `only a list or a map can have an "entry_schema"`)
		}
	}
	s.Key, s.Entry = u.subschema(key, s.Key), u.subschema(entry, s.Entry)
	if u.two && key.Given() && s.Key != nil && s.Key.Base != "string" {
		u.fail(key.At, "the keys of a map must be of type string, or of one derived from it")
	}
	s.Constraints = slices.Concat(s.Constraints, u.constraints(b.get("constraints"), s), u.validation(b.get("validation"), s))
	u.spend(b.At, 8*len(s.Constraints))
}

// subschema reads a schema definition, or the name of a type that stands for one.
func (u *unit) subschema(i item, inherited *model.Schema) *model.Schema {
	if !i.Given() {
		u.expect(i, model.Map)
		return inherited
	}
	b := u.block(longForm(i, "type"), schemaKeys)
	u.text(b.get("description"))
	if inherited == nil {
		u.require(b, "type")
	}
	return u.schema(b, inherited)
}
