package toscamodel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// query evaluates a function that looks at the template. Its arguments are constant.
func (r *run) query(call Value, f frame) Value {
	if i := slices.IndexFunc(call.Items, func(v Value) bool { return !v.Scalar() }); i >= 0 {
		return r.fail(call.Items[i].At, fmt.Sprintf("an argument of %s must be a name or an index, not %s", call.Text, call.Items[i].Kind.Describe()), "")
	}
	if r.unscoped && call.Text != "value" {
		return call
	}
	switch call.Text {
	case "get_input":
		return r.input(call)
	case "get_property", "get_attribute":
		return r.get(call, f)
	case "get_operation_output":
		return r.operationOutput(call, f)
	case "get_artifact":
		return r.artifact(call, f)
	case "get_nodes_of_type":
		names := Value{Kind: List}
		r.budget -= len(r.Template.Nodes)
		for _, n := range r.Template.Nodes {
			if n.Type.Is(call.Items[0].Text) {
				names.Items = append(names.Items, Text(n.Name))
			}
		}
		return names
	case "value":
		if f.subject == nil {
			return r.fail(call.At, "$value has a meaning only in a validation clause", "")
		}
		return r.descend(call, *f.subject, nil, call.Items)
	}
	return call
}

func (r *run) input(call Value) Value {
	name := call.Items[0]
	p := cmp.Or(r.workflowInputs.Get(name.Text), r.Template.Input(name.Text))
	if p == nil {
		known := append(Properties(r.Template.Inputs).Names(), r.workflowInputs.Names()...)
		return r.fail(name.At, "there is no input "+diag.Quote(name.Text), cmp.Or(r.suggest(name.Text, known), `declare it under "inputs"`))
	}
	v, answered := call, false
	if r.Input != nil {
		v, answered = r.Input(p)
	}
	if !answered {
		if v = r.property(p, Scope{}, call.At); r.static || !v.Given() && p.Required {
			v = call
		}
	}
	return r.descend(call, v, p.Schema, call.Items[1:])
}

func (r *run) operationOutput(call Value, f frame) Value {
	places, _ := r.start(call.Items[0], f.Scope)
	if len(places) == 0 {
		return call
	}
	owner, name, operation := places[0], call.Items[1], call.Items[2]
	var interfaces Interfaces
	if owner.Node != nil {
		interfaces = owner.Node.Interfaces
	} else if owner.Relationship != nil {
		interfaces = owner.Relationship.Interfaces
	}
	found := interfaces.Find(name.Text)
	if found.Operation(operation.Text) == nil {
		return r.fail(operation.At, fmt.Sprintf("%s has no operation %s", owner, diag.Quote(name.Text+"."+operation.Text)), "")
	}
	if r.OperationOutput != nil {
		if v, ok := r.OperationOutput(owner.Scope, found.Name, operation.Text, call.Items[3].Text); ok {
			return v
		}
	}
	return call
}

func (r *run) artifact(call Value, f frame) Value {
	places, open := r.start(call.Items[0], f.Scope)
	name, location := call.Items[1], ""
	if len(call.Items) > 2 && call.Items[2].Text != "LOCAL_FILE" {
		location = call.Items[2].Text
	}
	for _, p := range places {
		if p.Node == nil || p.Node.Artifact(name.Text) == nil {
			continue
		}
		if r.Artifact != nil {
			if v, ok := r.Artifact(p.Node, p.Node.Artifact(name.Text), location); ok {
				return v
			}
		}
		return call
	}
	if open || slices.Contains([]string{"RELATIONSHIP", "SOURCE", "TARGET"}, name.Text) {
		return call
	}
	return r.fail(name.At, fmt.Sprintf("%s has no artifact %s", places[0], diag.Quote(name.Text)), "")
}
