package render

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/template"
)

// addSnippets has a state's work place the design's snippets, and take away those that it had.
// The taking away is not in the digest, since it is due only once.
func (j *job) addSnippets(instance *inventory.Instance, state string) {
	for _, snippet := range j.Layout.Service(instance).Component.Snippets {
		if snippet.State != state {
			continue
		}
		value, _ := j.Values.Get(instance.Service + "." + knowledgebase.SnippetPrefix + snippet.Name)
		path, text := j.text(snippet.File), value.Text.Reveal()
		do := func(what, text string) []agent.Action {
			script := j.script(&snippet.Script)
			script.Env["DO"], script.Stdin = what, text
			return []agent.Action{{Run: script}}
		}
		var place []agent.Action
		switch stage := j.stage(instance.Name, state); {
		case strings.TrimSpace(text) != "":
			if value.Secret {
				j.secrets = append(j.secrets, template.Spellings(text)...)
			}
			text = strings.TrimRight(text, "\n") + "\n"
			place, j.Files[path] = do("place", text), hash([]byte(text))
			j.Task.Actions = slices.Concat(do("mend", ""), j.Task.Actions)
			j.Undo.Actions = slices.Concat(j.Undo.Actions, do("clear", ""))
			encoded, err := json.Marshal(place)
			j.fail(err)
			j.Digest = hash(append(encoded, j.Digest...))
		case stage != nil && (stage.Files[path] != "" || slices.Contains(stage.Strays, path)):
			place = do("place", "")
		}
		if snippet.Early {
			j.Task.Actions = slices.Concat(place, j.Task.Actions)
		} else {
			j.Task.Actions = slices.Concat(j.Task.Actions, place)
		}
	}
}
