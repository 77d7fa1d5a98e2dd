package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// An OperationRequest asks for one of a service's operations to be run.
type OperationRequest struct {
	Deployment, Service, Operation string
	// Instance, such as "shop-2", limits it to one replica.
	Instance string
}

// Operations lists what a deployment's services can be asked to do, or what one can if it is named.
// It asks no machine.
func (a *Assistant) Operations(ctx context.Context, name, service string) ([]report.Operation, error) {
	p, err := a.standing(ctx, name)
	if err != nil {
		return nil, err
	}
	services := p.layout.Topology.Services
	if p.meansWorkflows(service) {
		return p.workflows(), nil
	}
	if service != "" {
		s, err := p.service(service)
		if err != nil {
			return nil, err
		}
		services = []*topology.Service{s}
	}
	operations := []report.Operation{}
	for _, s := range services {
		for _, o := range s.Component.Operations {
			operations = append(operations, report.Operation{Service: s.Name, Name: o.Name, Summary: o.Summary, Instances: instanceNames(p.layout.Replicas(s.Name))})
		}
	}
	if service == "" {
		operations = append(operations, p.workflows()...)
	}
	return operations, nil
}

func instanceNames(instances []*inventory.Instance) []string {
	names := make([]string, len(instances))
	for at, i := range instances {
		names[at] = i.Name
	}
	return names
}

// PlanOperation plans an operation, for Start: one step for each replica, oldest first, each only
// after the one before has succeeded. What its scripts print and output are StepOutput events.
func (a *Assistant) PlanOperation(ctx context.Context, r OperationRequest) (*Plan, error) {
	p, err := a.standing(ctx, r.Deployment)
	if err != nil {
		return nil, err
	}
	if w, err := p.workflow(r); err != nil {
		return nil, err
	} else if w != nil {
		return p, p.planWorkflow(ctx, w, r)
	}
	s, err := p.service(r.Service)
	if err != nil {
		return nil, err
	}
	operation, err := operationOf(s, r.Operation)
	if err != nil {
		return nil, err
	}
	instances := p.layout.Replicas(s.Name)
	if r.Instance != "" {
		at := slices.Index(instanceNames(instances), normal(r.Instance))
		if at < 0 {
			return nil, refuse(diag.Suggest(r.Instance, instanceNames(instances)), "%s has no instance %q", s.Name, r.Instance)
		}
		instances = instances[at : at+1]
	}
	if len(instances) == 0 {
		return nil, refuse(`run "lipari up" first`, "%s has no instance", s.Name)
	}
	if err := p.lookAround(ctx); err != nil {
		return nil, err
	}
	if err := p.thenOperate(operation, instances); err != nil {
		return nil, err
	}
	p.describeErrand(report.Operating, fmt.Sprintf("Running %s on %s of %s", operation.Name, s.Name, p.before.stored.Name), func(*report.Plan) {})
	return p, nil
}

func (p *Plan) thenOperate(operation *knowledgebase.Operation, instances []*inventory.Instance) error {
	renderer := p.renderer()
	for _, i := range instances {
		if err := p.unavailable(i); err != nil {
			return fmt.Errorf("cannot run %s: %w", operation.Name, err)
		}
		work, err := renderer.Actions(i, "the operation "+operation.Name+" of "+i.Name, operation.Actions, nil, operation.Timeout)
		if err != nil {
			return err
		}
		p.then(schedule.Step{Step: stepOn(i, "run", "run "+operation.Name+" on "+i.Name), Work: work})
	}
	return nil
}

func operationOf(s *topology.Service, name string) (*knowledgebase.Operation, error) {
	var names []string
	for i, o := range s.Component.Operations {
		if strings.ReplaceAll(o.Name, "_", "-") == strings.ReplaceAll(normal(name), "_", "-") {
			return &s.Component.Operations[i], nil
		}
		names = append(names, o.Name)
	}
	if len(names) == 0 {
		return nil, refuse("it has none at all", "%s has no operation %q", s.Name, name)
	}
	return nil, refuse("it has "+strings.Join(names, ", "), "%s has no operation %q", s.Name, name)
}
