package wording

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
)

// Prices say what each answer to a question would add to the monthly cost.
type Prices struct {
	Extra     map[string]report.Money
	Estimated bool
}

// Label adds to an answer's label what it would add to the monthly cost.
func (p Prices) Label(label, answer string) string {
	extra := p.Extra[answer]
	amount := "+" + money(extra)
	switch {
	case extra == 0:
		return label
	case extra < 0:
		amount = "saves " + money(-extra)
	}
	if p.Estimated {
		return label + " (" + amount + " a month, estimated)"
	}
	return label + " (" + amount + " a month)"
}

// Range says what numbers a question takes, and what one more than its default costs.
func Range(q *design.Question, prices Prices) string {
	text := "A number from " + strconv.Itoa(q.Min) + " to " + strconv.Itoa(q.Max)
	for answer, extra := range prices.Extra {
		if extra != 0 {
			text += prices.Label(", such as "+answer, answer)
		}
	}
	return text + "."
}

// Question asks a question in plain chat.
func Question(q *design.Question, prices Prices) string {
	p := page{q.Text}
	var defaults []string
	for i, choice := range q.Choices {
		p.add("%d. %s", i+1, strings.TrimSuffix(prices.Label(choice.Label, choice.Value)+": "+choice.Help, ": "))
		if slices.Contains(strings.Split(q.Default, ","), choice.Value) {
			defaults = append(defaults, choice.Label)
		}
	}
	switch q.Kind {
	case design.AskMany:
		p.add(`Give any of the numbers, such as "1, 2", or "none".`)
		if defaults == nil {
			defaults = []string{"none"}
		}
	case design.AskNumber:
		p.add("%s", Range(q, prices))
	case design.AskLines:
		p.add("Give all the lines in one message.")
	default:
	}
	if defaults == nil && q.Default != "" {
		defaults = []string{q.Default}
	}
	if defaults != nil {
		p.add(`Say "ok" for %s.`, strings.Join(defaults, ", "))
	}
	return p.String()
}

// Variables lists a draft's variables, without any secret.
func Variables(fields []assistant.Field) string {
	var p page
	for _, f := range fields {
		if f.Value.Secret {
			p.add("%s is secret (%s)", f.Question.ID, origin(f.Value))
		} else {
			p.add("%s = %s (%s)", f.Question.ID, f.Value.Value, origin(f.Value))
		}
	}
	p.add(`To change one, say "set VARIABLE VALUE". For a secret, say only "set VARIABLE".`)
	return p.String()
}

func origin(v report.Value) string {
	switch v.Origin {
	case "generator":
		return "generated"
	case "answer", "design":
		return "given"
	}
	return v.Origin
}
