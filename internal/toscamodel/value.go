package toscamodel

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// A Kind is the shape of a value.
type Kind uint8

// The kinds of value. Timestamps and versions are strings, and a range is a list of two.
const (
	Null Kind = iota
	String
	Integer
	Float
	Boolean
	// Quantity is a number with a unit, such as 2 GB.
	Quantity
	List
	Map
	// Call is a function that has not been evaluated.
	Call
)

// A Value is data that may hold calls at any depth. The zero Value is Null.
type Value struct {
	At   diag.Position
	Kind Kind
	// Text is a scalar as it was typed, except that a Boolean is "true" or "false". Of a Call it is the
	// function's name without "$", such as get_input.
	Text string
	// Number is that of an Integer or a Float. A Quantity's is in bytes, seconds, hertz or bits per second.
	Number float64
	// Items are those of a List, the values of a Map, or the arguments of a Call.
	Items []Value
	// Keys are those of a Map, one for each item.
	Keys []Value
	// Schema is set on a quantity, a version or a timestamp, and says how to compare it.
	Schema *Schema
}

// Text returns a String.
func Text(text string) Value { return Value{Kind: String, Text: text} }

// Int returns an Integer.
func Int(n int) Value { return Value{Kind: Integer, Text: strconv.Itoa(n), Number: float64(n)} }

// Bool returns a Boolean.
func Bool(truth bool) Value { return Value{Kind: Boolean, Text: strconv.FormatBool(truth)} }

// NewCall returns a call of a function.
func NewCall(at diag.Position, function string, arguments ...Value) Value {
	return Value{At: at, Kind: Call, Text: function, Items: arguments}
}

// Entries yields the keys and values of a Map, and nothing for any other kind.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		for i := range v.Keys {
			if !yield(v.Keys[i], v.Items[i]) {
				return
			}
		}
	}
}

// Has tells whether a Map has a key, even with a Null value.
func (v Value) Has(key string) bool {
	for i := range v.Keys {
		if v.Keys[i].Text == key {
			return true
		}
	}
	return false
}

// Describe names the kind for a message: "a list".
func (k Kind) Describe() string {
	return [...]string{"empty", "a string", "an integer", "a float", "a boolean", "a quantity", "a list", "a map", "a function"}[k]
}

// Given tells whether the value is not Null.
func (v Value) Given() bool { return v.Kind != Null }

// True tells whether the value is the Boolean true.
func (v Value) True() bool { return v.Kind == Boolean && v.Text == "true" }

// Scalar tells whether the value is a string, a number, a boolean or a quantity.
func (v Value) Scalar() bool { return v.Kind >= String && v.Kind <= Quantity }

// Get returns a Map's value for a key, or Null.
func (v Value) Get(key string) Value {
	for i := range v.Keys {
		if v.Keys[i].Text == key {
			return v.Items[i]
		}
	}
	return Value{At: v.At}
}

// Constant tells whether the value holds no call.
func (v Value) Constant() bool {
	return v.Kind != Call && !slices.ContainsFunc(v.Items, func(item Value) bool { return !item.Constant() })
}

// String gives a scalar's text, "" for Null, and anything else as JSON.
func (v Value) String() string {
	if v.Kind < List {
		return v.Text
	}
	var b strings.Builder
	v.writeJSON(&b)
	return b.String()
}
