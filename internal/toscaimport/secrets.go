package toscaimport

import (
	"strings"

	"github.com/lipari-deploy/lipari/internal/toscamodel"
)

// texts lists the values in the inputs of a component's calls.
func (g *generated) texts() []string {
	var texts []string
	var walk func(v toscamodel.Value)
	walk = func(v toscamodel.Value) {
		texts = append(texts, v.Text)
		for _, item := range v.Items {
			walk(item)
		}
	}
	for _, c := range g.calls {
		walk(c.arguments)
	}
	return texts
}

// spelledSecrets returns the passwords that are part of the translation, each under a name.
func (tr *translation) spelledSecrets() map[string]string {
	const shortest = 4 // hiding less would garble all output
	secrets, taken := map[string]string{}, newNames('_', longName)
	for _, in := range tr.inputs {
		taken.taken[in.Name] = true
	}
	var keep func(name string, v toscamodel.Value, secret bool)
	keep = func(name string, v toscamodel.Value, secret bool) {
		if secret && v.Kind == toscamodel.String && len(v.Text) >= shortest && !strings.ContainsAny(v.Text, "\r\n") {
			secrets[taken.take(name)] = v.Text
		}
		for i, key := range v.Keys {
			keep(name+"_"+key.Text, v.Items[i], secretName().MatchString(key.Text))
		}
	}
	for _, p := range tr.template.Inputs {
		if in := tr.inputs[p]; in.Fixed {
			keep(p.Name+"_value", in.value, isSecret(p))
		}
	}
	for _, u := range tr.units {
		for _, p := range u.Properties {
			if u.role != listed {
				keep(u.Name+"_"+p.Name, p.Value, isSecret(p))
			}
		}
	}
	for _, c := range tr.calls {
		for _, p := range c.Inputs {
			keep(p.Name, p.Value, isSecret(p))
		}
	}
	return secrets
}
