package toscaimport

import (
	"errors"
	"reflect"
	"slices"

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
