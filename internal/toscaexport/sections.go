package toscaexport

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

// secretInput adds the input that stands for a secret, and returns its name.
func (e *export) secretInput(value string) string {
	stem := strings.Join(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("._-", r) }), "_")
	name := stem
	for i := 2; e.Design.Input(name) != nil || slices.Contains(e.secrets, name); i++ {
		name = stem + "_" + strconv.Itoa(i)
	}
	e.secrets = append(e.secrets, name)
	return name
}

// inputType is text for a size or a list too, which is typed as Lipari takes it.
func inputType(t knowledgebase.VariableType) string {
	if t == knowledgebase.Size || t == knowledgebase.List {
		return "string"
	}
	return toscaprofile.ValueType(t)
}

// inputs comes after the nodes, which add those for secrets.
func (e *export) inputs() lines {
	var out lines
	for _, name := range e.secrets {
		out.nest(name, input(knowledgebase.Variable{Type: knowledgebase.Secret}))
	}
	for _, v := range e.Design.Inputs {
		if value, _ := e.values.Get(design.InputsName + "." + v.Name); value.Origin == filler.FromAnswer {
			v.Default = new(value.Text.Reveal())
		}
		if v.Type == knowledgebase.Secret {
			if v.Default, v.Choices = nil, nil; !v.Generate {
				e.secrets = append(e.secrets, v.Name)
			}
		}
		out.nest(quote(v.Name), input(v))
	}
	return out
}

func input(v knowledgebase.Variable) lines {
	kind, written := inputType(v.Type), v.Type
	if kind == "string" {
		written = knowledgebase.Text
	}
	out := lines{"type: " + kind}
	if help := cmp.Or(v.Help, v.Ask); help != "" {
		out.add("description: %s", quote(help))
	}
	if v.Default != nil {
		out.add("default: %s", scalar(written, *v.Default))
	}
	metadata := lines{fmt.Sprintf("%s: '%t'", toscaprofile.SecretKey, v.Type == knowledgebase.Secret)}
	if v.Generate {
		metadata.add("%s: 'true'", toscaprofile.GenerateKey)
	}
	if v.Type != written && v.Type != knowledgebase.Secret {
		metadata.add("%s: %s", toscaprofile.TypeKey, v.Type)
	}
	out.nest("metadata", metadata)
	if v.Type != knowledgebase.Size && v.Type != knowledgebase.List {
		out.nest("constraints", constraints(v, written))
	}
	return out
}

func constraints(v knowledgebase.Variable, written knowledgebase.VariableType) lines {
	var out lines
	var choices []string
	for _, choice := range v.Choices {
		choices = append(choices, scalar(written, choice))
	}
	if len(choices) > 0 {
		out.add("- valid_values: [%s]", strings.Join(choices, ", "))
	}
	least, most, bound := "greater_or_equal", "less_or_equal", written
	if written == knowledgebase.Text {
		if least, most, bound = "min_length", "max_length", knowledgebase.Int; v.Pattern != "" {
			out.add("- pattern: %s", quote(v.Pattern))
		}
	}
	if v.Min != nil {
		out.add("- %s: %s", least, scalar(bound, strconv.FormatFloat(*v.Min, 'f', -1, 64)))
	}
	if v.Max != nil {
		out.add("- %s: %s", most, scalar(bound, strconv.FormatFloat(*v.Max, 'f', -1, 64)))
	}
	return out
}

func policies(d *design.Design, settings string) lines {
	var out lines
	count := map[string]int{}
	add := func(typeName string, further ...string) {
		name := strings.ToLower(typeName[strings.LastIndex(typeName, ".")+1:])
		count[name]++
		out.item(fmt.Sprintf("%s_%d", name, count[name]), append(lines{"type: " + typeName}, further...))
	}
	targets := func(g design.Group) string {
		var names []string
		for _, s := range g.Services {
			names = append(names, s.Name)
		}
		return "targets: " + list(names)
	}
	for _, g := range d.Apart {
		add(toscaprofile.Apart, targets(g))
	}
	for _, g := range d.Together {
		add(toscaprofile.Together, targets(g))
	}
	for _, rule := range d.Rules {
		add(toscaprofile.Rule, "properties: {formula: "+quote(rule.Text)+"}")
	}
	if d.Survive.Loss != "" {
		add(toscaprofile.Survive, "properties: {loss: "+d.Survive.Loss+"}")
	}
	if d.Budget.Cents > 0 {
		add(toscaprofile.Budget, "properties: {monthly: "+price(d.Budget.Cents)+"}")
	}
	if d.Policy != nil {
		_, text, _ := strings.Cut(string((&design.Design{Policy: d.Policy}).Marshal()), "\npolicy:\n")
		add(toscaprofile.Scheduling, "properties: {text: "+quote(strings.ReplaceAll("\n"+text, "\n  ", "\n")[1:])+"}")
	}
	if settings != "" {
		add(toscaprofile.Settings, "properties: {text: "+quote(settings)+"}")
	}
	if d.AllowClearText {
		add(toscaprofile.AllowClearText)
	}
	if d.AutomaticRepair {
		add(toscaprofile.AutomaticRepair)
	}
	return out
}

func workflows(d *design.Design) lines {
	var out lines
	for _, w := range d.Workflows {
		var steps, body lines
		for i, s := range w.Steps {
			step := lines{"target: " + quote(s.Service), fmt.Sprintf("activities: [{call_operation: %s.%s}]", toscaprofile.Operations, s.Operation)}
			if i+1 < len(w.Steps) {
				step.add("on_success: [step_%d]", i+2)
			}
			steps.nest(fmt.Sprintf("step_%d", i+1), step)
		}
		body.nest("steps", steps)
		out.nest(quote(w.Name), body)
	}
	return out
}

func outputs(d *design.Design) lines {
	var out lines
	for _, o := range d.Outputs {
		out.nest(quote(o.Name), lines{"type: string", "value: " + quote(o.Template), "metadata: {" + toscaprofile.TemplateKey + ": 'true'}"})
	}
	return out
}
