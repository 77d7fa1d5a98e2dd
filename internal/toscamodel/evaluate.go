package toscamodel

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// A Scope says what SELF, SOURCE, TARGET and HOST mean. At most one field is set; for outputs, none.
type Scope struct {
	Node         *Node
	Relationship *Relationship
	// Other is a group or a policy.
	Other *Entity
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
	if v.Constant() {
		return v, nil
	}
	r := newRun(e)
	v = r.evaluate(v, frame{Scope: scope})
	return v, r.problems.Err()
}

// Property evaluates a property of the scope's, and checks the result against its schema, which
// also turns text such as "2 GB" into a Quantity.
func (e *Evaluator) Property(p *Property, scope Scope) (Value, error) {
	if p.Value.Constant() {
		return p.Value, nil
	}
	r := newRun(e)
	v := r.property(p, scope, p.At)
	return v, r.problems.Err()
}

// The limits of a run: its steps, and how deep calls and references go. A step is a visit to a value,
// or 16 bytes of text. Making a value counts for more, so that the limit also bounds memory.
const (
	maxWork      = 8 * MaxValues
	newValueCost = 8
	maxNesting   = 5000
)

// A run is one evaluation, which works out each property once.
type run struct {
	*Evaluator
	problems diag.List
	// workflowInputs are those of the workflow that is being checked, if any. They hide the template's.
	workflowInputs Properties
	// static means that inputs and attributes count as unknown even if they have defaults.
	static bool
	// unscoped means that there is no template yet, so references are neither followed nor wrong.
	unscoped      bool
	results       map[slot]*Value
	path          []slot
	patterns      map[string]*regexp.Regexp
	budget, depth int
	exhausted     bool
}

type slot struct {
	*Property
	Scope
}

// A frame is what calls can refer to. The subject is the value that is being validated.
type frame struct {
	Scope
	subject *Value
}

func newRun(e *Evaluator) *run { return &run{Evaluator: e, budget: maxWork} }

func newUnscopedRun() *run { return &run{Evaluator: &Evaluator{}, budget: maxWork, unscoped: true} }

// afford takes one step, and tells whether the run may go on.
func (r *run) afford(at diag.Position) bool {
	if r.budget--; !r.exhausted && (r.budget < 0 || r.depth >= maxNesting) {
		r.exhausted = true
		r.problems.Add(at, fmt.Sprintf("with its functions and defaults written out, this is past the limit of %d steps or %d levels", maxWork, maxNesting),
			"look for a value that holds itself")
	}
	return !r.exhausted
}

func (r *run) enter(at diag.Position) bool {
	if r.afford(at) {
		r.depth++
	}
	return !r.exhausted
}

func (r *run) leave() { r.depth-- }

// charge counts a result's size, so that values which double at each reference are refused early.
func (r *run) charge(v Value) {
	r.budget -= 1 + len(v.Text)/16 + newValueCost*len(v.Items)
	for i := 0; i < len(v.Items) && r.budget >= 0; i++ {
		r.charge(v.Items[i])
	}
}

// failed stands for the result of a call that is wrong, so that one fault gives one message.
func failed(at diag.Position) Value { return NewCall(at, "") }

func (r *run) fail(at diag.Position, message, suggestion string) Value {
	r.problems.Add(at, message, suggestion)
	return failed(at)
}

func (r *run) evaluate(v Value, f frame) Value {
	if v.Kind < List {
		return v
	}
	if !r.enter(v.At) {
		return failed(v.At)
	}
	defer r.leave()
	v.Items = slices.Clone(v.Items)
	for i := range v.Items {
		v.Items[i] = r.evaluate(v.Items[i], f)
	}
	if v.Kind != Call {
		return v
	}
	result := r.call(v, f)
	result.At = v.At
	if r.charge(result); !r.afford(v.At) {
		return failed(v.At)
	}
	return result
}

// property evaluates a property for a call at the given position.
func (r *run) property(p *Property, scope Scope, at diag.Position) Value {
	if p.Value.Kind < List {
		return p.Value
	}
	key := slot{p, scope}
	if result, seen := r.results[key]; seen && result != nil {
		return *result
	} else if seen {
		var names []string
		for _, step := range append(slices.Clone(r.path[slices.Index(r.path, key):]), key) {
			names = append(names, step.String())
		}
		return r.fail(at, "a value depends on itself: "+Chain(names), "give one of them a plain value")
	}
	if r.results == nil {
		r.results = map[slot]*Value{}
	}
	r.results[key], r.path = nil, append(r.path, key)
	v := r.evaluate(p.Value, frame{Scope: scope})
	r.results[key], r.path = &v, r.path[:len(r.path)-1]
	if v.Given() {
		v = r.conform(v, p.Schema, diag.Quote(p.Name), Loose, frame{Scope: scope})
	}
	return v
}

func (s slot) String() string {
	if e := s.entity(); e != nil && e.Name != "" {
		return e.Name + "." + s.Name
	}
	return s.Name
}

func (s Scope) entity() *Entity {
	switch {
	case s.Node != nil:
		return &s.Node.Entity
	case s.Relationship != nil:
		return &s.Relationship.Entity
	}
	return s.Other
}

// Chain writes the members of a cycle for a message, without the middle of a long one.
func Chain(names []string) string {
	if len(names) > 9 {
		names = slices.Concat(names[:4], []string{"..."}, names[len(names)-4:])
	}
	return strings.Join(names, " -> ")
}
