package design

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// These stand where a service's name would: in inputs.NAME, outputs.NAME and "lipari run".
const (
	InputsName    = "inputs"
	OutputsName   = "outputs"
	WorkflowsName = "workflows"
)

// An Output is a value that is shown once the design is deployed.
type Output struct {
	Name, Template string
}

// A Workflow runs operations of several services, one after another.
type Workflow struct {
	Name  string
	Steps []WorkflowStep
}

// A WorkflowStep is one operation, on every instance of a service.
type WorkflowStep struct {
	Service, Operation string
	At                 diag.Position
}

var outputPattern = lazy.Regexp(`^[a-z][a-z0-9_-]*$`)

// readInterface reads what the design takes, gives and can be asked to do. The services are read by then.
func readInterface(top yamlfile.Fields, d *Design, problems *diag.List) {
	d.Inputs = knowledgebase.ReadVariables(top.Get(InputsName))
	for _, entry := range top.Get(OutputsName).Entries() {
		if text, ok := entry.Value.Verbatim(); ok && isOutputName(entry) {
			d.checkTemplate(text, entry.Value.At, problems, "Use")
			d.Outputs = append(d.Outputs, Output{entry.Name, text})
		}
	}
	for _, entry := range top.Get(WorkflowsName).Entries() {
		if isOutputName(entry) && entry.Value.Require("list its steps, each as SERVICE.OPERATION") {
			d.Workflows = append(d.Workflows, Workflow{entry.Name, readWorkflowSteps(entry.Value)})
		}
	}
	for _, s := range d.Services {
		if slices.Contains([]string{InputsName, OutputsName, WorkflowsName}, s.Name) && top.Get(s.Name).Given() {
			problems.Add(s.At, fmt.Sprintf("a design that has %s cannot have a service of that name", s.Name), "choose another")
		}
		for _, setting := range s.Settings() {
			d.checkTemplate(setting.Template, setting.ValueAt, problems)
		}
	}
}

func isOutputName(entry yamlfile.Entry) bool {
	ok := outputPattern().MatchString(entry.Name)
	if !ok {
		entry.Key.Fail("cannot use "+diag.Quote(entry.Name)+" as a name here", `use letters, digits, "-" and "_", starting with a letter`)
	}
	return ok
}

func readWorkflowSteps(n yamlfile.Node) []WorkflowStep {
	var steps []WorkflowStep
	for _, item := range n.Items() {
		if service, operation, _ := strings.Cut(item.Name(), "."); service != "" && operation != "" {
			steps = append(steps, WorkflowStep{service, operation, item.At})
		} else {
			item.Fail("this is not a step", "write SERVICE.OPERATION")
		}
	}
	return steps
}

// checkTemplate lets a template see the inputs, the deployment's name, and any further roots.
func (d *Design) checkTemplate(text string, at diag.Position, problems *diag.List, further ...string) {
	parsed, err := template.Parse(d.File, text, template.Data)
	if err != nil {
		problems.Add(at, "cannot use the template: "+err.Error(), "")
		return
	}
	roots := append([]string{"Var", "Deployment"}, further...)
	for _, field := range parsed.Fields() {
		switch {
		case !slices.Contains(roots, field[0]):
			problems.Add(at, "there is no ."+field[0]+" here", "use only ."+strings.Join(roots, ", ."))
		case field[0] == "Var" && len(field) > 1 && d.Input(field[1]) == nil:
			problems.Add(at, "this design has no input "+diag.Quote(field[1]), `define it under "inputs"`)
		}
	}
}

// Input returns the input of that name, or nil.
func (d *Design) Input(name string) *knowledgebase.Variable {
	if i := slices.IndexFunc(d.Inputs, func(v knowledgebase.Variable) bool { return v.Name == name }); i >= 0 {
		return &d.Inputs[i]
	}
	return nil
}

func writeInputs(out *bytes.Buffer, inputs []knowledgebase.Variable) {
	if len(inputs) > 0 {
		out.WriteString(InputsName + ":\n")
	}
	for _, v := range inputs {
		fmt.Fprintf(out, "  %s:\n", yamlfile.Quote(v.Name))
		field := func(key, value string, given bool) {
			if given {
				fmt.Fprintf(out, "    %s: %s\n", key, value)
			}
		}
		field("type", string(v.Type), true)
		field("ask", yamlfile.Quote(v.Ask), v.Ask != "")
		field("help", yamlfile.Quote(v.Help), v.Help != "")
		if v.Default != nil {
			field("default", yamlfile.Quote(*v.Default), true)
		}
		field("generate", "true", v.Generate)
		field("fixed", "true", v.Fixed)
		field("login", "true", v.Login)
		field("choices", "["+join(v.Choices, yamlfile.Quote)+"]", len(v.Choices) > 0)
		field("pattern", yamlfile.Quote(v.Pattern), v.Pattern != "")
		if v.Min != nil {
			field("min", strconv.FormatFloat(*v.Min, 'f', -1, 64), true)
		}
		if v.Max != nil {
			field("max", strconv.FormatFloat(*v.Max, 'f', -1, 64), true)
		}
	}
}

func writeOutputsAndWorkflows(out *bytes.Buffer, d *Design) {
	if len(d.Outputs) > 0 {
		out.WriteString(OutputsName + ":\n")
	}
	for _, o := range d.Outputs {
		fmt.Fprintf(out, "  %s: %s\n", yamlfile.Quote(o.Name), yamlfile.Quote(o.Template))
	}
	if len(d.Workflows) > 0 {
		out.WriteString(WorkflowsName + ":\n")
	}
	for _, w := range d.Workflows {
		fmt.Fprintf(out, "  %s: [%s]\n", yamlfile.Quote(w.Name), join(w.Steps, func(s WorkflowStep) string {
			return yamlfile.Quote(s.Service + "." + s.Operation)
		}))
	}
}
