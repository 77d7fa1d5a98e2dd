// Package toscaimport words a TOSCA service template as a design, with a component of its own for
// each node that brings scripts or playbooks. Nothing after it knows of TOSCA.
package toscaimport

import (
	"errors"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
)

// Translate returns the template's design, whose Bundle names all that the design leaves out. Given
// holds the inputs that are known, by their names in the design. The template's open requirements
// are completed in place. The error is a diag.List.
func Translate(t *toscamodel.Template, catalog *knowledgebase.Catalog, given map[string]string) (*design.Design, error) {
	bundle := &design.Bundle{Components: map[string][]byte{}, Archives: map[string][]byte{}}
	tr := &translation{
		template: t, catalog: catalog, bundle: bundle, design: &design.Design{File: t.At.File, Bundle: bundle},
		byNode: make(map[*toscamodel.Node]*unit, len(t.Nodes)), writers: map[attribute][]writer{},
		services:  newNames('-', design.MaxNameLength, design.InputsName, design.OutputsName, design.WorkflowsName),
		archives:  map[string]string{},
		usedGroup: map[*toscamodel.Group]bool{},
	}
	for _, stage := range []func(){
		tr.nameDeployment, func() { tr.readInputs(given) }, tr.classify, tr.completeRequirements, tr.link, tr.readTargets,
		tr.scheduleOperations, tr.readWorkflows, tr.evaluateOperations, tr.readOutputs, tr.addServices, tr.readPolicies,
		tr.declareInputs, tr.nameTheRest, tr.checkDesign,
	} {
		if stage(); len(tr.problems) > 0 {
			return nil, tr.problems.Err()
		}
	}
	bundle.Notes, bundle.Obstacles = tidied(bundle.Notes), tidied(bundle.Obstacles)
	return tr.design, nil
}

type translation struct {
	template *toscamodel.Template
	catalog  *knowledgebase.Catalog
	design   *design.Design
	bundle   *design.Bundle
	problems diag.List

	inputs   map[*toscamodel.Property]*input
	units    []*unit
	byNode   map[*toscamodel.Node]*unit
	services *names
	calls    []*call
	// writers holds, in the order of their states, the operations whose outputs set an attribute.
	writers map[attribute][]writer
	// archives holds the artifacts that were packed, by path.
	archives  map[string]string
	usedGroup map[*toscamodel.Group]bool
}

// note names something that is deployed otherwise than written, or that has no effect.
func (tr *translation) note(at diag.Position, format string, args ...any) {
	tr.bundle.Notes.Add(at, fmt.Sprintf(format, args...), "")
}

// obstacle names something without which the deployment would not be the template's.
func (tr *translation) obstacle(at diag.Position, suggestion, format string, args ...any) {
	tr.bundle.Obstacles.Add(at, fmt.Sprintf(format, args...), suggestion)
}

// record adds an error's problems to a list.
func record(list *diag.List, at diag.Position, err error) {
	if problems, ok := errors.AsType[diag.List](err); ok {
		*list = append(*list, problems...)
	} else if err != nil {
		list.Add(at, err.Error(), "")
	}
}

// tidied puts problems in order, each once.
func tidied(list diag.List) diag.List {
	ordered, _ := errors.AsType[diag.List](list.Err())
	return ordered
}

func (tr *translation) nameDeployment() {
	t := tr.template
	if len(t.Nodes) == 0 {
		tr.problems.Add(t.At, "the file has no node templates, so there is nothing to deploy", "name the service template that uses its types")
	} else if t.Name == "" {
		tr.problems.Add(t.At, "the template has no name", `give it "template_name" under "metadata"`)
	}
	tr.design.Name = newNames('-', design.MaxNameLength).take(t.Name)
}

func (tr *translation) nameTheRest() {
	for _, feature := range tr.template.Unmodelled {
		tr.note(feature.At, "Lipari does not act on %s", feature.What)
	}
	for _, g := range tr.template.Groups {
		if !tr.usedGroup[g] {
			tr.note(g.At, "the group %s has no effect", diag.Quote(g.Name))
		}
		for _, i := range g.Interfaces {
			for _, op := range i.Operations {
				if op.Implementation != nil {
					tr.obstacle(op.At, "move it to the members", "Lipari cannot run the operation %s of the group %s", op.Name, diag.Quote(g.Name))
				}
			}
		}
	}
}

// checkDesign makes sure that the design reads back, since it is stored as text.
func (tr *translation) checkDesign() {
	d := tr.design
	if len(d.Services) == 0 {
		tr.problems = append(tr.problems, tr.bundle.Obstacles...)
		tr.problems.Add(tr.template.At, "no node of the template needs a machine or runs anything, so there is nothing to deploy", "")
		return
	}
	_, err := design.Parse(d.File, d.Marshal())
	faults, _ := errors.AsType[diag.List](err)
	for _, fault := range faults {
		tr.problems.Add(tr.template.At, "as a design, "+fault.Message, fault.Suggestion)
	}
}
