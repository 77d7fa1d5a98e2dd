package knowledgebase

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// A linker checks what one component says of the others.
type linker struct {
	*reader
	catalog *Catalog
	// whole is false if there may be components beyond those of the catalog.
	whole bool
}

func (r *reader) link(catalog *Catalog, whole bool) {
	l := linker{r, catalog, whole}
	for _, port := range r.component.Provides {
		l.checkVia(port)
	}
	for i := range r.component.Requires {
		l.checkRequirement(&r.component.Requires[i])
	}
	for _, t := range r.templates {
		l.checkMentions(t)
	}
}

// unread is true of a component whose own problems are all that there is to say about it.
func unread(c *Component) bool { return c != nil && c.Files == nil }

func (l linker) checkVia(port Port) {
	// A deployment stores only the components that it uses.
	if port.Via == "" || !l.whole && l.catalog.Component(port.Via) == nil {
		return
	}
	via := l.ports[port.Name].Get("via")
	adapter := l.catalog.Component(readReference(via, "component", names(l.catalog.components)))
	if adapter == nil || unread(adapter) {
		return
	}
	if adapted := adapter.Port(port.Name); adapted == nil || adapted.Adapts == "" {
		via.Fail(fmt.Sprintf("%q is not an adapter for the port %q", port.Via, port.Name), `it must provide a port of that name, with "adapts"`)
	}
}

func (l linker) checkRequirement(q *Requirement) {
	fields := l.requirements[q.Name]
	providers := l.catalog.providers[q.Port]
	if l.whole && len(providers) == 0 && !l.adapts(q) && len(q.Outside) == 0 {
		at := q.At
		if port := fields.Get("port"); port.Given() {
			at = port.At
		}
		l.file.Problems.Add(at, "no component provides the port "+diag.Quote(q.Port),
			diag.Suggest(q.Port, slices.Collect(maps.Keys(l.catalog.providers))))
		return
	}
	switch preferred := l.catalog.Component(q.Default); {
	case q.Default == "" || unread(preferred) || slices.Contains(providers, preferred):
	case preferred == nil && !l.whole:
		q.Default = ""
	default:
		fields.Get("default").Fail(fmt.Sprintf("there is no provider %s of the port %q", diag.Quote(q.Default), q.Port),
			suggest(q.Default, names(providers), "remove the default"))
	}
	l.checkSends(q)
}

func (l linker) adapts(q *Requirement) bool {
	port := l.component.Port(q.Port)
	return port != nil && port.Adapts == q.Name
}

func (l linker) checkSends(q *Requirement) {
	var accepted []string
	for _, provider := range l.catalog.providers[q.Port] {
		accepted = append(accepted, names(provider.Port(q.Port).Accepts)...)
	}
	for _, entry := range l.sends[q.Name] {
		switch {
		case l.adapts(q):
			entry.Key.Fail("an adapter sends nothing to the far end", "remove this; the requirer's values are passed on")
		case l.whole && !slices.Contains(accepted, entry.Name):
			entry.Key.Fail(fmt.Sprintf("the port %q does not accept %s", q.Port, diag.Quote(entry.Name)), suggest(entry.Name, accepted, "it accepts nothing"))
		default:
			l.checkSentValue(q, entry.Name, entry.Value.At)
		}
	}
}

// checkSentValue checks a value that is the same in every deployment against each provider's rules.
func (l linker) checkSentValue(q *Requirement, name string, at diag.Position) {
	sent := find(q.Send, name)
	if sent == nil || sent.Value == nil {
		return
	}
	text, constant := sent.Value.Constant()
	for _, provider := range l.catalog.providers[q.Port] {
		if variable := find(provider.Port(q.Port).Accepts, name); constant && variable != nil {
			if _, err := variable.Parse(text); err != nil {
				l.file.Problems.Add(at, fmt.Sprintf("for %s, %q %v", provider.Name, name, err), "")
			}
		}
	}
}

// portValues lists what any provider or adapter of a port accepts or returns.
func (l linker) portValues(name string) []string {
	var values []string
	for _, provider := range l.catalog.providers[name] {
		for _, c := range []*Component{provider, l.catalog.Component(provider.Port(name).Via)} {
			if c != nil && c.Port(name) != nil {
				values = slices.Concat(values, names(c.Port(name).Accepts), names(c.Port(name).Returns))
			}
		}
	}
	return values
}
