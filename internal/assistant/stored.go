package assistant

import (
	"context"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// Design returns the design that a deployment was last given, without any secret that it spelt out.
// Planning it with Answers repeats the last "up", which is how a failed run is retried.
func (a *Assistant) Design(ctx context.Context, name string) (Request, error) {
	d, _, err := a.find(ctx, name)
	if err != nil {
		return Request{}, err
	}
	last := d.design()
	if last == nil {
		return Request{}, refuse("", "%s has no stored design", name)
	}
	if last.Bundle, err = a.storedBundle(ctx, d); err != nil {
		return Request{}, err
	}
	r := Request{Design: last, Answers: map[string]string{}}
	for _, v := range d.revision.Values.All() {
		service, key, _ := strings.Cut(v.Name, ".")
		if !v.Secret || v.Origin != filler.FromDesign || v.From != "" {
			continue
		}
		named := func(s design.Setting) bool { return s.Name == key }
		if entry := last.Service(service); entry != nil {
			entry.Set = slices.DeleteFunc(entry.Set, named)
		} else if at := slices.IndexFunc(last.Alerts, named); service == design.AlertsName && at >= 0 {
			last.Alerts[at] = design.Setting{Name: key, Asked: true}
		} else {
			continue
		}
		last.Source, r.Answers[v.Name] = nil, v.Text.Reveal()
	}
	return r, nil
}

// Change begins a dialogue about a deployment, with what it has now as the defaults.
func (a *Assistant) Change(ctx context.Context, name string) (*Draft, error) {
	r, err := a.Design(ctx, name)
	if err != nil {
		return nil, err
	}
	return a.NewDraft(ctx, DraftOptions{From: r.Design, Revisit: true, Values: r.Answers})
}

// Scale returns a deployment's design with another number of replicas for one service.
func (a *Assistant) Scale(ctx context.Context, name, service string, replicas int) (Request, error) {
	r, err := a.Design(ctx, name)
	if err != nil {
		return Request{}, err
	}
	t, _ := topology.Resolve(a.catalogOf(r.Design), r.Design) // planning reports any fault
	s := t.Service(normal(service))
	switch {
	case s == nil:
		return Request{}, refuse(diag.Suggest(service, t.Names()), "%s has no service %q", name, service)
	case replicas < 1 || replicas > design.MaxReplicas:
		return Request{}, refuse("", "a service has from 1 to %d replicas", design.MaxReplicas)
	}
	r.Design.Entry(s.Name, s.Component.Name).Replicas, r.Design.Source = replicas, nil
	return r, nil
}
