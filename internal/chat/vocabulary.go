package chat

import (
	"slices"
	"strings"
)

// The fields of forms and results that scripts rely on.
const (
	nameField      = "name"
	designField    = "design"
	componentField = "component"
	targetField    = "target"
	confirmField   = "confirm"
	dataLossField  = "destroy_data"
	runField       = "run"
	stateField     = "state"
	urlField       = "url"
	namesField     = "names"
)

// The answers of plain chat, as wordsOf reads them.
const (
	consentToLoss = "yes destroy data"
	// entered says that a secret was given at its link.
	entered = "done"
)

var (
	consents   = []string{"yes", "y", "yes please", consentToLoss}
	refusals   = []string{"no", "n"}
	forDefault = []string{"ok", "okay", "default"}
)

// Vocabulary lists all that people and scripts can say, a line for each, so that it can be kept on record.
// To add an optional argument, or to let viewers use a command, only adds lines.
func Vocabulary() []string {
	var lines []string
	add := func(prefix string, words ...string) {
		for _, word := range words {
			lines = append(lines, prefix+" "+word)
		}
	}
	for _, v := range verbs() {
		form := ""
		for part := range strings.SplitSeq(strings.ReplaceAll(v.usage, "]", ""), "[") {
			form += part
			add("command", strings.TrimSpace(form))
		}
		if v.role == viewer {
			add("viewer command", v.name())
		}
	}
	for word, name := range synonyms {
		add("synonym", word+" "+name)
	}
	for _, n := range nodes {
		add("node", strings.TrimSpace(n.name+" "+n.needs))
		if n.role == viewer {
			add("viewer node", n.name)
		}
	}
	add("answer", slices.Concat(consents, refusals, forDefault, []string{entered})...)
	add("field", nameField, designField, componentField, targetField, confirmField, dataLossField, runField, stateField, urlField, namesField)
	return lines
}
