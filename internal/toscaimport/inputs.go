package toscaimport

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

// An input is one of the template's, as a variable of the design. That is Fixed if the translation
// depends on its value.
type input struct {
	knowledgebase.Variable
	property *toscamodel.Property
	// value is the one given or else the default. It is Null if there is neither.
	value toscamodel.Value
	// optional means that it may stay without a value.
	optional bool
}

func (tr *translation) readInputs(given map[string]string) {
	tr.inputs = map[*toscamodel.Property]*input{}
	taken := newNames('_', longName)
	for _, p := range tr.template.Inputs {
		in := &input{Variable: variableOf(taken.take(p.Name), p), property: p}
		tr.inputs[p] = in
		if p.Value.Constant() {
			in.value = p.Value
		} else {
			in.value = tr.fix(p.Value, toscamodel.Scope{})
		}
		// A secret cannot be empty, so one with that default has none until it is given.
		blank := isSecret(p) && in.value.Given() && in.value.String() == ""
		in.optional = (blank || !p.Required && !in.value.Given()) && !in.Generate
		if in.optional {
			in.Variable = knowledgebase.Variable{Name: in.Name, Type: knowledgebase.Lines, Ask: in.Ask, Help: in.Help, Default: new(""), At: in.At}
		} else if in.value.Given() {
			in.setDefault()
		}
		if isSecret(p) && !in.optional && in.Type != knowledgebase.Secret {
			tr.note(p.At, "the input %s is not hidden, since its default is not one that a secret can have", diag.Quote(p.Name))
		}
		text, found := given[in.Name]
		if !found || in.optional && text == "" {
			continue
		}
		var err error
		if in.value, err = p.Parse(text); err != nil {
			tr.problems.Add(p.At, "cannot use the value of "+design.InputsName+"."+in.Name+": "+causes(err), "")
		}
		if in.optional && isSecret(p) {
			in.Type, in.Default, in.optional = knowledgebase.Secret, nil, false
		}
	}
}

// causes gives an error's messages without their positions.
func causes(err error) string {
	var list diag.List
	record(&list, diag.Position{}, err)
	var messages []string
	for _, p := range list {
		messages = append(messages, p.Message)
	}
	return strings.Join(messages, "; ")
}

// setDefault drops the rules that the default does not pass. The template's own still hold.
func (in *input) setDefault() {
	text := in.value.String()
	if _, err := in.Parse(text); err != nil {
		in.Variable = knowledgebase.Variable{Name: in.Name, Type: knowledgebase.Lines, Ask: in.Ask, Help: in.Help, At: in.At}
	}
	in.Default, in.Generate = &text, false
}

func base(s *toscamodel.Schema) string {
	if s == nil {
		return "string"
	}
	return s.Base
}

func isSecret(p *toscamodel.Property) bool {
	if marked, found := p.Metadata[toscaprofile.SecretKey]; found {
		return marked == "true"
	}
	if p.Metadata[toscaprofile.GenerateKey] == "true" || p.Schema != nil && p.Schema.Type.Is("tosca.datatypes.Credential") {
		return true
	}
	return base(p.Schema) == "string" && secretName().MatchString(p.Name)
}

var variableTypes = map[string]knowledgebase.VariableType{
	"integer": knowledgebase.Int, "float": knowledgebase.Float, "boolean": knowledgebase.Bool,
}

// lipariTypes are those that an input of the type string can ask for.
var lipariTypes = []knowledgebase.VariableType{
	knowledgebase.Lines, knowledgebase.Name, knowledgebase.Host, knowledgebase.Email, knowledgebase.Path, knowledgebase.Size, knowledgebase.List,
}

func variableOf(name string, p *toscamodel.Property) knowledgebase.Variable {
	v := knowledgebase.Variable{
		Name: name, Type: cmp.Or(variableTypes[base(p.Schema)], knowledgebase.Text), At: p.At,
		Ask: "What is the value of " + p.Name + "?", Help: strings.TrimSpace(p.Description),
	}
	switch {
	case isSecret(p):
		v.Type, v.Generate = knowledgebase.Secret, p.Metadata[toscaprofile.GenerateKey] == "true"
	case slices.Contains(lipariTypes, knowledgebase.VariableType(p.Metadata[toscaprofile.TypeKey])):
		v.Type = knowledgebase.VariableType(p.Metadata[toscaprofile.TypeKey])
	case structured(p.Schema):
		v.Type, v.Help = knowledgebase.Lines, strings.TrimSpace(v.Help+" Write it in YAML or JSON.")
	}
	if p.Schema != nil && !structured(p.Schema) {
		for _, c := range p.Schema.Constraints {
			constrain(&v, base(p.Schema), c)
		}
	}
	return v
}

