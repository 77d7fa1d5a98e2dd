package toscaimport

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

// addListed words a node whose type stands for a component.
func (tr *translation) addListed(u *unit) {
	s, c := u.entry, u.component
	s.Component, s.State, s.Replicas = c.Name, metadata(u.Metadata, u.Type, toscaprofile.StateKey), tr.count(u)
	tr.set(s, "", u.Properties, u.scope(), c.Variable)
	for _, a := range u.Artifacts {
		switch v := c.Variable(a.Name); {
		case a.Type.Is(toscaprofile.ComponentArtifact):
		case v != nil && v.Type == knowledgebase.Files && !u.Properties.Value(a.Name).Given():
			s.Set = append(s.Set, design.Setting{Name: v.Name, Value: tr.pack(a), At: a.At, ValueAt: a.At})
		case tr.archives[a.Path] == "":
			tr.note(a.At, "%s has no use for the artifact %s", u, diag.Quote(a.Name))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(u.Metadata)) {
		if name, found := strings.CutPrefix(key, toscaprofile.EnvKey+"."); found {
			s.Set = append(s.Set, design.Setting{Name: name, Env: u.Metadata[key], At: u.At, ValueAt: u.At})
		} else if name, found := strings.CutPrefix(key, toscaprofile.TemplateKey+"."); found {
			s.Set = append(s.Set, design.Setting{Name: name, Template: u.Metadata[key], At: u.At, ValueAt: u.At})
		}
	}
	for _, r := range u.Requirements {
		if to := tr.byNode[r.Target]; to != nil && to.role != cloud && to.role != passive {
			tr.use(u, to, r)
		}
	}
}

// use words a listed unit's requirement. An event is a requirement of what it calls, whichever way
// the template points.
func (tr *translation) use(u, to *unit, r *toscamodel.Requirement) {
	requirer, provider, name := u, to, r.Name
	if name == toscaprofile.Triggers && to.role == listed {
		requirer, provider, name = to, u, toscaprofile.RequirementName(&knowledgebase.Requirement{Event: true})
	}
	requires := requirer.component.Requires
	at := slices.IndexFunc(requires, func(q knowledgebase.Requirement) bool { return toscaprofile.RequirementName(&q) == name })
	switch {
	case at < 0:
		tr.note(r.At, "%s does not wait for %s: its component has no requirement %s", u, to, diag.Quote(r.Name))
		return
	case provider.role != listed || provider.component.Port(requires[at].Port) == nil:
		tr.obstacle(r.At, `use a type that "lipari tosca profile" lists`, "%s cannot be the %s of %s", to, r.Name, u)
		return
	}
	q := requires[at]
	if q.Many {
		alias := cmp.Or(tr.fixProperty(r.Relationship.Properties.Get(toscaprofile.Alias), toscamodel.Scope{Relationship: r.Relationship}).Text, provider.service)
		if q.Name = requirer.aliases(q.Event).take(alias); q.Event {
			q.Name = knowledgebase.EventPrefix + q.Name
		}
	}
	requirer.entry.Use = append(requirer.entry.Use, design.Use{Requirement: q.Name, Provider: provider.service, At: r.At, ProviderAt: r.At})
	tr.send(requirer.entry, q.Name, provider.component.Port(q.Port), r)
}

// aliases holds the names of a listed unit's events, or of its other bindings.
func (u *unit) aliases(events bool) *names {
	if u.named == nil {
		u.named = map[bool]*names{true: newNames('-', design.MaxNameLength), false: newNames('-', design.MaxNameLength)}
	}
	return u.named[events]
}

// send passes a relationship's properties to the port at its end, or to that port's adapter.
func (tr *translation) send(s *design.Service, requirement string, port *knowledgebase.Port, r *toscamodel.Requirement) {
	accepts := port.Accepts
	if adapter := tr.catalog.Component(port.Via); adapter != nil {
		accepts = slices.Concat(accepts, adapter.Port(port.Name).Accepts)
	}
	properties := slices.DeleteFunc(slices.Clone(r.Relationship.Properties), func(p *toscamodel.Property) bool { return p.Name == toscaprofile.Alias })
	tr.set(s, requirement+".", properties, toscamodel.Scope{Relationship: r.Relationship}, func(name string) *knowledgebase.Variable {
		if at := slices.IndexFunc(accepts, func(v knowledgebase.Variable) bool { return v.Name == name }); at >= 0 {
			return &accepts[at]
		}
		return nil
	})
}

func (tr *translation) set(s *design.Service, prefix string, properties toscamodel.Properties, scope toscamodel.Scope, variable func(string) *knowledgebase.Variable) {
	for _, p := range properties {
		if !p.Value.Given() {
			continue
		}
		v := variable(p.Name)
		if v == nil {
			tr.note(p.At, "the property %s has no effect on %s", diag.Quote(p.Name), s.Name)
			continue
		}
		seen := &view{translation: tr, settings: true, inClear: v.Type != knowledgebase.Secret}
		value := seen.evaluate(p, scope)
		setting := design.Setting{Name: prefix + v.Name, At: p.At, ValueAt: cmp.Or(p.Value.At, p.At)}
		switch {
		case !value.Given() || seen.exposed:
			continue
		case pending(value):
			// A template of the input, so that the value counts as missing until that is answered.
			setting.Template = tr.awaiting(value)
		case value.Kind == toscamodel.List && !value.Constant():
			setting.Template = "{{ " + concatenation(tr.pipelines(value.Items, `"\n"`)) + " }}"
		case !value.Constant():
			setting.Template = tr.templateOf(value)
		case value.Kind == toscamodel.List:
			var items []string
			for _, item := range value.Items {
				items = append(items, item.String())
			}
			setting.Value, setting.List = strings.Join(items, "\n"), true
		case value.Kind == toscamodel.Quantity:
			setting.Value = strconv.FormatFloat(value.Number, 'f', 0, 64)
		default:
			setting.Value = value.String()
		}
		s.Set = append(s.Set, setting)
	}
}

func (tr *translation) awaiting(v toscamodel.Value) string {
	if v.Kind == toscamodel.Call && v.Text == pendingCall {
		return "{{ .Var." + v.Items[0].Text + " }}"
	}
	return tr.awaiting(v.Items[slices.IndexFunc(v.Items, pending)])
}
