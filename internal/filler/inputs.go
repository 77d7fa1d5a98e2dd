package filler

import (
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// inputs fills the design's own variables, as if they were those of a service.
func (f *filling) inputs() {
	holder := &knowledgebase.Component{Name: design.InputsName, Title: f.design.Name, Variables: f.design.Inputs}
	f.service(&topology.Service{Name: design.InputsName, Component: holder})
}

// fromInputs renders a setting's template. The value is missing while an input that it uses is.
func (f *filling) fromInputs(sl slot, setting *design.Setting) Value {
	parsed, err := template.Parse(f.design.File, setting.Template, template.Data)
	if err != nil {
		return Value{Origin: Missing} // reading the design has said why
	}
	value := Value{Origin: FromDesign}
	scope := &template.Scope{Deployment: f.design.Name, Var: template.Values{}}
	var sources []string
	for _, input := range f.design.Inputs {
		if !parsed.Mentions("Var", input.Name) {
			continue
		}
		source, known := f.values.Get(design.InputsName + "." + input.Name)
		if !known {
			return Value{Origin: Missing, From: source.Name, Secret: source.Secret}
		}
		scope.Var[input.Name], value.Secret = input.Typed(source.Text.Reveal()), value.Secret || source.Secret
		sources = append(sources, source.Name)
	}
	text, err := parsed.Render(scope)
	if err != nil {
		f.problems.Add(setting.ValueAt, fmt.Sprintf("cannot work out %s: %v", sl.name(), err), "")
		return Value{Origin: Missing}
	}
	value.From = strings.Join(sources, ", ")
	return f.parse(sl, text, value, setting.ValueAt)
}
