package knowledgebase

import (
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A Refusal is a combination of settings that a component cannot work with. Its condition sees
// Var, Deployment, Self.Service, Self.Replicas and Site.Domains only.
type Refusal struct {
	If *template.Template
	// Because follows the service's name, and Remedy says what to do.
	Because, Remedy string
}

func (r *reader) readRefusals(n yamlfile.Node) []Refusal {
	var refusals []Refusal
	for _, item := range n.Items() {
		fields := item.Fields("if", "because", "remedy")
		fields.Get("if").Require("say when the design is refused")
		fields.Get("because").Require("say what is wrong, in words that follow the service's name")
		refusals = append(refusals, Refusal{
			If: r.condition(fields.Get("if"), place{refusal: true}), Because: prose(fields.Get("because")), Remedy: prose(fields.Get("remedy")),
		})
	}
	return refusals
}

// knownBeforePlacement reports whether a refusal can use a field.
func knownBeforePlacement(chain []string) bool {
	return chain[0] == "Var" || chain[0] == "Deployment" ||
		startsWith(chain, "Self", "Service") || startsWith(chain, "Self", "Replicas") || startsWith(chain, "Site", "Domains")
}
