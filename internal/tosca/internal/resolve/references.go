package resolve

import (
	"slices"
	"strconv"

	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

// checkCalls follows every function to what it refers to. It does not while a type is missing, when
// any property could be one of that type's.
func (t *topology) checkCalls() {
	if len(t.doubtful) > 0 || t.incomplete || t.overspent != nil {
		return
	}
	t.checker.Bind(t.template)
	defer t.excuse(len(t.checker.Problems()))
	t.checkProperties(model.Scope{}, t.template.Inputs, t.template.Outputs)
	for _, n := range t.template.Nodes {
		scope := model.Scope{Node: n}
		t.checkProperties(scope, n.Properties, n.Attributes)
		t.checker.Value(n.Count, scope, nil)
		t.checkInterfaces(scope, n.Interfaces)
		for _, c := range n.Capabilities {
			t.checkProperties(scope, c.Properties, c.Attributes)
		}
		for _, a := range n.Artifacts {
			t.checkProperties(scope, a.Properties)
		}
		for _, r := range n.Requirements {
			t.checker.Value(r.Count, scope, nil)
			t.checkFilter(r.Filter, scope)
			related := model.Scope{Relationship: r.Relationship}
			t.checkProperties(related, r.Relationship.Properties, r.Relationship.Attributes)
			t.checkInterfaces(related, r.Relationship.Interfaces)
		}
		t.checkFilter(n.Filter, scope)
	}
	for _, g := range t.template.Groups {
		t.checkProperties(model.Scope{Other: &g.Entity}, g.Properties, g.Attributes)
	}
	for _, p := range t.template.Policies {
		t.checkProperties(model.Scope{Other: &p.Entity}, p.Properties)
	}
	for _, w := range t.template.Workflows {
		t.checkWorkflowCalls(w)
	}
}

// excuse marks, among the checker's problems from an index on, those that are in borrowed files.
func (t *topology) excuse(from int) {
	for _, p := range t.checker.Problems()[from:] {
		if t.borrowed[p.At.File] && !t.checker.Exhausted() {
			t.excused[p] = true
		}
	}
}

func (t *topology) checkProperties(scope model.Scope, lists ...model.Properties) {
	for _, list := range lists {
		for _, p := range list {
			t.checker.Property(p, scope)
		}
	}
}

func (t *topology) checkFilter(f *model.Filter, scope model.Scope) {
	for i := 0; f != nil && i < len(f.Conditions); i++ {
		if c := f.Conditions[i]; c.Operator != model.Expression {
			t.checker.Value(value{Kind: model.List, Items: c.Operands}, scope, nil)
		}
	}
}

func (t *topology) checkInterfaces(scope model.Scope, interfaces model.Interfaces) {
	for _, i := range interfaces {
		for _, o := range slices.Concat(i.Operations, i.Notifications) {
			t.checkProperties(scope, o.Inputs)
			for _, m := range o.Outputs {
				t.checkMapping(m, scope)
			}
		}
	}
}

// checkMapping checks that an output has an attribute to go to.
func (t *topology) checkMapping(m model.Mapping, scope model.Scope) {
	if m.Entity == "" {
		return
	}
	call := model.NewCall(m.At, "get_attribute")
	for _, word := range append([]string{m.Entity}, m.Path...) {
		v := text(m.At, word)
		if index, err := strconv.Atoi(word); err == nil {
			v.Kind, v.Number = model.Integer, float64(index)
		}
		call.Items = append(call.Items, v)
	}
	t.checker.Value(call, scope, nil)
}

func (t *topology) checkWorkflowCalls(w *model.Workflow) {
	check := func(v value, n *model.Node, g *model.Group, requirement string) {
		targets := []*model.Node{n}
		if g != nil {
			targets = g.Members
		}
		for _, n := range targets {
			scope := model.Scope{Node: n}
			if n != nil && n.Requirement(requirement) != nil {
				scope = model.Scope{Relationship: n.Requirement(requirement).Relationship}
			}
			if t.spend(v.At, 1); t.overspent == nil {
				t.checker.Value(v, scope, w.Inputs)
			}
		}
	}
	for _, p := range w.Preconditions {
		check(p.Condition, p.Node, p.Group, "")
	}
	for _, s := range w.Steps {
		check(s.Filter, s.Node, s.Group, s.Requirement)
		for _, a := range s.Activities {
			for _, p := range a.Inputs {
				check(p.Value, s.Node, s.Group, s.Requirement)
			}
		}
	}
	for _, m := range w.Outputs {
		t.checkMapping(m, model.Scope{})
	}
}
