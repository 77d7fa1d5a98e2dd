package toscamodel

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A function is built in. One without apply is a query of the template.
type function struct {
	least, most int
	// takes lists the kinds that each argument may have. The last stands for all the rest.
	takes [][]Kind
	gives string
	apply func(r *run, call Value, arguments []Value) Value
}

var (
	texts       = []Kind{String, Integer, Float, Boolean, Quantity}
	numbers     = []Kind{Integer, Float}
	amounts     = []Kind{Integer, Float, Quantity, String}
	ordered     = []Kind{String, Integer, Float, Quantity}
	collections = []Kind{List, Map}
	functions   map[string]function
)

// The table refers to run, which refers to the table, so it cannot be a plain initializer.
func init() {
	functions = map[string]function{
		"get_input": {least: 1, most: Unbounded}, "get_property": {least: 2, most: Unbounded},
		"get_attribute": {least: 2, most: Unbounded}, "get_operation_output": {least: 4, most: 4},
		"get_artifact": {least: 2, most: Unbounded}, "get_nodes_of_type": {least: 1, most: 1, gives: "list"},
		"value": {most: Unbounded}, "node_index": {gives: "integer"}, "relationship_index": {gives: "integer"},
		"available_allocation": {least: 2, most: Unbounded},

		"and": test(1, Unbounded, func(a []Value) bool { return all(a, Value.True) }, []Kind{Boolean}),
		"or":  test(1, Unbounded, func(a []Value) bool { return slices.ContainsFunc(a, Value.True) }, []Kind{Boolean}),
		"not": test(1, 1, func(a []Value) bool { return !a[0].True() }, []Kind{Boolean}),
		"xor": test(2, 2, func(a []Value) bool { return a[0].True() != a[1].True() }, []Kind{Boolean}),

		"equal":        test(2, 2, func(a []Value) bool { return equal(a[0], a[1]) }),
		"valid_values": test(2, 2, func(a []Value) bool { return contains(a[1].Items, a[0]) }, nil, []Kind{List}),
		"matches":      {2, 2, [][]Kind{{String}}, "boolean", matches},

		"has_prefix":      test(2, 2, func(a []Value) bool { return strings.HasPrefix(a[0].Text, a[1].Text) }, []Kind{String}),
		"has_suffix":      test(2, 2, func(a []Value) bool { return strings.HasSuffix(a[0].Text, a[1].Text) }, []Kind{String}),
		"contains":        test(2, 2, includes, []Kind{String, List}),
		"has_entry":       test(2, 2, func(a []Value) bool { return contains(a[0].Items, a[1]) }, collections, nil),
		"has_key":         test(2, 2, func(a []Value) bool { return contains(a[0].Keys, a[1]) }, []Kind{Map}, nil),
		"has_all_entries": test(2, 2, func(a []Value) bool { return all(a[1].Items, among(a[0].Items)) }, collections, []Kind{List}),
		"has_all_keys":    test(2, 2, func(a []Value) bool { return all(a[1].Items, among(a[0].Keys)) }, []Kind{Map}, []Kind{List}),
		"has_any_entry":   test(2, 2, func(a []Value) bool { return slices.ContainsFunc(a[1].Items, among(a[0].Items)) }, collections, []Kind{List}),
		"has_any_key":     test(2, 2, func(a []Value) bool { return slices.ContainsFunc(a[1].Items, among(a[0].Keys)) }, []Kind{Map}, []Kind{List}),

		"length": {1, 1, [][]Kind{{String, List, Map}}, "integer", func(_ *run, _ Value, a []Value) Value { return Int(length(a[0])) }},
		"concat": {1, Unbounded, [][]Kind{append([]Kind{List}, texts...)}, "", concat},
		"join":   {1, 2, [][]Kind{{List}, texts}, "string", join},
		"token":  {3, 3, [][]Kind{texts, {String}, {Integer}}, "string", token},

		"union":        {1, Unbounded, [][]Kind{{List}}, "list", combine},
		"intersection": {1, Unbounded, [][]Kind{{List}}, "list", combine},

		"sum":        {1, Unbounded, [][]Kind{amounts}, "", arithmetic},
		"difference": {2, 2, [][]Kind{amounts}, "", arithmetic},
		"product":    {1, Unbounded, [][]Kind{amounts, numbers}, "", arithmetic},
		"quotient":   {2, 2, [][]Kind{amounts, numbers}, "", arithmetic},
		"remainder":  {2, 2, [][]Kind{amounts, {Integer}}, "", arithmetic},
		"round":      rounding(func(x float64) float64 { return math.Copysign(math.Ceil(math.Abs(x)-0.5), x) }),
		"floor":      rounding(math.Floor),
		"ceil":       rounding(math.Ceil),
	}
	for _, name := range []string{"greater_than", "greater_or_equal", "less_than", "less_or_equal"} {
		functions[name] = function{2, 2, [][]Kind{ordered}, "boolean", func(r *run, _ Value, a []Value) Value {
			return Bool(r.holds(a[0], name, a[1:]))
		}}
	}
}

