package toscaimport

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

// readTargets makes one target of all the nodes that have the same settings, as a cloud's services do.
func (tr *translation) readTargets() {
	var targets []design.Target
	var members [][]*unit
	kinds := map[string]int{}
	for _, u := range tr.units {
		if u.role != cloud {
			continue
		}
		t := tr.target(u)
		at := slices.IndexFunc(targets, func(other design.Target) bool { return reflect.DeepEqual(other, t) })
		if at < 0 {
			at, targets, members = len(targets), append(targets, t), append(members, nil)
			kinds[t.Kind]++
		}
		members[at] = append(members[at], u)
	}
	taken := newNames('-', design.MaxNameLength, design.TargetKinds()...)
	for i := range targets {
		t := &targets[i]
		if t.At = members[i][0].At; t.Name != "" {
			t.Name = taken.take(t.Name)
		} else if kinds[t.Kind] > 1 {
			t.Name = taken.take(members[i][0].Name)
		}
		for _, u := range members[i] {
			u.target = t.ID()
		}
	}
	if len(targets) == 1 && targets[0].Name == "" {
		tr.design.Target = targets[0]
	} else {
		tr.design.Targets = targets
	}
}

// target has the design's reader check a node's properties, and returns it without positions.
func (tr *translation) target(u *unit) design.Target {
	kind, name := metadata(nil, u.Type, toscaprofile.TargetKey), ""
	settings := toscamodel.Value{Kind: toscamodel.Map}
	for _, p := range u.Properties {
		switch v := tr.fixProperty(p, u.scope()); {
		case !v.Given():
		case p.Name == "name":
			name = v.Text
		case p.Name == "hosts":
			settings = v
		default:
			settings.Keys, settings.Items = append(settings.Keys, toscamodel.Text(p.Name)), append(settings.Items, v)
		}
	}
	target := toscamodel.Value{Kind: toscamodel.Map, Keys: []toscamodel.Value{toscamodel.Text(kind)}, Items: []toscamodel.Value{settings}}
	d, err := design.Parse("", []byte("{name: any, services: [any], target: "+target.String()+"}"))
	faults, _ := errors.AsType[diag.List](err)
	for _, fault := range faults {
		tr.problems.Add(u.At, "in "+u.String()+", "+fault.Message, fault.Suggestion)
	}
	if err != nil {
		return design.Target{}
	}
	t := d.Target
	t.Name, t.At = name, diag.Position{}
	for i := range t.Hosts {
		t.Hosts[i].At = diag.Position{}
	}
	return t
}

func (tr *translation) readPolicies() {
	d := tr.design
	for _, p := range tr.template.Policies {
		property := func(name string) toscamodel.Value { return tr.fixProperty(p.Properties.Get(name), toscamodel.Scope{}) }
		switch t := p.Type; {
		case t.Is(toscaprofile.Apart):
			d.Apart = append(d.Apart, tr.group(p)...)
		case t.Is(toscaprofile.Together):
			d.Together = append(d.Together, tr.group(p)...)
		case t.Is(toscaprofile.Rule):
			if formula := property("formula"); formula.Given() {
				d.Rules = append(d.Rules, design.Rule{Text: formula.Text, At: formula.At})
			}
		case t.Is(toscaprofile.Survive):
			d.Survive = design.Survive{Loss: property("loss").Text, At: p.At}
		case t.Is(toscaprofile.Budget):
			d.Budget = design.Budget{Cents: int64(math.Round(property("monthly").Number * 100)), At: p.At}
		case t.Is(toscaprofile.Scheduling):
			d.Policy = tr.scheduling(property("text"))
		case t.Is(toscaprofile.Settings):
			tr.settings(property("text"))
		case t.Is(toscaprofile.AllowClearText):
			d.AllowClearText = true
		case t.Is(toscaprofile.AutomaticRepair):
			d.AutomaticRepair = true
		default:
			tr.note(p.At, "the policy %s is not enforced", diag.Quote(p.Name))
			continue
		}
		for _, trigger := range p.Triggers {
			tr.note(trigger.At, "the trigger %s never fires", diag.Quote(trigger.Name))
		}
	}
}

// scheduling reads a design's policy, whose positions count from the start of the text.
func (tr *translation) scheduling(text toscamodel.Value) *design.Policy {
	if !text.Given() {
		return nil
	}
	source := "policy:\n  " + strings.ReplaceAll(text.Text, "\n", "\n  ") + "\nname: any\nservices: [any]\n"
	d, err := design.Parse("the policy at "+text.At.String(), []byte(source))
	if record(&tr.problems, text.At, err); err != nil {
		return nil
	}
	return d.Policy
}

// group returns the services that a policy is about, unless they are too few for it to matter.
func (tr *translation) group(p *toscamodel.Policy) []design.Group {
	nodes := slices.Clone(p.Nodes)
	for _, g := range p.Groups {
		nodes = append(nodes, tr.members(nil, g)...)
	}
	g := design.Group{At: p.At}
	for _, n := range nodes {
		if u := tr.byNode[n]; u.entry != nil && !slices.Contains(g.Services, design.Reference{Name: u.service, At: p.At}) {
			g.Services = append(g.Services, design.Reference{Name: u.service, At: p.At})
		}
	}
	if len(g.Services) < 2 {
		tr.note(p.At, "the policy %s has no effect on fewer than two services", diag.Quote(p.Name))
		return nil
	}
	return []design.Group{g}
}
