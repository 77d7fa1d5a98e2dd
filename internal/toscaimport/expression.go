package toscaimport

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/toscamodel"
)

// The calls that the translation itself puts in values. No TOSCA function can have these names.
const (
	pendingCall = " pending" // an input that is yet to be asked for
	textCall    = " text"    // a pipeline of a Lipari template, which gives text
	dataCall    = " data"    // one that gives a number, a boolean or JSON
)

// later is a value that a pipeline will give.
func later(pipeline string, schema *toscamodel.Schema) toscamodel.Value {
	name := textCall
	if variableTypes[base(schema)] != "" || structured(schema) {
		name = dataCall
	}
	return toscamodel.Value{Kind: toscamodel.Call, Text: name, Items: []toscamodel.Value{toscamodel.Text(pipeline)}}
}

// literal is a template that renders as the text.
func literal(text string) string {
	if strings.Contains(text, "{{") {
		return "{{ " + strconv.Quote(text) + " }}"
	}
	return text
}

// templateOf words an evaluated value as a template: a scalar as its text, and anything else as JSON.
func (tr *translation) templateOf(v toscamodel.Value) string {
	if v.Constant() {
		return literal(v.String())
	}
	return "{{ " + tr.pipeline(v) + " }}"
}

func (tr *translation) pipeline(v toscamodel.Value) string {
	arg := func(i int) toscamodel.Value { return append(slices.Clone(v.Items), make([]toscamodel.Value, 3)...)[i] }
	switch {
	case v.Constant():
		return strconv.Quote(v.String())
	case v.Kind != toscamodel.Call:
		return concatenation(tr.jsonParts(v))
	case v.Text == textCall || v.Text == dataCall:
		return v.Items[0].Text
	case pending(v):
		return `""`
	case v.Text == "concat":
		return concatenation(tr.pipelines(v.Items, ""))
	case v.Text == "join" && arg(0).Kind == toscamodel.List:
		return concatenation(tr.pipelines(arg(0).Items, tr.pipeline(arg(1))))
	case v.Text == "token" && arg(2).Kind == toscamodel.Integer:
		return fmt.Sprintf("(token %s %d %s)", tr.pipeline(arg(1)), int(arg(2).Number), tr.pipeline(arg(0)))
	}
	tr.obstacle(v.At, "", "Lipari cannot work out this %s when the template is deployed", v.Text)
	return `""`
}

func (tr *translation) pipelines(values []toscamodel.Value, between string) []string {
	var parts []string
	for i, v := range values {
		if i > 0 && between != "" {
			parts = append(parts, between)
		}
		parts = append(parts, tr.pipeline(v))
	}
	return parts
}

func concatenation(parts []string) string {
	return fmt.Sprintf("(printf %q %s)", strings.Repeat("%v", len(parts)), strings.Join(parts, " "))
}

// jsonParts returns the pipelines that together give a value as JSON.
func (tr *translation) jsonParts(v toscamodel.Value) []string {
	switch {
	case v.Constant():
		list := toscamodel.Value{Kind: toscamodel.List, Items: []toscamodel.Value{v}}.String()
		return []string{strconv.Quote(list[1 : len(list)-1])}
	case v.Kind == toscamodel.Call && v.Text == dataCall:
		return []string{tr.pipeline(v)}
	case v.Kind == toscamodel.Call:
		return []string{"(json " + tr.pipeline(v) + ")"}
	}
	opening, closing := "[", "]"
	if v.Kind == toscamodel.Map {
		opening, closing = "{", "}"
	}
	var parts []string
	for i, item := range v.Items {
		if v.Kind == toscamodel.Map {
			key, _ := json.Marshal(v.Keys[i].String()) // A string always can be.
			opening += string(key) + ":"
		}
		parts, opening = slices.Concat(parts, []string{strconv.Quote(opening)}, tr.jsonParts(item)), ","
	}
	return append(parts, strconv.Quote(closing))
}
