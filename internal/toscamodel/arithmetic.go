package toscamodel

import (
	"maps"
	"math"
	"slices"
	"strconv"
)

func rounding(round func(float64) float64) function {
	return function{1, 1, [][]Kind{numbers}, "integer", func(_ *run, _ Value, a []Value) Value {
		return newNumber(Integer, round(a[0].Number))
	}}
}

func newNumber(kind Kind, n float64) Value {
	if n == 0 {
		n = 0 // not minus zero
	}
	return Value{Kind: kind, Number: n, Text: strconv.FormatFloat(n, 'f', -1, 64)}
}

// arithmetic evaluates sum, difference, product, quotient and remainder.
func arithmetic(r *run, call Value, arguments []Value) Value {
	a := slices.Clone(arguments)
	var units *Schema
	if i := slices.IndexFunc(a, func(v Value) bool { return v.Kind == Quantity }); i >= 0 {
		units = a[i].Schema
	} else if slices.ContainsFunc(a, func(v Value) bool { return v.Kind == String }) {
		return r.plainQuantities(call)
	}
	kind, total := Integer, 0.0
	for i, v := range a {
		if units != nil && (i == 0 || call.Text == "sum" || call.Text == "difference") {
			var want string
			if v, want = units.quantity(v); want != "" {
				return r.fail(v.At, "this argument of "+call.Text+" must be "+want, "")
			}
		}
		if v.Kind == Float || call.Text == "quotient" {
			kind = Float
		}
		switch {
		case i == 0:
			total = v.Number
		case call.Text == "sum":
			total += v.Number
		case call.Text == "difference":
			total -= v.Number
		case call.Text == "product":
			total *= v.Number
		case v.Number == 0:
			return r.fail(v.At, call.Text+" cannot divide by zero", "")
		case call.Text == "quotient":
			total /= v.Number
		default:
			total = math.Mod(total, v.Number)
		}
	}
	if units == nil {
		return newNumber(kind, total)
	}
	return units.Units.quantity(total, units)
}

// quantity writes an amount in the unit whose factor is 1.
func (u *Units) quantity(amount float64, s *Schema) Value {
	if u.Whole {
		amount = math.Trunc(amount)
	}
	v := newNumber(Quantity, amount)
	for _, name := range slices.Sorted(maps.Keys(u.Factors)) {
		if u.Factors[name] == 1 {
			v.Text += " " + name
			break
		}
	}
	v.Schema = s
	return v
}

// plainQuantities does arithmetic on text such as "2 GB" whose type is not known, which can be done
// only if every unit is the same. Otherwise the call stays.
func (r *run) plainQuantities(call Value) Value {
	numbers, unit := slices.Clone(call.Items), ""
	for i, v := range numbers {
		if v.Kind != String {
			continue
		}
		parts := quantityForm().FindStringSubmatch(v.Text)
		if parts == nil {
			return r.fail(v.At, "an argument of "+call.Text+" must be a number, with a unit or without", "")
		} else if unit != "" && unit != parts[2] {
			return call
		}
		numbers[i], unit = plain(parts[1]), parts[2]
	}
	result := arithmetic(r, call, numbers)
	if result.Kind == Call {
		return result
	}
	return Text(result.Text + " " + unit)
}
