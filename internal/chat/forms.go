package chat

import (
	"strings"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/chat/internal/dialogue"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

var required = &struct{}{}

func linesOf(text string) []string { return strings.Split(wording.Fit(text), "\n") }

// asking is a stage that awaits a form. A problem goes in the form too, since some clients show no
// note beside one.
func asking(form *xmpp.Form, actions *xmpp.Actions, problem error) xmpp.Command {
	form.Type = "form"
	stage := xmpp.Command{Status: xmpp.Executing, Actions: actions, Form: form}
	if problem != nil {
		text := wording.Fit(wording.Problem(problem))
		stage.Notes = []xmpp.Note{{Type: "error", Text: text}}
		form.Instructions = []string{strings.Join(strings.Fields(text+" "+strings.Join(form.Instructions, " ")), " ")}
	}
	return stage
}

// result ends a command, with one note for people and with fields for scripts.
func result(text string, facts ...xmpp.Field) xmpp.Command {
	done := xmpp.Command{Status: xmpp.Completed, Notes: []xmpp.Note{{Type: "info", Text: wording.Fit(text)}}}
	if len(facts) > 0 {
		done.Form = &xmpp.Form{Type: "result", Fields: facts}
	}
	return done
}

func fact(name, label string, values ...string) xmpp.Field {
	if len(values) > 1 {
		return xmpp.Field{Var: name, Label: label, Type: xmpp.TextMulti, Values: values}
	}
	return xmpp.Field{Var: name, Label: label, Type: xmpp.TextSingle, Values: values}
}

// fixed shows a text in a form, where a field has one line.
func fixed(text string) []xmpp.Field {
	var fields []xmpp.Field
	for _, line := range linesOf(text) {
		fields = append(fields, xmpp.Field{Type: xmpp.Fixed, Values: []string{line}})
	}
	return fields
}

func ticked(form *xmpp.Form, name string) bool {
	return form.Value(name) == "1" || form.Value(name) == "true"
}

func questionForm(q *design.Question, prices wording.Prices) *xmpp.Form {
	field, help := fieldFor(q, q.Default, prices), q.Help
	if q.Kind != design.AskMany {
		field.Required = required
	}
	if q.Kind == design.AskNumber {
		help += " " + wording.Range(q, prices)
	}
	return &xmpp.Form{Title: q.Text, Instructions: []string{strings.Join(strings.Fields(help), " ")}, Fields: []xmpp.Field{field}}
}

func variablesForm(fields []assistant.Field) *xmpp.Form {
	form := &xmpp.Form{Title: "Variables", Instructions: []string{"Change any of these. A secret that you leave empty is generated, or stays as it is."}}
	for _, f := range fields {
		if f.Value.Secret {
			f.Question.Kind, f.Question.Choices = design.AskSecret, nil
		}
		field := fieldFor(&f.Question, f.Value.Value, wording.Prices{})
		field.Label, field.Description = f.Question.ID, f.Question.Text+" "+f.Question.Help
		form.Fields = append(form.Fields, field)
	}
	return form
}

func fieldFor(q *design.Question, value string, prices wording.Prices) xmpp.Field {
	field := xmpp.Field{Var: q.ID, Label: q.Text, Type: xmpp.TextSingle, Values: []string{value}}
	switch q.Kind {
	case design.AskOne:
		field.Type = xmpp.ListSingle
	case design.AskMany:
		field.Type, field.Values = xmpp.ListMulti, strings.Split(value, ",")
	case design.AskLines:
		field.Type, field.Values = xmpp.TextMulti, strings.Split(value, "\n")
	case design.AskSecret:
		field.Type, field.Values = xmpp.TextPrivate, nil
	default:
	}
	if value == "" {
		field.Values = nil
	}
	for _, choice := range q.Choices {
		field.Options = append(field.Options, xmpp.Option{Label: prices.Label(choice.Label, choice.Value), Value: choice.Value})
	}
	return field
}

func reviewForm(stage *dialogue.Stage) *xmpp.Form {
	box := func(name, label string) xmpp.Field {
		return xmpp.Field{Var: name, Type: xmpp.Boolean, Label: label, Required: required, Values: []string{"0"}}
	}
	form := &xmpp.Form{Title: "Review", Fields: fixed(wording.Review(stage.Plan.Report))}
	if stage.LosesData() {
		form.Fields = append(form.Fields, box(dataLossField, "Yes, destroy that data"))
	}
	form.Fields = append(form.Fields, box(confirmField, "Yes, go ahead"))
	return form
}
