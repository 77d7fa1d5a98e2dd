package dialogue

import (
	"context"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// Component finds a component by its name, or suggests one.
func Component(catalog *knowledgebase.Catalog, name string) (*knowledgebase.Component, error) {
	if c := catalog.Component(name); c != nil {
		return c, nil
	}
	var names []string
	for _, c := range catalog.Components() {
		names = append(names, c.Name)
	}
	return nil, fmt.Errorf("the catalog has no %s; %s", diag.Quote(name), diag.Suggest(name, names))
}

// Deploy is about a new deployment. The component and the target are asked for if they are empty.
func (d *Dialogue) Deploy(ctx context.Context, component, target string) error {
	var from design.Design
	if component != "" {
		if _, err := Component(d.assistant.Catalog(), component); err != nil {
			return err
		}
		from.Services = []design.Service{{Name: component, Component: component}}
	}
	if err := design.CheckTargetKind(target); err != nil {
		return err
	}
	from.Target.Kind = target
	return d.about(d.assistant.NewDraft(ctx, assistant.DraftOptions{From: &from}))
}

// Design is about a whole design file.
func (d *Dialogue) Design(ctx context.Context, text string) error {
	parsed, err := d.assistant.ParseDesign("lipari.yaml", []byte(text))
	return d.finished(ctx, assistant.Request{Design: parsed}, err)
}

// Change asks a deployment's questions again.
func (d *Dialogue) Change(ctx context.Context, name string) error {
	return d.about(d.assistant.Change(ctx, name))
}

// Scale is about another number of replicas.
func (d *Dialogue) Scale(ctx context.Context, name, service string, replicas int) error {
	request, err := d.assistant.Scale(ctx, name, service, replicas)
	return d.finished(ctx, request, err)
}

// Revise is about a deployment's design as it stands, to carry on after a failure or to change values.
func (d *Dialogue) Revise(ctx context.Context, name string) error {
	return d.about(d.assistant.Revise(ctx, name))
}

// Tend is about a chore.
func (d *Dialogue) Tend(ctx context.Context, name string, chore assistant.Chore) error {
	status, err := d.assistant.Recorded(ctx, name)
	if err == nil {
		d.Tended, d.Chore = status.Name, chore
	}
	return err
}

// Remove is about removing a deployment.
func (d *Dialogue) Remove(ctx context.Context, name string) error {
	status, err := d.assistant.Recorded(ctx, name)
	if err == nil {
		d.Removal = status.Name
	}
	return err
}

func (d *Dialogue) finished(ctx context.Context, r assistant.Request, err error) error {
	if err != nil {
		return err
	}
	return d.about(d.assistant.NewDraft(ctx, assistant.DraftOptions{From: r.Design, Finished: true, Values: r.Answers}))
}

func (d *Dialogue) about(draft *assistant.Draft, err error) error {
	if err == nil {
		d.Draft = draft.ID
	}
	return err
}
