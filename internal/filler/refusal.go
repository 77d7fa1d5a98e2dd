package filler

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// checkRefusals reports the combinations of settings that the service's component refuses, as far
// as their values are known.
func (f *filling) checkRefusals(s *topology.Service) {
	for _, refusal := range s.Component.Refusals {
		scope := &template.Scope{
			Deployment: f.design.Name, Var: f.variables(s),
			Self: template.Self{Service: s.Name, Replicas: s.Replicas}, Site: template.Site{Domains: s.Domains()},
		}
		unknown := func(field []string) bool { return len(field) > 1 && field[0] == "Var" && scope.Var[field[1]] == nil }
		if slices.ContainsFunc(refusal.If.Fields(), unknown) {
			continue
		}
		if holds, err := refusal.If.Render(scope); err != nil {
			f.problems.Add(s.Component.At, fmt.Sprintf("cannot check the settings of %s: %v", s.Name, err), "")
		} else if holds != "" {
			f.problems.Add(f.position(s), s.Name+" "+refusal.Because, refusal.Remedy)
		}
	}
}

func (f *filling) position(s *topology.Service) diag.Position {
	if s.Listed != nil {
		return s.Listed.At
	}
	return diag.Position{File: f.design.File}
}
