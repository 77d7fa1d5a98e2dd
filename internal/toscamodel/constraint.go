package toscamodel

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lipari-deploy/lipari/internal/diag"
)

func (r *run) constrain(v Value, s *Schema, label string, f frame) {
	for _, c := range s.Constraints {
		if !r.afford(v.At) {
			return
		}
		if c.Operator == Amount {
			if parts := quantityForm().FindStringSubmatch(v.Text); parts != nil {
				amount := plain(parts[1])
				amount.At = v.At
				r.conform(amount, c.Operands[0].Schema, "the number in "+label, Simple, f)
			}
			continue
		}
		if holds, known := r.satisfies(v, c, f); known && !holds {
			suggestion := ""
			if c.At.Line > 0 && !strings.HasPrefix(c.At.File, BuiltIn) {
				suggestion = "the rule is at " + c.At.String()
			}
			r.problems.Add(v.At, label+" must "+c.Describe(), suggestion)
			return
		}
	}
	r.afford(v.At)
}

// BuiltIn starts the File of a position in definitions that are part of the program.
const BuiltIn = "built-in:"

// Amount is the operator of a constraint on the number in a quantity, which must fit the Schema of
// the one operand.
const Amount = "amount"

// satisfies tells whether a constraint holds, and whether that can be known yet.
func (r *run) satisfies(v Value, c Constraint, f frame) (holds, known bool) {
	f.subject = &v
	operands := r.evaluate(Value{Kind: List, Items: c.Operands}, f)
	if !operands.Constant() || len(c.Operands) == 0 && c.Operator != "valid_values" {
		return false, false
	}
	if c.Operator == Expression {
		return operands.Items[0].True(), true
	}
	return r.holds(v, c.Operator, operands.Items), true
}

func (r *run) holds(v Value, operator string, operands []Value) bool {
	r.budget -= len(operands)
	switch operator {
	case "equal":
		return equal(v, operands[0])
	case "valid_values":
		listed := func(v Value) bool { return contains(operands, v) }
		return listed(v) || v.Kind == List && all(v.Items, listed)
	case "in_range":
		if v.Kind == List {
			return all(v.Items, func(end Value) bool { return r.holds(end, operator, operands) })
		}
		return len(operands) == 2 && r.holds(v, "greater_or_equal", operands[:1]) && r.holds(v, "less_or_equal", operands[1:])
	case "length":
		return length(v) == int(operands[0].Number)
	case "min_length":
		return length(v) >= int(operands[0].Number)
	case "max_length":
		return length(v) <= int(operands[0].Number)
	case "pattern":
		return r.matches(v.Text, `^(?:`+operands[0].Text+`)$`)
	}
	order, ordered := compare(v, operands[0])
	switch operator {
	case "greater_than":
		return ordered && order > 0
	case "greater_or_equal":
		return ordered && order >= 0
	case "less_than":
		return ordered && order < 0
	}
	return ordered && order <= 0
}

// matches lets any text pass a pattern that cannot be compiled, of which the reader has warned.
func (r *run) matches(text, pattern string) bool {
	if r.budget -= len(text) * len(pattern) / 256; r.budget < 0 {
		return true // The run is about to be refused.
	}
	compiled, seen := r.patterns[pattern]
	if !seen {
		compiled, _ = regexp.Compile(pattern)
		if r.patterns == nil {
			r.patterns = map[string]*regexp.Regexp{}
		}
		r.patterns[pattern] = compiled
	}
	return compiled == nil || compiled.MatchString(text)
}

func all(items []Value, test func(Value) bool) bool {
	return !slices.ContainsFunc(items, func(v Value) bool { return !test(v) })
}

func contains(items []Value, v Value) bool {
	return slices.ContainsFunc(items, func(item Value) bool { return equal(v, item) })
}

func length(v Value) int {
	if v.Scalar() {
		return utf8.RuneCountInString(v.Text)
	}
	return len(v.Items)
}

func (v Value) numeric() bool { return v.Kind == Integer || v.Kind == Float }

// compare orders two scalars. If one is a quantity, a version or a timestamp, the other is read as one.
func compare(a, b Value) (order int, ordered bool) {
	switch s := cmp.Or(a.Schema, b.Schema); {
	case unbounded(a) && unbounded(b):
		return 0, true
	case unbounded(b):
		return -1, true
	case unbounded(a):
		return 1, true
	case s != nil:
		a, wantA := s.scalar(a, Loose)
		b, wantB := s.scalar(b, Loose)
		return compareAs(s.Base, a, b), wantA == "" && wantB == ""
	case a.numeric() && b.numeric():
		return cmp.Compare(a.Number, b.Number), !math.IsNaN(a.Number) && !math.IsNaN(b.Number)
	}
	return cmp.Compare(a.Text, b.Text), a.Kind == String && b.Kind == String
}

func compareAs(base string, a, b Value) int {
	switch base {
	case "version":
		return compareVersions(a.Text, b.Text)
	case "timestamp":
		x, _ := parseTime(a.Text, Loose)
		y, _ := parseTime(b.Text, Loose)
		return x.Compare(y)
	}
	// Factors such as 0.001 are not exact, and 100 ms must equal 0.1 s.
	if math.Abs(a.Number-b.Number) <= 1e-14*math.Abs(a.Number) {
		return 0
	}
	return cmp.Compare(a.Number, b.Number)
}

func equal(a, b Value) bool {
	if order, ordered := compare(a, b); ordered {
		return order == 0
	}
	if a.Kind != b.Kind || a.Text != b.Text || len(a.Items) != len(b.Items) {
		return false
	}
	if a.Kind != Map {
		return slices.EqualFunc(a.Items, b.Items, equal)
	}
	others := make(map[string]int, len(b.Keys))
	for i, key := range b.Keys {
		others[key.Text] = i
	}
	for key, item := range a.Entries() {
		if i, ok := others[key.Text]; !ok || !equal(item, b.Items[i]) {
			return false
		}
	}
	return true
}

// Describe words a constraint so that it can follow "must": "be at least 2 GB".
func (c Constraint) Describe() string {
	const most = 12
	var operands []string
	for _, operand := range c.Operands[:min(len(c.Operands), most)] {
		operands = append(operands, operand.String())
	}
	if len(c.Operands) > most {
		operands = append(operands, "...")
	}
	list := strings.Join(operands, ", ")
	switch c.Operator {
	case Expression:
		return "pass its validation"
	case Amount:
		return "have a valid number"
	case "in_range":
		return "be from " + strings.Join(operands, " to ")
	case "pattern":
		return "match the pattern " + diag.Quote(list)
	}
	return wordings[c.Operator] + " " + list
}

var wordings = map[string]string{
	"equal": "be", "valid_values": "be one of", "greater_than": "be more than", "greater_or_equal": "be at least",
	"less_than": "be less than", "less_or_equal": "be at most", "length": "have a length of",
	"min_length": "have a length of at least", "max_length": "have a length of at most",
}
