package filler

import (
	"fmt"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// checkRefusals reports the combinations of settings that the service's component refuses, as far
// as their values are known.
func (f *filling) checkRefusals(s *topology.Service) {
	for _, refusal := range s.Component.Refusals {
		scope := &template.Scope{
			Deployment: f.design.Name, Var: template.Values{},
			Self: template.Self{Service: s.Name, Replicas: s.Replicas}, Site: template.Site{Domains: s.Domains()},
		}
		if !f.addMentioned(scope, s, refusal.If) {
			continue
		}
		if holds, err := refusal.If.Render(scope); err != nil {
			f.problems.Add(s.Component.At, fmt.Sprintf("cannot check the settings of %s: %v", s.Name, err), "")
		} else if holds != "" {
			f.problems.Add(f.position(s), s.Name+" "+refusal.Because, refusal.Remedy)
		}
	}
}

// addMentioned puts the service's variables in the scope, and reports whether the template needs no other.
func (f *filling) addMentioned(scope *template.Scope, s *topology.Service, t *template.Template) bool {
	for i := range s.Component.Variables {
		v := &s.Component.Variables[i]
		if value, known := f.values.Get(s.Name + "." + v.Name); known {
			scope.Var[v.Name] = v.Typed(value.Text.Reveal())
		}
	}
	for _, field := range t.Fields() {
		if len(field) > 1 && field[0] == "Var" && scope.Var[field[1]] == nil {
			return false
		}
	}
	return true
}

func (f *filling) position(s *topology.Service) diag.Position {
	if s.Listed != nil {
		return s.Listed.At
	}
	return diag.Position{File: f.design.File}
}
