package toscaimport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

func (tr *translation) readOutputs() {
	taken := newNames('_', longName)
	for _, p := range tr.template.Outputs {
		o := design.Output{Name: p.Name, Template: p.Value.Text}
		if p.Metadata[toscaprofile.TemplateKey] != "true" {
			// An output that cannot be worked out is no reason not to deploy.
			before := len(tr.bundle.Obstacles)
			o = design.Output{Name: taken.take(p.Name), Template: tr.templateOf((&view{translation: tr, inClear: true}).evaluate(p, toscamodel.Scope{}))}
			if faults := tr.bundle.Obstacles[before:]; len(faults) > 0 {
				tr.note(p.At, "the output %s is left out: %s", diag.Quote(p.Name), causes(faults))
				tr.bundle.Obstacles = tr.bundle.Obstacles[:before]
				continue
			}
		}
		tr.design.Outputs = append(tr.design.Outputs, o)
	}
}

// shown is a value of a service as the design's outputs see it.
func shown(u *unit, name string) string { return fmt.Sprintf("(index .Use %q %q)", u.service, name) }

// shownOfListed is an attribute of a listed unit, as far as it is the same for every requirer.
func shownOfListed(u *unit, name string) (toscamodel.Value, bool) {
	c := u.component
	if slices.Contains(toscaprofile.Outputs(c), name) {
		return later(shown(u, name), nil), true
	}
	// Rendering a port's value with marks shows what it is made of.
	const mark = "\x00"
	scope := &template.Scope{Self: template.Self{Address: mark + "address" + mark}, Var: template.Values{}, Out: template.Values{}}
	for _, v := range c.Variables {
		scope.Var[v.Name] = mark + v.Name + mark
	}
	for _, output := range toscaprofile.Outputs(c) {
		scope.Out[output] = mark + output + mark
	}
	for _, port := range toscaprofile.Ports(c) {
		for _, returned := range port.Returns {
			text, err := returned.Value.Render(scope)
			if returned.Name != name || err != nil || returned.Value.Mentions("Client") {
				continue
			}
			parts := toscamodel.Value{Kind: toscamodel.Call, Text: "concat"}
			for i, part := range strings.Split(text, mark) {
				if parts.Items = append(parts.Items, toscamodel.Text(part)); i%2 == 1 {
					parts.Items[i] = later(shown(u, part), nil)
				}
			}
			return parts, true
		}
	}
	return later(shown(u, name), nil), name == "url" || c.Variable(name) != nil
}
