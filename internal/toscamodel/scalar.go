package toscamodel

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
)

// A Strictness says how closely a value's spelling must fit its type.
type Strictness int

const (
	// Loose converts between text and other scalars. It is for answers, results of calls, and XML.
	Loose Strictness = iota
	// Simple is for what is written in the Simple Profile, where a version may be a number.
	Simple
	// Exact is for what is written in TOSCA 2.0.
	Exact
)

// scalar converts a value to the schema's Base, or says what it must be.
func (s *Schema) scalar(v Value, how Strictness) (result Value, want string) {
	result = v
	switch s.Base {
	case "string":
		if v.Kind == String || how == Loose && v.Scalar() {
			return Value{At: v.At, Kind: String, Text: v.Text}, ""
		}
		return v, "a string"
	case "integer", "float":
		return number(v, s.Base, how)
	case "boolean":
		return boolean(v, how)
	case "nil":
		if v.Given() {
			want = "null"
		}
	case "bytes":
		if _, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(v.Text), "")); err != nil || v.Kind != String {
			want = "a string in base64"
		}
	case "timestamp":
		if _, ok := parseTime(v.Text, how); !ok || v.Kind != String {
			want = "a timestamp such as 2025-04-30T12:00:00Z"
		}
		result.Schema = s
	case "version":
		parts := versionForm().FindStringSubmatch(v.Text)
		if parts == nil || how == Exact && (v.Kind != String || parts[2] == "" && v.Text != "0") {
			return v, `a version such as "1.0" or "2.1.0.beta-3"`
		}
		result = Value{At: v.At, Kind: String, Text: v.Text, Schema: s}
	case "scalar":
		return s.quantity(v)
	}
	return result, want
}

func number(v Value, base string, how Strictness) (Value, string) {
	n := v
	if how == Loose && v.Kind == String {
		n = plain(strings.TrimSpace(v.Text))
		n.At = v.At
	}
	switch {
	case n.Kind == Integer, n.Kind == Float && base == "float":
		return n, ""
	case base == "float":
		return v, "a number"
	}
	return v, "an integer"
}

func boolean(v Value, how Strictness) (Value, string) {
	word := strings.ToLower(strings.TrimSpace(v.Text))
	old := how != Exact && v.Kind == String // YAML 1.1, which most readers of the Simple Profile follow
	switch {
	case word == "true" && (v.Kind == Boolean || how == Loose), old && (word == "yes" || word == "on"):
		return Value{At: v.At, Kind: Boolean, Text: "true"}, ""
	case word == "false" && (v.Kind == Boolean || how == Loose), old && (word == "no" || word == "off"):
		return Value{At: v.At, Kind: Boolean, Text: "false"}, ""
	}
	return v, "true or false"
}

var quantityForm = lazy.Regexp(`^\s*([-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)\s*(\S+)\s*$`)

func (s *Schema) quantity(v Value) (Value, string) {
	if s.Units == nil || v.Kind == Quantity && v.Schema != nil && v.Schema.Units == s.Units {
		return v, ""
	}
	parts := quantityForm().FindStringSubmatch(v.Text)
	if parts != nil && (v.Kind == String || v.Kind == Quantity) {
		factor, known := s.Units.factor(parts[2])
		amount := plain(parts[1])
		if known && s.Units.Whole && amount.Kind != Integer {
			return v, "a whole number with a unit"
		} else if known {
			return Value{At: v.At, Kind: Quantity, Text: v.Text, Number: amount.Number * factor, Schema: s}, ""
		}
	}
	names := slices.SortedFunc(maps.Keys(s.Units.Factors), func(a, b string) int {
		return cmp.Or(cmp.Compare(s.Units.Factors[a], s.Units.Factors[b]), cmp.Compare(a, b))
	})
	return v, "a number with a unit (" + strings.Join(names[:min(len(names), 12)], ", ") + ")"
}

func (u *Units) factor(unit string) (float64, bool) {
	if factor, ok := u.Factors[unit]; ok || !u.AnyCase {
		return factor, ok
	}
	for name, factor := range u.Factors {
		if strings.EqualFold(name, unit) {
			return factor, true
		}
	}
	return 0, false
}

var versionForm = lazy.Regexp(`^([0-9]+)(?:\.([0-9]+)(?:\.([0-9]+)(?:\.([0-9A-Za-z_]+)(?:-([0-9]+))?)?)?)?$`)

// compareVersions puts a version with a qualifier before the same one without.
func compareVersions(a, b string) int {
	x, y := versionForm().FindStringSubmatch(a), versionForm().FindStringSubmatch(b)
	if x == nil || y == nil {
		return cmp.Compare(a, b)
	}
	part := func(i int) int {
		m, _ := strconv.ParseFloat(x[i], 64) // An absent part counts as 0.
		n, _ := strconv.ParseFloat(y[i], 64)
		return cmp.Compare(m, n)
	}
	return cmp.Or(part(1), part(2), part(3), cmp.Compare(min(len(y[4]), 1), min(len(x[4]), 1)), cmp.Compare(x[4], y[4]), part(5))
}

var (
	exactTimes = []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly}
	yamlTimes  = []string{"2006-1-2T15:4:5Z07:00", "2006-1-2 15:4:5Z07:00", "2006-1-2 15:4:5 Z07:00", "2006-1-2 15:4:5 Z07", "2006-1-2 15:4:5"}
	shortZone  = lazy.Regexp(` ([-+])([0-9])$`)
)

func parseTime(text string, how Strictness) (time.Time, bool) {
	layouts := exactTimes
	if text = strings.ToUpper(text); how != Exact {
		layouts, text = slices.Concat(exactTimes, yamlTimes), shortZone().ReplaceAllString(text, " ${1}0$2")
	}
	text = strings.Replace(text, "T23:59:60", "T23:59:59", 1) // a leap second
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// Parse reads what a person typed for an input: the text itself for a scalar type, and YAML or
// JSON for others. It checks the type and the constraints. No error quotes the text.
func (p *Property) Parse(text string) (Value, error) {
	v := Text(text)
	if s := p.Schema; s != nil && slices.Contains([]string{"", "list", "map", "range", "nil"}, s.Base) {
		var err error
		if v, err = ReadYAML("", []byte(text)); err != nil {
			return v, diag.Error(diag.Position{}, diag.Quote(p.Name)+" must be written in YAML or JSON", "put a list in [ ] and a map in { }")
		}
		v = typed(v)
	}
	r := newUnscopedRun()
	v = r.conform(v, p.Schema, diag.Quote(p.Name), Loose, frame{})
	return v, r.problems.Err()
}

// typed drops the positions of an answer, which is in no file, and spells its booleans one way.
func typed(v Value) Value {
	if v.At = (diag.Position{}); v.Kind == Boolean {
		v.Text = strings.ToLower(v.Text)
	}
	for i := range v.Items {
		v.Items[i] = typed(v.Items[i])
	}
	for i := range v.Keys {
		v.Keys[i] = typed(v.Keys[i])
	}
	return v
}