// Functions returns the names of the functions that are built in.
func Functions() []string { return slices.Sorted(maps.Keys(functions)) }

// Gives returns the Base of a built-in function's result, or "" if that varies, and whether there is
// such a function.
func Gives(name string) (base string, builtIn bool) {
	f, builtIn := functions[name]
	return f.gives, builtIn
}

// Misuse says what is wrong with the number or the kinds of a call's arguments, and where.
func Misuse(call Value) (culprit Value, message string) {
	f, builtIn := functions[call.Text]
	if n := len(call.Items); builtIn && (n < f.least || n > f.most) {
		count := fmt.Sprintf("%d to %d", f.least, f.most)
		switch f.most {
		case Unbounded:
			count = fmt.Sprintf("%d or more", f.least)
		case f.least:
			count = strconv.Itoa(f.least)
		}
		return call, fmt.Sprintf("%s has %d arguments, and takes %s", call.Text, n, count)
	}
	for i := 0; i < len(call.Items) && len(f.takes) > 0; i++ {
		argument, kinds := call.Items[i], f.takes[min(i, len(f.takes)-1)]
		if kinds != nil && argument.Kind != Call && argument.Given() && !slices.Contains(kinds, argument.Kind) {
			return argument, fmt.Sprintf("argument %d of %s cannot be %s", i+1, call.Text, argument.Kind.Describe())
		}
	}
	return call, ""
}

// call applies a function to arguments that have been evaluated.
func (r *run) call(call Value, in frame) Value {
	f, builtIn := functions[call.Text]
	if culprit, message := Misuse(call); message != "" {
		return r.fail(culprit.At, message, "")
	}
	switch {
	case !builtIn:
		return call
	case !all(call.Items, Value.Constant):
		if call.Text == "get_input" && call.Items[0].Scalar() && !r.unscoped {
			r.input(NewCall(call.At, call.Text, call.Items[0]))
		}
		return call
	case f.apply == nil:
		return r.query(call, in)
	}
	return f.apply(r, call, call.Items)
}

func test(least, most int, holds func([]Value) bool, takes ...[]Kind) function {
	return function{least, most, takes, "boolean", func(r *run, call Value, a []Value) Value {
		if len(a) == 2 {
			if r.budget -= len(a[0].Items) * len(a[1].Items) / 8; r.budget < 0 {
				return failed(call.At)
			}
		}
		return Bool(holds(a))
	}}
}

func among(items []Value) func(Value) bool {
	return func(v Value) bool { return contains(items, v) }
}

func includes(a []Value) bool {
	if a[0].Kind != List {
		return strings.Contains(a[0].Text, a[1].Text)
	}
	whole, part := a[0].Items, a[1].Items
	for i := 0; i+len(part) <= len(whole) && a[1].Kind == List; i++ {
		if slices.EqualFunc(whole[i:i+len(part)], part, equal) {
			return true
		}
	}
	return false
}

func matches(r *run, _ Value, a []Value) Value { return Bool(r.matches(a[0].Text, a[1].Text)) }

func concat(r *run, call Value, a []Value) Value {
	if !all(a, func(v Value) bool { return v.Kind == List }) {
		return join(r, call, []Value{{Kind: List, Items: a}})
	}
	result := Value{Kind: List}
	for _, list := range a {
		result.Items = append(result.Items, list.Items...)
	}
	return result
}

func join(r *run, call Value, a []Value) Value {
	parts, separator := make([]string, len(a[0].Items)), ""
	if len(a) > 1 {
		separator = a[1].Text
	}
	if r.budget -= len(parts) * len(separator) / 16; r.budget < 0 {
		return failed(call.At)
	}
	for i, part := range a[0].Items {
		if part.Kind >= List {
			return r.fail(part.At, fmt.Sprintf("%s cannot put %s in a string", call.Text, part.Kind.Describe()), "")
		}
		parts[i] = part.Text
	}
	return Text(strings.Join(parts, separator))
}

func token(r *run, _ Value, a []Value) Value {
	rest := a[0].Text
	for index := 0.0; a[1].Text != ""; index++ {
		end := strings.IndexAny(rest, a[1].Text)
		if end < 0 {
			end = len(rest)
		}
		if index == a[2].Number {
			return Text(rest[:end])
		}
		_, size := utf8.DecodeRuneInString(rest[end:])
		if size == 0 {
			break
		}
		rest = rest[end+size:]
	}
	return r.fail(a[2].At, "the string has no token with the index "+a[2].Text, "tokens are counted from 0")
}

// combine evaluates union and intersection.
func combine(_ *run, call Value, a []Value) Value {
	var distinct []Value
	lists := map[string]map[int]bool{}
	for i, list := range a {
		for _, item := range list.Items {
			key := item.String()
			if lists[key] == nil {
				lists[key], distinct = map[int]bool{}, append(distinct, item)
			}
			lists[key][i] = true
		}
	}
	if call.Text == "intersection" {
		distinct = slices.DeleteFunc(distinct, func(item Value) bool { return len(lists[item.String()]) < len(a) })
	}
	return Value{Kind: List, Items: distinct}
}
