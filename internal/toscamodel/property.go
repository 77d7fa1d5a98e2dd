package toscamodel

import "github.com/lipari-deploy/lipari/internal/diag"

// Properties are the properties, attributes or inputs of one thing.
type Properties []*Property

// Get returns the property of that name, or nil.
func (list Properties) Get(name string) *Property {
	return first(list, func(p *Property) bool { return p.Name == name })
}

// Value returns the value of the property of that name, or Null.
func (list Properties) Value(name string) Value {
	if p := list.Get(name); p != nil {
		return p.Value
	}
	return Value{}
}

// A Property is a property, an attribute, an input or an output, with its definition.
type Property struct {
	// At is where it was assigned, or else defined.
	At                diag.Position
	Name, Description string
	Metadata          map[string]string
	// Schema is nil if any value will do.
	Schema   *Schema
	Required bool
	// Value is what was assigned, or else the default, or else Null.
	Value Value
	// Assigned means that the template gave the value, and Fixed that it cannot be overridden.
	Assigned, Fixed bool
}

// A Schema says which values are allowed.
type Schema struct {
	// Base is string, integer, float, boolean, timestamp, version, range, bytes, nil, list, map or
	// scalar (a number with a unit). It is empty for a type that has Fields.
	Base string
	// Type is the data type, or the primitive type such as scalar-unit.size.
	Type *Type
	// Constraints holds those of the type, its ancestors and the definition.
	Constraints []Constraint
	// Key and Entry describe a map's keys, and the entries of a list or map. Each may be nil.
	Key, Entry *Schema
	// Record is nil unless Base is empty, and Units unless it is scalar.
	Record *Record
	Units  *Units
}

// A Record holds the properties of a complex data type, which may refer to the type itself.
type Record struct{ Fields Properties }

// Units are those that a scalar may have.
type Units struct {
	// Factors gives the size of each unit.
	Factors map[string]float64
	// AnyCase means that capitals do not matter, and Whole that the number must be an integer.
	AnyCase, Whole bool
}

// A Constraint is one rule about a value.
type Constraint struct {
	At diag.Position
	// Operator is equal, greater_than, greater_or_equal, less_than, less_or_equal, in_range,
	// valid_values, length, min_length, max_length, pattern or Expression. TOSCA 2.0's clauses are
	// put in these terms where they can be.
	Operator string
	// Operands are two for in_range, any number for valid_values, and otherwise one. In a node
	// filter they may hold calls.
	Operands []Value
}

// Expression is the operator of a constraint whose operand is a call that must give true.
const Expression = "expression"

// Names returns the names of the properties.
func (list Properties) Names() []string {
	names := make([]string, len(list))
	for i, p := range list {
		names[i] = p.Name
	}
	return names
}
