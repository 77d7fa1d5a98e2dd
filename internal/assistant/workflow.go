package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// checkWorkflows reports the steps that no service can take. Its error is a diag.List.
func checkWorkflows(t *topology.Topology) error {
	var problems diag.List
	for _, w := range t.Design.Workflows {
		for _, step := range w.Steps {
			if s := t.Service(step.Service); s == nil {
				problems.Add(step.At, fmt.Sprintf("this design has no service %q", step.Service), diag.Suggest(step.Service, t.Names()))
			} else if _, err := operationOf(s, step.Operation); err != nil && t.Design.Bundle == nil {
				problems.Add(step.At, fmt.Sprintf("%s has no operation %q", s.Name, step.Operation), `"lipari catalog show" lists them`)
			}
		}
	}
	return problems.Err()
}

// meansWorkflows tells whether a word stands for the design's workflows, and not for a service.
func (p *Plan) meansWorkflows(service string) bool {
	t := p.layout.Topology
	return len(t.Design.Workflows) > 0 && t.Service(normal(service)) == nil && strings.TrimSuffix(normal(service), "s")+"s" == design.WorkflowsName
}

func (p *Plan) workflows() []report.Operation {
	var operations []report.Operation
	for _, w := range p.layout.Topology.Design.Workflows {
		o := report.Operation{Service: design.WorkflowsName, Name: w.Name, Instances: []string{}}
		var steps []string
		for _, step := range w.Steps {
			steps = append(steps, step.Service+"."+step.Operation)
			o.Instances = append(o.Instances, instanceNames(p.layout.Replicas(step.Service))...)
		}
		slices.Sort(o.Instances)
		o.Summary, o.Instances = strings.Join(steps, ", then "), slices.Compact(o.Instances)
		operations = append(operations, o)
	}
	return operations
}

// workflow returns the one that a request means, or nil. A service that takes part in a workflow may
// stand for it, unless it has an operation of that name.
func (p *Plan) workflow(r OperationRequest) (*design.Workflow, error) {
	t := p.layout.Topology
	var names []string
	for i, w := range t.Design.Workflows {
		if names = append(names, w.Name); strings.ReplaceAll(w.Name, "_", "-") != strings.ReplaceAll(normal(r.Operation), "_", "-") {
			continue
		}
		if p.meansWorkflows(r.Service) {
			return &t.Design.Workflows[i], nil
		}
		if slices.ContainsFunc(w.Steps, func(step design.WorkflowStep) bool { return step.Service == normal(r.Service) }) {
			if _, err := operationOf(t.Service(normal(r.Service)), r.Operation); err != nil {
				return &t.Design.Workflows[i], nil //nolint:nilerr // the service lacks it, which is the condition
			}
		}
	}
	if p.meansWorkflows(r.Service) {
		return nil, refuse(diag.Suggest(r.Operation, names), "%s has no workflow %q", p.before.stored.Name, r.Operation)
	}
	return nil, nil
}

func (p *Plan) planWorkflow(ctx context.Context, w *design.Workflow, r OperationRequest) error {
	if r.Instance != "" {
		return refuse("", "a workflow runs on every instance of its services")
	}
	if err := p.lookAround(ctx); err != nil {
		return err
	}
	for _, step := range w.Steps {
		s, err := p.service(step.Service)
		if err != nil {
			return err
		}
		operation, err := operationOf(s, step.Operation)
		if err == nil {
			err = p.thenOperate(operation, p.layout.Replicas(s.Name))
		}
		if err != nil {
			return err
		}
	}
	p.describeErrand(report.Operating, fmt.Sprintf("Running the workflow %s of %s", w.Name, p.before.stored.Name), func(*report.Plan) {})
	return nil
}
