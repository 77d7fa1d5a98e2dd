package knowledgebase

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/template"
)

const uncache = `move this to a later state, or remove "cacheable"`

// checkMentions reports the fields of a template that will not be there when it is rendered.
func (l linker) checkMentions(t placedTemplate) {
	for _, chain := range t.Fields() {
		if message, suggestion := l.mentionProblem(t.place, chain); message != "" {
			l.file.Problems.Add(t.at(lineOf(t.text, chain)), message, suggestion)
		}
	}
}

// lineOf finds the first line that spells a chain, or else the longest end of it, as under "with".
func lineOf(text string, chain []string) int {
	for ; len(chain) > 0; chain = chain[1:] {
		spelt := regexp.MustCompile(`[."]` + regexp.QuoteMeta(strings.ToValidUTF8(strings.Join(chain, "."), "")) + `\b`)
		if found := spelt.FindStringIndex(text); found != nil {
			return 1 + strings.Count(text[:found[0]], "\n")
		}
	}
	return 1
}

func startsWith(chain []string, fields ...string) bool {
	return len(chain) >= len(fields) && slices.Equal(chain[:len(fields)], fields)
}

func (l linker) mentionProblem(where place, chain []string) (message, suggestion string) {
	if message, suggestion := scopeProblem(chain); message != "" {
		return message, suggestion
	}
	field := "." + strings.Join(chain, ".")
	switch root, bare := chain[0], len(chain) == 1; {
	case where.cached && !startsWith(chain, "Self", "System") && !startsWith(chain, "Self", "Architecture") && !startsWith(chain, "Self", "Container"):
		return "a cacheable state cannot use " + field, uncache
	case where.send && root != "Var" && root != "Deployment" && !startsWith(chain, "Self", "Service"):
		return "a value to send cannot use " + field, "use only .Var, .Deployment and .Self.Service"
	case where.refusal && !knownBeforePlacement(chain):
		return "a refusal cannot use " + field, "use only .Var, .Deployment, .Self.Service, .Self.Replicas and .Site.Domains"
	case root == "Client" && where.port == "":
		return "there is no .Client here", "use it only in the actions, checks and returns of a port"
	case root == "Provider" && !where.draining:
		return "there is no .Provider here", `use it only in the "drain" and "resume" of a requirement, or write .Providers.REQUIREMENT`
	case bare:
	case root == "Var":
		return undefined("variable", chain[1], names(l.component.Variables), `define it under "variables"`)
	case root == "Out":
		return undefined("output", chain[1], l.outputs, `list it in the "outputs" of a script`)
	case root == "Use" || root == "Providers":
		return l.requirementProblem(where, chain)
	case startsWith(chain, "Client", "Values") && len(chain) > 2:
		return l.clientProblem(l.component.Port(where.port), chain[2])
	}
	return "", ""
}

// scopeProblem follows a chain through the types of template.Scope, as far as they are fixed.
func scopeProblem(chain []string) (message, suggestion string) {
	holder := reflect.TypeFor[template.Scope]()
	for i, name := range chain {
		var known []string
		switch holder.Kind() {
		case reflect.Interface:
			return "", ""
		case reflect.Map:
			holder = holder.Elem()
			continue
		case reflect.Struct:
			if field, ok := holder.FieldByName(name); ok {
				holder = field.Type
				continue
			}
			for field := range holder.Fields() {
				known = append(known, field.Name)
			}
		}
		return "unknown field ." + strings.Join(chain[:i+1], "."), suggest(name, known, "what comes before it has no fields")
	}
	return "", ""
}

func undefined(kind, name string, known []string, otherwise string) (message, suggestion string) {
	if slices.Contains(known, name) {
		return "", ""
	}
	return fmt.Sprintf("unknown %s %s", kind, diag.Quote(name)), suggest(name, known, otherwise)
}

func (l linker) requirementProblem(where place, chain []string) (message, suggestion string) {
	c, q := l.component, l.component.Requirement(chain[1])
	if q == nil {
		return undefined("requirement", chain[1], names(c.Requires), `define it under "requires"`)
	}
	for _, state := range c.States {
		if (state.Name == where.state || slices.Contains(state.Serves, where.port)) && !slices.Contains(state.Needs, q.Name) {
			return fmt.Sprintf("the state %q does not need %q, so cannot use its values", state.Name, q.Name), `add it to the state's "needs"`
		}
	}
	if chain[0] == "Use" && len(chain) > 2 && len(q.Outside) > 0 {
		return undefined(q.Port+" value", chain[2], names(q.Outside), "")
	}
	if chain[0] == "Use" && len(chain) > 2 && l.whole && len(l.catalog.providers[q.Port]) > 0 {
		return undefined(q.Port+" value", chain[2], l.portValues(q.Port), "the port has no values")
	}
	return "", ""
}

func (l linker) clientProblem(port *Port, name string) (message, suggestion string) {
	switch {
	case port == nil:
	case port.Adapts == "":
		return undefined("accepted value", name, names(port.Accepts), `define it under "accepts"`)
	case l.whole && len(l.catalog.providers[port.Name]) > 0:
		return undefined(port.Name+" value", name, append(l.portValues(port.Name), names(port.Accepts)...), "the port has no values")
	}
	return "", ""
}
