package render

import (
	"errors"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/policy"
	"github.com/lipari-deploy/lipari/internal/policygate"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// addPolicy shows the design's policy to a service that asks for it.
func (j *job) addPolicy(s *topology.Service) error {
	p := j.Layout.Topology.Design.Policy
	if p == nil || !filesMention(s, ".Policy") {
		return nil
	}
	script, unread := policygate.Script(p)
	scenario, unknown := policygate.Scenario(j.Layout)
	if err := errors.Join(unread, unknown); err != nil {
		return err
	}
	tenants := map[string]*inventory.Instance{}
	for _, instance := range j.Layout.Instances {
		tenants[instance.Machine] = instance
	}
	j.scope.Policy = template.Policy{Script: p.Script, Explicit: script.Explicit(policy.Semantics(p.Semantics))}
	for _, w := range scenario.Workers {
		worker := template.Worker{Name: w.Name, Capacity: w.Capacity, Labels: w.Labels}
		if tenant := tenants[w.Name]; tenant != nil {
			worker.Address = j.address(tenant)
		}
		j.scope.Policy.Workers = append(j.scope.Policy.Workers, worker)
	}
	return nil
}
