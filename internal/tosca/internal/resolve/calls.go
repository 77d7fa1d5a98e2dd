package resolve

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var (
	simpleFunctions = words("get_input get_property get_attribute get_operation_output get_artifact get_nodes_of_type concat join token")
	// A number may follow the name, so that a map can have one function as several of its keys.
	functionName = lazy.Regexp(`^\$([^$\s]+)(?:\$\w*)?$`)
)

// called returns the function that a value as written calls, or "".
func (u *unit) called(v value) string {
	if v.Kind == model.Map && len(v.Keys) == 1 {
		if v = v.Keys[0]; !u.two && slices.Contains(simpleFunctions, v.Text) {
			return v.Text
		}
	}
	if u.two && v.Kind == model.String && strings.HasPrefix(v.Text, "$") {
		if parts := functionName().FindStringSubmatch(v.Text); parts != nil {
			return parts[1]
		}
	}
	return ""
}

// value reads data, in which it finds the calls.
func (u *unit) value(v value) value {
	if name := u.called(v); name != "" {
		return u.call(name, v)
	}
	switch {
	case v.Kind == model.String && u.winery && !u.xml && strings.HasPrefix(v.Text, "{"):
		// Winery puts quotes around a call that was typed into its editor.
		if parsed, err := model.ReadYAML("", []byte(v.Text)); err == nil && u.called(parsed) != "" {
			return u.value(placed(parsed, v.At))
		}
	case v.Kind == model.Boolean && u.two && v.Text != "true" && v.Text != "false":
		v.Kind = model.String
	case v.Kind == model.Boolean:
		v.Text = strings.ToLower(v.Text)
	case v.Kind == model.String && u.two && strings.HasPrefix(v.Text, "$$"):
		v.Text = v.Text[1:]
	case v.Kind == model.List || v.Kind == model.Map:
		v.Keys, v.Items = u.values(v.Keys), u.values(v.Items)
	}
	return v
}

// placed moves a value and all of its parts to one position.
func placed(v value, at diag.Position) value {
	for _, parts := range [][]value{v.Keys, v.Items} {
		for i := range parts {
			parts[i] = placed(parts[i], at)
		}
	}
	v.At = at
	return v
}

func (u *unit) values(list []value) []value {
	list = slices.Clone(list)
	for i := range list {
		list[i] = u.value(list[i])
	}
	return list
}

func (u *unit) call(name string, written value) value {
	call := model.NewCall(written.At, name)
	if written.Kind == model.Map {
		switch arguments := written.Items[0]; {
		case arguments.Kind == model.List:
			call.Items = u.values(arguments.Items)
		case arguments.Given():
			call.Items = []value{u.value(arguments)}
		}
	}
	if f := u.function(name); f != nil {
		// The model must not take it for a built-in function of the same name.
		call.Text = "$" + name
		u.pending = append(u.pending, func() { f.check(u, call) })
		return call
	}
	if _, builtIn := model.Gives(name); !builtIn {
		u.undeclared(call)
		return call
	}
	if culprit, message := model.Misuse(call); message != "" && u.borrowed[u.file.Name] {
		return call // It is reported if a node has it.
	} else if message != "" {
		u.fail(culprit.At, "%s", message)
		return model.NewCall(call.At, "")
	}
	switch name {
	case "matches":
		if call.Items[1].Kind == model.String {
			u.checkPattern(call.Items[1])
		}
	case "get_nodes_of_type":
		if t := u.named(nodeKind, item{call.Items[0], written.Keys[0]}); t != nil {
			call.Items[0].Text = t.Name
		}
	}
	return call
}

// undeclared warns of a function that only an orchestrator could know. TOSCA 2.0 allows those.
func (u *unit) undeclared(call value) {
	if slices.Contains(operators, call.Text) {
		u.problems.Add(call.At, diag.Quote(call.Text)+" is a constraint of the Simple Profile, and TOSCA 2.0 has no such function",
			"use $greater_or_equal, $less_or_equal, $length or $matches")
		return
	}
	suggestion := ""
	if len(u.template.Warnings) < 100 {
		suggestion = diag.Suggest(call.Text, model.Functions())
	}
	if !strings.HasPrefix(suggestion, "did you") {
		suggestion = `if it is text that starts with "$", double that`
	}
	u.warn(call.At, "the function "+diag.Quote("$"+call.Text)+" is neither built in nor defined", suggestion)
}

// gives returns the Base of a call's result, or "" if that is not known or the value is no call.
func (u *unit) gives(v value) string {
	if v.Kind != model.Call {
		return ""
	}
	var s *model.Schema
	if name, custom := strings.CutPrefix(v.Text, "$"); custom {
		if f := u.function(name); f != nil {
			if f.define(); len(f.signatures) == 1 {
				s = f.signatures[0].result
			}
		}
	} else if v.Text == "get_input" && len(v.Items) == 1 {
		s = u.inputs[v.Items[0].Text]
	}
	if s != nil {
		return s.Base
	}
	base, _ := model.Gives(v.Text)
	return base
}

// compatible tells whether a result of some Base could fit a schema.
func compatible(base string, s *model.Schema) bool {
	return base == "" || s == nil || s.Type.Name == "" || base == s.Base || base == "integer" && s.Base == "float" || base == "map" && s.Base == "" ||
		base == "string" && slices.Contains(words("scalar version timestamp bytes"), s.Base)
}

// conform checks a value as written against a schema.
func (u *unit) conform(i item, s *model.Schema) value {
	v := u.value(i.value)
	if base := u.gives(v); u.two && !compatible(base, s) {
		u.fail(v.At, "%s must be of type %s, but this function gives %s", i.label(), s.Type.Name, base)
	}
	return u.checker.Conform(v, s, i.label(), u.strictness())
}
