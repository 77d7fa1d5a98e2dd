package toscaimport

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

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

// settings reads the design's keys that TOSCA has no word for, whose positions count from the start of the text.
func (tr *translation) settings(text toscamodel.Value) {
	if !text.Given() {
		return
	}
	given, err := design.Parse("the policy at "+text.At.String(), []byte(text.Text+"\nname: any\n"))
	if record(&tr.problems, text.At, err); err != nil {
		return
	}
	if given.Name = ""; !bytes.Equal(given.Marshal(), toscaprofile.SettingsOf(given).Marshal()) {
		tr.problems.Add(text.At, "the settings hold a key that belongs elsewhere in the template",
			"keep to domain, dns, system, protect, colleagues, alerts and backups, and a service's domain, system, volume, resources and snippets")
	}
	values := slices.Clone(given.Alerts)
	if given.Backups != nil {
		values = append(values, given.Backups.Set...)
	}
	for _, s := range given.Services {
		if values = append(values, s.Set...); tr.design.Service(s.Name) == nil {
			tr.problems.Add(s.At, fmt.Sprintf("the template has no service %s", diag.Quote(s.Name)), "name one of its nodes")
		}
	}
	for _, v := range values {
		if v.File != "" {
			tr.problems.Add(v.ValueAt, "a template cannot read a file of this host", "write the value, or {env: NAME}")
		}
	}
	toscaprofile.CopySettings(tr.design, given)
}
