package resolve

import (
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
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

// longForm turns a value that is not a map into a map that has it under a key.
func longForm(i item, key string) item {
	if i.Given() && i.Kind != model.Map {
		i.value = value{At: i.At, Kind: model.Map, Keys: []value{{At: i.At, Kind: model.String, Text: key}}, Items: []value{i.value}}
	}
	return i
}

// A scalarDef is what a scalar type of TOSCA 2.0 passes on.
type scalarDef struct {
	number          *model.Schema
	units, prefixes map[string]float64
	canonical       string
}

func (t *typeDef) defineScalar() {
	u, b := t.unit, t.body
	d := &scalarDef{}
	if t.parent.scalar != nil {
		*d = *t.parent.scalar
	}
	t.scalar = d
	if name := b.get("data_type"); name.written() {
		number := u.named(dataKind, name)
		switch {
		case number == nil:
		case number.shape().Base != "integer" && number.shape().Base != "float":
			u.fail(name.At, `"data_type" must be integer or float, or derive from one of them`)
		case d.number != nil && !number.DerivesFrom(d.number.Type):
			u.refines(name.At, number, d.number.Type)
		default:
			d.number = number.shape()
			t.schema.Constraints = append(slices.Clip(t.schema.Constraints),
				model.Constraint{At: name.At, Operator: model.Amount, Operands: []value{{Schema: d.number}}})
		}
	}
	if d.number == nil {
		d.number = u.primitive("float").schema
	}
	if t.parent.schema.Units == nil {
		u.require(b, "units")
	} else if t.parent.scalar == nil {
		d.units = t.parent.schema.Units.Factors
	}
	d.units, d.prefixes = u.multipliers(b.get("units"), d.units, d.number), u.multipliers(b.get("prefixes"), d.prefixes, d.number)
	units := &model.Units{Factors: d.units, Whole: d.number.Base == "integer"}
	if u.spend(b.At, 10*len(d.units)*(1+len(d.prefixes))); len(d.prefixes) > 0 && u.overspent == nil {
		units.Factors = map[string]float64{}
		for _, unit := range slices.Sorted(maps.Keys(d.units)) {
			for prefix, multiplier := range d.prefixes {
				units.Factors[prefix+unit] = multiplier * d.units[unit]
			}
		}
	}
	t.schema.Units = units
	t.checkCanonical()
}

func (u *unit) multipliers(i item, inherited map[string]float64, number *model.Schema) map[string]float64 {
	if !u.expect(i, model.Map) {
		return inherited
	}
	table := map[string]float64{}
	maps.Copy(table, inherited)
	for name, v := range i.Entries() {
		before, redefined := inherited[name.Text]
		switch {
		case name.Kind != model.String:
			u.fail(name.At, "a name in %s must be a string", i.label())
		case redefined && before != v.Number:
			u.fail(v.At, "the multiplier of %s differs from the one that is inherited", diag.Quote(name.Text))
		}
		table[name.Text] = u.checker.Conform(v, number, "the multiplier of "+diag.Quote(name.Text), model.Exact).Number
	}
	return table
}

// checkCanonical demands one unit in which values are compared, whose multiplier is 1.
func (t *typeDef) checkCanonical() {
	u, d, factors := t.unit, t.scalar, t.schema.Units.Factors
	var ones []string
	for name, factor := range factors {
		if factor == 1 {
			ones = append(ones, name)
		}
	}
	given := t.body.get("canonical_unit")
	if given.written() {
		d.canonical = u.text(given)
	}
	factor, known := factors[d.canonical]
	switch {
	case len(factors) == 0 && !t.body.Get("units").Given():
	case given.Given() && !known:
		u.unknown(given.value, "there is no unit", func() []string { return ones })
	case given.Given() && factor != 1:
		u.fail(given.At, "the canonical unit must have the multiplier 1")
	case len(ones) == 0:
		u.fail(t.body.get("units").key.At, "one unit, with its prefix if there are any, must have the multiplier 1")
	case len(ones) > 1 && d.canonical == "":
		u.problems.Add(t.At, "several units have the multiplier 1", `name one as "canonical_unit"`)
	}
}
