package resolve

import (
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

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
