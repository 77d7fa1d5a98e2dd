package toscamodel

import (
	"fmt"
	"math"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// conform checks a value against a schema, and returns it converted and with the defaults of its
// fields. It leaves calls alone. No message quotes the value, which may be a password.
func (r *run) conform(v Value, s *Schema, label string, how Strictness, f frame) Value {
	if s == nil || v.Kind == Call || !r.enter(v.At) {
		return v
	}
	defer r.leave()
	before := len(r.problems)
	want := ""
	switch s.Base {
	case "":
		v, want = r.conformRecord(v, s, label, how, f)
	case "list", "map":
		v, want = r.conformCollection(v, s, label, how, f)
	case "range":
		v, want = conformRange(v)
	default:
		v, want = s.scalar(v, how)
	}
	if want != "" {
		r.mismatch(v, label, want)
	}
	if len(r.problems) == before && len(s.Constraints) > 0 && v.Constant() {
		r.constrain(v, s, label, f)
	}
	return v
}

func (r *run) mismatch(v Value, label, want string) {
	message, suggestion := label+" must be "+want, ""
	switch {
	case !v.Given():
		message += ", but has no value"
	case v.Kind != String:
		message += ", not " + v.Kind.Describe()
		if v.Scalar() && (want == "a string" || versionForm().MatchString(v.Text) && want[:3] == "a v") {
			suggestion = "put it in quotes"
		}
	case plain(v.Text).Kind == Integer && (want == "an integer" || want == "a number"),
		(v.Text == "true" || v.Text == "false") && want == "true or false":
		suggestion = "remove the quotes"
	}
	r.problems.Add(v.At, message, suggestion)
}

func (r *run) conformCollection(v Value, s *Schema, label string, how Strictness, f frame) (Value, string) {
	if v.Kind != List && s.Base == "list" || v.Kind != Map && s.Base == "map" {
		return v, "a " + s.Base
	}
	if s.Entry != nil {
		v.Items = slices.Clone(v.Items)
		entry := "an entry of " + label
		for i, item := range v.Items {
			v.Items[i] = r.conform(item, s.Entry, entry, how, f)
		}
	}
	key := s.Key
	if key == nil && how == Exact {
		key = &Schema{Base: "string"}
	}
	if key != nil {
		v.Keys = slices.Clone(v.Keys)
		for i, name := range v.Keys {
			v.Keys[i] = r.conform(name, key, "a key of "+label, how, f)
		}
	}
	return v, ""
}

func (r *run) conformRecord(v Value, s *Schema, label string, how Strictness, f frame) (Value, string) {
	if s.Record == nil || len(s.Record.Fields) == 0 {
		return v, ""
	}
	if v.Kind != Map {
		return v, "a map with the properties of " + s.Type.Name
	}
	fields := s.Record.Fields
	r.budget -= len(fields) * (8 + len(v.Keys)) / 32
	result := Value{At: v.At, Kind: Map}
	for key, item := range v.Entries() {
		field := fields.Get(key.Text)
		switch {
		case field == nil:
			r.problems.Add(key.At, fmt.Sprintf("%s has no property %s", s.Type.Name, diag.Quote(key.Text)), diag.Suggest(key.Text, fields.Names()))
		case item.Given() || field.Required:
			item = r.conform(item, field.Schema, diag.Quote(field.Name), how, f)
			if field.Fixed && item.Constant() && !equal(item, field.Value) {
				r.problems.Add(key.At, diag.Quote(field.Name)+" has a fixed value", "leave it out")
			}
			result.Keys, result.Items = append(result.Keys, key), append(result.Items, item)
		}
	}
	for _, field := range fields {
		switch {
		case v.Has(field.Name):
		case field.Value.Given():
			r.budget -= 4 * newValueCost
			result.Keys = append(result.Keys, Text(field.Name))
			result.Items = append(result.Items, r.conform(field.Value, field.Schema, diag.Quote(field.Name), Loose, f))
		case field.Required:
			r.problems.Add(v.At, label+" lacks the required property "+diag.Quote(field.Name), "")
		}
	}
	return result, ""
}

// conformRange gives UNBOUNDED an infinite Number.
func conformRange(v Value) (Value, string) {
	const want = "a range such as [1, 4] or [1, UNBOUNDED]"
	if v.Kind != List || len(v.Items) != 2 {
		return v, want
	}
	if !v.Constant() {
		return v, ""
	}
	low, high := v.Items[0], v.Items[1]
	if unbounded(high) {
		high.Number = math.Inf(1)
	}
	if low.Kind != Integer || high.Kind != Integer && !unbounded(high) || low.Number > high.Number {
		return v, want
	}
	v.Items = []Value{low, high}
	return v, ""
}

func unbounded(v Value) bool { return v.Kind == String && v.Text == "UNBOUNDED" }
