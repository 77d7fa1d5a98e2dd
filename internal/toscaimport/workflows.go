package toscaimport

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
)

// maxWorkflowSteps bounds a workflow with all that it inlines.
const maxWorkflowSteps = 10_000

func (tr *translation) readWorkflows() {
	taken := newNames('_', longName)
	for _, w := range tr.template.Workflows {
		if w.Name == "deploy" || w.Name == "undeploy" {
			tr.note(w.At, `"up" and "down" follow the standard's order, and not the workflow %s`, diag.Quote(w.Name))
		}
		f := &flow{translation: tr}
		if err := f.add(w, nil); err != nil {
			tr.note(w.At, "the workflow %s cannot be run: %s", diag.Quote(w.Name), causes(err))
		} else if len(f.steps) == 0 {
			tr.note(w.At, "the workflow %s calls no operation that has an implementation", diag.Quote(w.Name))
		} else {
			tr.design.Workflows = append(tr.design.Workflows, design.Workflow{Name: taken.take(w.Name), Steps: f.steps})
		}
	}
}

// A flow is a workflow as a list of operations.
type flow struct {
	*translation
	steps      []design.WorkflowStep
	open       []*toscamodel.Workflow
	activities int
}

func (f *flow) add(w *toscamodel.Workflow, given toscamodel.Properties) error {
	switch {
	case w.Implementation != nil:
		return errors.New("it is in another workflow language")
	case slices.Contains(f.open, w):
		return errors.New("it inlines itself")
	}
	f.open = append(f.open, w)
	defer func() { f.open = f.open[:len(f.open)-1] }()
	for _, p := range w.Preconditions {
		for _, n := range f.members(p.Node, p.Group) {
			if holds, err := f.holds(p.Condition, n); err != nil || !holds {
				return errors.Join(err, errors.New("a precondition does not hold of a running deployment"))
			}
		}
	}
	for _, s := range inOrder(w.Steps) {
		if len(s.OnFailure) > 0 {
			return fmt.Errorf("its step %s has on_failure, and Lipari stops at the first failure", diag.Quote(s.Name))
		}
		if err := f.step(s, slices.Concat(given, w.Inputs)); err != nil {
			return err
		}
	}
	return nil
}

// inOrder puts each step after all those that name it.
func inOrder(steps []*toscamodel.Step) []*toscamodel.Step {
	var ordered []*toscamodel.Step
	seen := map[*toscamodel.Step]bool{}
	var visit func(*toscamodel.Step)
	visit = func(s *toscamodel.Step) {
		if !seen[s] {
			seen[s] = true
			for _, next := range slices.Backward(s.OnSuccess) {
				visit(next)
			}
			ordered = append(ordered, s)
		}
	}
	for _, s := range slices.Backward(steps) {
		visit(s)
	}
	slices.Reverse(ordered)
	return ordered
}

func (tr *translation) members(n *toscamodel.Node, g *toscamodel.Group) []*toscamodel.Node {
	if g == nil {
		return []*toscamodel.Node{n}
	}
	tr.usedGroup[g] = true
	return g.Members
}

// holds evaluates a condition as it stands in a running deployment, where every node has started.
func (f *flow) holds(condition toscamodel.Value, n *toscamodel.Node) (bool, error) {
	e := f.fixer()
	e.Attribute = func(ref toscamodel.Reference) (toscamodel.Value, bool) {
		if ref.Attribute.Name == "state" {
			return toscamodel.Text("started"), true
		}
		written := ref.Node != nil && len(f.writers[attribute{&ref.Node.Entity, ref.Attribute.Name}]) > 0
		return later("", nil), written
	}
	result, err := e.Evaluate(condition, toscamodel.Scope{Node: n})
	if err == nil && !result.Constant() && !pending(result) {
		err = errors.New("a condition needs a value from run time")
	}
	return !result.Given() || result.True() || pending(result), err
}

func (f *flow) step(s *toscamodel.Step, inputs toscamodel.Properties) error {
	for _, n := range f.members(s.Node, s.Group) {
		if holds, err := f.holds(s.Filter, n); err != nil {
			return err
		} else if !holds {
			continue
		}
		for _, a := range s.Activities {
			if err := f.activity(s, n, a, inputs); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *flow) activity(s *toscamodel.Step, n *toscamodel.Node, a toscamodel.Activity, inputs toscamodel.Properties) error {
	if f.activities++; f.activities > maxWorkflowSteps {
		return errors.New("it has more than 10,000 activities")
	}
	extra, err := withInputs(a.Inputs, inputs)
	if err != nil {
		return err
	}
	switch a.Kind {
	case toscamodel.SetState:
		f.note(a.At, "set_state has no effect: only \"up\" and \"down\" change the state of a node")
	case toscamodel.Inline:
		if at := slices.IndexFunc(f.template.Workflows, func(w *toscamodel.Workflow) bool { return w.Name == a.Name }); at >= 0 {
			return f.add(f.template.Workflows[at], extra)
		}
		fallthrough
	case toscamodel.Delegate:
		return fmt.Errorf("its step %s hands over to the workflow %s", diag.Quote(s.Name), diag.Quote(a.Name))
	default:
		f.callOperation(s, f.byNode[n], a, extra)
	}
	return nil
}

func (f *flow) callOperation(s *toscamodel.Step, u *unit, a toscamodel.Activity, extra toscamodel.Properties) {
	if u == nil {
		return
	}
	if u.role == listed {
		if slices.ContainsFunc(u.component.Operations, func(o knowledgebase.Operation) bool { return o.Name == a.Name }) {
			f.steps = append(f.steps, design.WorkflowStep{Service: u.service, Operation: a.Name, At: a.At})
		} else {
			f.note(a.At, "a workflow cannot call %s on %s, which Lipari deploys by itself", a.Name, u)
		}
		return
	}
	owner := u.scope()
	if r := u.Requirement(s.Requirement); r != nil {
		owner = toscamodel.Scope{Relationship: r.Relationship}
	}
	var found *call
	for _, c := range f.calls {
		if c.owner == owner && c.interfaceName == a.Interface && c.Name == a.Name && c.extra == nil && (found == nil || c.moment == asked) {
			found = c
		}
	}
	if found == nil {
		return // it has no implementation
	}
	if found.moment != asked || len(extra) > 0 {
		found = &call{Operation: found.Operation, interfaceName: a.Interface, owner: owner, unit: found.unit, link: found.link, extra: extra}
		if found.link != nil && found.link.late {
			found.link = nil
		}
		f.offer(found)
		f.noteOutputs(found)
	}
	f.steps = append(f.steps, design.WorkflowStep{Service: found.unit.service, Operation: found.name, At: a.At})
}

// withInputs puts the values of a workflow's own inputs in place of the calls that get them.
func withInputs(properties, inputs toscamodel.Properties) (toscamodel.Properties, error) {
	var err error
	var replace func(v toscamodel.Value) toscamodel.Value
	replace = func(v toscamodel.Value) toscamodel.Value {
		if v.Kind == toscamodel.Call && v.Text == "get_input" && len(v.Items) == 1 {
			if p := inputs.Get(v.Items[0].Text); p != nil {
				if !p.Value.Given() && p.Required {
					err = fmt.Errorf("its input %s has no default", diag.Quote(p.Name))
				}
				return p.Value
			}
		}
		v.Items = slices.Clone(v.Items)
		for i := range v.Items {
			v.Items[i] = replace(v.Items[i])
		}
		return v
	}
	var replaced toscamodel.Properties
	for _, p := range properties {
		changed := *p
		changed.Value = replace(p.Value)
		replaced = append(replaced, &changed)
	}
	return replaced, err
}
