package toscamodel

import "errors"

// A Scope says what SELF, SOURCE, TARGET and HOST mean. At most one is set; for outputs, neither.
type Scope struct {
	Node         *Node
	Relationship *Relationship
}

// A Reference is an attribute that a function asks for.
type Reference struct {
	// Scope is its owner, and Capability is not nil if it belongs to one of the node's capabilities.
	Scope
	Capability *Capability
	Attribute  *Property
}

// An Evaluator evaluates the functions of one template. A callback that is nil, or that returns
// false, leaves the call in place, with its arguments evaluated and SELF and the like still in them.
// So concat of an unknown attribute stays a Call, and Value.Constant tells whether all was known.
// A callback may also answer with a Call of its own, which is passed through untouched.
type Evaluator struct {
	Template *Template
	// Input gives an input's value. If it does not, the default is used when there is one.
	Input func(input *Property) (Value, bool)
	// Attribute gives a value from run time. If it does not, the attribute's assigned or default value
	// is used when there is one. An attribute that is only a property needs no callback.
	Attribute func(Reference) (Value, bool)
	// OperationOutput answers get_operation_output.
	OperationOutput func(owner Scope, interfaceName, operation, output string) (Value, bool)
	// Artifact answers get_artifact with the file's path on the machine. The location may be empty.
	Artifact func(owner *Node, artifact *Artifact, location string) (Value, bool)
}

// Evaluate replaces the calls in a value by their results. Its error is a diag.List.
func (e *Evaluator) Evaluate(v Value, scope Scope) (Value, error) {
	return v, errors.ErrUnsupported
}

// Property evaluates a property of the scope's, and checks the result against its schema, which
// also turns text such as "2 GB" into a Quantity.
func (e *Evaluator) Property(p *Property, scope Scope) (Value, error) {
	return p.Value, errors.ErrUnsupported
}

// Meets tells whether a node could be the target of an open requirement: by its type, its
// capabilities and the filter. A condition on a property without a value does not hold.
// The capability is the one that would be used, and is nil if the requirement asks for none.
func (e *Evaluator) Meets(candidate *Node, r *Requirement) (*Capability, bool) {
	return nil, false
}

// Parse reads what a person typed for an input: the text itself for a scalar type, and YAML or
// JSON for others. It checks the type and the constraints. No error quotes the text.
func (p *Property) Parse(text string) (Value, error) {
	return Text(text), errors.ErrUnsupported
}

// Choices returns the only values that the constraints allow, or nil. The schema may be nil.
func (s *Schema) Choices() []Value { return nil }