func structured(s *toscamodel.Schema) bool {
	return slices.Contains([]string{"list", "map", "range", ""}, base(s))
}

// constrain lets a question refuse at once what it can. The template checks every answer in full.
func constrain(v *knowledgebase.Variable, base string, c toscamodel.Constraint) {
	number := func(i int) *float64 {
		if i < len(c.Operands) && (c.Operands[i].Kind == toscamodel.Integer || c.Operands[i].Kind == toscamodel.Float) {
			return &c.Operands[i].Number
		}
		return nil
	}
	numeric, text := base == "integer" || base == "float", base == "string"
	switch op := c.Operator; {
	case op == "valid_values" && (numeric || text) && v.Type != knowledgebase.Secret:
		v.Choices = nil
		for _, choice := range c.Operands {
			if canonical, err := (&knowledgebase.Variable{Type: v.Type}).Parse(choice.Text); err == nil {
				v.Choices = append(v.Choices, canonical)
			}
		}
	case op == "in_range" && numeric:
		v.Min, v.Max = number(0), number(1)
	case op == "greater_or_equal" && numeric, op == "min_length" && text:
		v.Min = number(0)
	case op == "less_or_equal" && numeric, op == "max_length" && text:
		v.Max = number(0)
	case op == "length" && text:
		v.Min, v.Max = number(0), number(0)
	case op == "pattern" && text && len(c.Operands) == 1:
		if _, err := regexp.Compile(c.Operands[0].Text); err == nil {
			v.Pattern = c.Operands[0].Text
		}
	}
}

// fixedInput gives an input's value to the translation itself. One that has yet to be asked for is
// pending: the design can then be planned, and is translated again before it runs.
func (tr *translation) fixedInput(p *toscamodel.Property) (toscamodel.Value, bool) {
	in := tr.inputs[p]
	if in == nil {
		return toscamodel.Value{}, false
	}
	in.Fixed = true
	if in.Generate {
		in.Generate = false
		tr.note(p.At, "the input %s shapes the deployment, so it is asked for and not generated", diag.Quote(p.Name))
	}
	if in.value.Given() || in.optional {
		return in.value, true
	}
	return toscamodel.Value{Kind: toscamodel.Call, Text: pendingCall, Items: []toscamodel.Value{toscamodel.Text(in.Name)}}, true
}

// fix evaluates a value that shapes the deployment. It is Null if it cannot be known yet.
func (tr *translation) fix(v toscamodel.Value, scope toscamodel.Scope) toscamodel.Value {
	result, err := tr.fixer().Evaluate(v, scope)
	return tr.settle(v, result, err)
}

// fixProperty is fix for a property, which may be nil.
func (tr *translation) fixProperty(p *toscamodel.Property, scope toscamodel.Scope) toscamodel.Value {
	if p == nil || !p.Value.Given() {
		return toscamodel.Value{}
	}
	result, err := tr.fixer().Property(p, scope)
	return tr.settle(p.Value, result, err)
}

func (tr *translation) fixer() *toscamodel.Evaluator {
	return &toscamodel.Evaluator{Template: tr.template, Input: tr.fixedInput}
}

func (tr *translation) settle(written, result toscamodel.Value, err error) toscamodel.Value {
	switch record(&tr.problems, written.At, err); {
	case err == nil && result.Constant():
		return result
	case err == nil && !pending(result):
		tr.obstacle(written.At, "give a value or an input", "this shapes the deployment, so it cannot wait for a value from run time")
	}
	return toscamodel.Value{}
}

func pending(v toscamodel.Value) bool {
	return v.Kind == toscamodel.Call && v.Text == pendingCall || slices.ContainsFunc(v.Items, pending)
}

func (tr *translation) declareInputs() {
	for _, p := range tr.template.Inputs {
		tr.design.Inputs = append(tr.design.Inputs, tr.inputs[p].Variable)
	}
}
