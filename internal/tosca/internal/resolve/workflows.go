package resolve

import (
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var (
	workflowKeys     = keys("description metadata inputs steps implementation outputs", "preconditions", "precondition")
	preconditionKeys = keys("target target_relationship condition", "", "")
	stepKeys         = keys("target target_relationship filter activities on_success on_failure", "operation_host", "")
	activityKinds    = words("call_operation set_state delegate inline")
	nodeStates       = words("initial creating created configuring configured starting started stopping stopped deleting deleted error")
)

func (t *topology) readWorkflows(i item) {
	for entry := range t.section(i) {
		outer := t.inputs
		t.spend(entry.At, len(outer))
		t.inputs = maps.Clone(outer)
		w := t.readWorkflow(entry)
		t.inputs = outer
		t.workflows[w.Name], t.template.Workflows = w, append(t.template.Workflows, w)
	}
	inlined := map[*model.Workflow][]*model.Workflow{}
	for _, w := range t.template.Workflows {
		for _, step := range w.Steps {
			for _, a := range step.Activities {
				if other := t.workflows[a.Name]; a.Kind == model.Inline && other != nil {
					inlined[w] = append(inlined[w], other)
				} else if a.Kind == model.Inline {
					t.unknown(value{At: a.At, Text: a.Name}, "there is no workflow", func() []string { return slices.Collect(maps.Keys(t.workflows)) })
				}
			}
		}
	}
	if cycle := findCycle(t.template.Workflows, func(w *model.Workflow) []*model.Workflow { return inlined[w] }); cycle != nil {
		t.fail(cycle[0].At, "a workflow inlines itself: %s", model.Chain(namesOf(cycle, func(w *model.Workflow) string { return w.Name })))
	}
}

func (t *topology) readWorkflow(i item) *model.Workflow {
	b := t.block(i, workflowKeys)
	w := &model.Workflow{
		At: i.key.At, Name: i.key.Text, Description: t.text(b.get("description")), Metadata: t.metadata(b.get("metadata")),
		Inputs: t.readInputs(b.get("inputs")), Outputs: t.mappings(b.get("outputs"), nil),
	}
	for entry := range t.items(b.get("preconditions")) {
		b := t.block(entry, preconditionKeys)
		target, _ := t.require(b, "target")
		p := model.Precondition{At: entry.At, Condition: t.assertions(b.get("condition"), "and")}
		p.Node, p.Group = t.nodeOrGroup(target)
		if relationship := b.get("target_relationship"); relationship.Given() {
			t.unmodelled(relationship.key.At, "a precondition on a relationship")
		} else if p.Condition.Given() {
			w.Preconditions = append(w.Preconditions, p)
		}
	}
	if condition := t.condition(b.get("precondition")); condition.Given() {
		w.Preconditions = append(w.Preconditions, model.Precondition{At: condition.At, Condition: condition})
	}
	var o model.Operation
	if t.implementation(&o, b.get("implementation")); o.Implementation != nil {
		if w.Implementation = t.locate(o.Implementation, w.Name); b.Has("steps") {
			t.fail(b.get("implementation").key.At, `a workflow has "steps" or an "implementation", not both`)
		}
	}
	t.readSteps(w, b.get("steps"))
	return w
}

func (t *topology) readSteps(w *model.Workflow, i item) {
	steps := map[string]*model.Step{}
	var bodies []block
	for entry := range t.entries(i) {
		b := t.block(entry, stepKeys)
		s := t.readStep(entry.key.Text, b)
		steps[s.Name], w.Steps, bodies = s, append(w.Steps, s), append(bodies, b)
	}
	following := func(list item) (next []*model.Step) {
		for name := range t.oneOrMore(list) {
			if s := steps[t.text(name)]; s != nil {
				next = append(next, s)
			} else {
				t.unknown(name.value, "there is no step", func() []string { return slices.Collect(maps.Keys(steps)) })
			}
		}
		return next
	}
	for index, s := range w.Steps {
		s.OnSuccess, s.OnFailure = following(bodies[index].get("on_success")), following(bodies[index].get("on_failure"))
	}
	if cycle := findCycle(w.Steps, func(s *model.Step) []*model.Step { return slices.Concat(s.OnSuccess, s.OnFailure) }); cycle != nil {
		t.fail(cycle[0].At, "a step follows itself: %s", model.Chain(namesOf(cycle, func(s *model.Step) string { return s.Name })))
	}
}

func (t *topology) readStep(name string, b block) *model.Step {
	s := &model.Step{At: b.name, Name: name, Requirement: t.text(b.get("target_relationship")), Host: t.oneOf(b.get("operation_host"), "SOURCE", "TARGET")}
	if activities, ok := t.require(b, "activities"); ok {
		s.Activities = t.activities(activities)
	}
	if b.Has("target") || slices.ContainsFunc(s.Activities, func(a model.Activity) bool { return a.Kind != model.Inline }) {
		target, _ := t.require(b, "target")
		s.Node, s.Group = t.nodeOrGroup(target)
	}
	if filter := b.get("filter"); !t.two {
		s.Filter = t.assertions(filter, "and")
	} else if filter.Given() {
		s.Filter = model.NewCall(filter.At, "and", model.Bool(true))
		for clause := range t.oneOrMore(filter) {
			s.Filter.Items = append(s.Filter.Items, t.condition(clause))
		}
	}
	if s.Node != nil && s.Requirement != "" && s.Node.Requirement(s.Requirement) == nil {
		if !t.doubtful[s.Node] {
			t.fail(b.get("target_relationship").At, "%s assigns no requirement %s", diag.Quote(s.Node.Name), diag.Quote(s.Requirement))
		}
		return s
	}
	for index := range s.Activities {
		if a := &s.Activities[index]; a.Kind == model.CallOperation && a.Interface != "" {
			t.checkOperationCall(s, a)
		}
	}
	return s
}

func (t *topology) checkOperationCall(s *model.Step, a *model.Activity) {
	var targets []*model.Node
	if s.Node != nil {
		targets = append(targets, s.Node)
	} else if s.Group != nil && s.Group.Interfaces.Find(a.Interface).Operation(a.Name) == nil {
		targets = s.Group.Members
	}
	for _, n := range targets {
		interfaces := n.Interfaces
		if r := n.Requirement(s.Requirement); r != nil {
			interfaces = r.Relationship.Interfaces
		}
		found := interfaces.Find(a.Interface)
		o := found.Operation(a.Name)
		if t.spend(a.At, 10+len(interfaces)); t.doubtful[n] || t.overspent != nil {
			continue
		} else if o == nil {
			t.unknown(value{At: a.At, Text: a.Interface + "." + a.Name}, diag.Quote(n.Name)+" has no operation", func() (names []string) {
				for _, i := range interfaces {
					names = append(names, namesOf(i.Operations, func(o *model.Operation) string { return i.Name + "." + o.Name })...)
				}
				return names
			})
			return
		}
		a.Interface = found.Name
		t.checkOperationInputs(o, a)
	}
}

func (t *topology) checkOperationInputs(o *model.Operation, a *model.Activity) {
	t.spend(a.At, (1+len(a.Inputs))*len(o.Inputs))
	for _, p := range a.Inputs {
		switch declared := o.Inputs.Get(p.Name); {
		case declared == nil && t.two:
			t.unknown(value{At: p.At, Text: p.Name}, diag.Quote(a.Name)+" has no input", o.Inputs.Names)
		case declared == nil:
		case t.two && !compatible(t.gives(p.Value), declared.Schema):
			t.fail(p.Value.At, "%s must be of type %s, but this function gives %s", diag.Quote(p.Name), declared.Schema.Type.Name, t.gives(p.Value))
		default:
			p.Schema, p.Value = declared.Schema, t.checker.Conform(p.Value, declared.Schema, diag.Quote(p.Name), t.strictness())
		}
	}
	for _, p := range o.Inputs {
		if t.two && p.Required && !p.Value.Given() && a.Inputs.Get(p.Name) == nil {
			t.fail(a.At, "this call lacks the required input %s", diag.Quote(p.Name))
		}
	}
}

func (u *unit) activities(list item) (activities []model.Activity) {
	for entry := range u.sequence(list) {
		a := model.Activity{At: entry.At, Kind: model.ActivityKind(entry.key.Text)}
		key := "workflow"
		switch a.Kind {
		case model.CallOperation:
			key = "operation"
		case model.SetState:
			key = "state"
		case model.Delegate, model.Inline:
		default:
			u.unknown(entry.key, "there is no activity", func() []string { return activityKinds })
			continue
		}
		b := u.block(longForm(entry, key), grammar{both: []string{key, "inputs"}})
		name, ok := u.require(b, key)
		if !ok {
			continue
		}
		a.Name, a.Inputs = u.text(name), u.assign(b.get("inputs"), nil, owner{open: true}, parameterRole)
		if dot := strings.LastIndex(a.Name, "."); a.Kind == model.CallOperation && dot > 0 {
			a.Interface, a.Name = a.Name[:dot], a.Name[dot+1:]
		} else if a.Kind == model.CallOperation {
			u.problems.Add(name.At, "an operation is named with its interface", "write INTERFACE.OPERATION, such as Standard.start")
		} else if a.Kind == model.SetState && !u.two && !slices.Contains(nodeStates, a.Name) {
			u.warn(name.At, diag.Quote(a.Name)+" is not one of the standard's states", diag.Suggest(a.Name, nodeStates))
		}
		activities = append(activities, a)
	}
	return activities
}

// assertions words the Simple Profile's condition clauses as one call, or returns Null if there are none.
func (u *unit) assertions(i item, joined string) value {
	call := model.NewCall(i.At, joined)
	for clause := range u.oneOrMore(i) {
		for entry := range u.entries(clause) {
			var part value
			switch entry.key.Text {
			case "and", "or":
				part = u.assertions(entry, entry.key.Text)
			case "assert":
				part = u.assertions(entry, "and")
			case "not":
				if part = u.assertions(entry, "or"); part.Given() {
					part = model.NewCall(entry.At, "not", part)
				}
			default:
				part = u.assertion(entry)
			}
			if part.Given() {
				call.Items = append(call.Items, part)
			}
		}
	}
	if len(call.Items) == 0 {
		return value{}
	}
	return call
}

// assertion reads the constraints on one attribute.
func (u *unit) assertion(i item) value {
	self := value{At: i.key.At, Kind: model.String, Text: "SELF"}
	call := model.NewCall(i.key.At, "and", model.Bool(true))
	for clause := range u.oneOrMore(i) {
		for _, c := range u.clauses(clause, nil) {
			call.Items = append(call.Items, asCall(c, model.NewCall(i.key.At, "get_attribute", self, i.key)))
		}
	}
	return call
}
