package tell

import (
	"context"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/policy/internal/app"
	"github.com/lipari-deploy/lipari/internal/policy/internal/model"
	"github.com/lipari-deploy/lipari/internal/policy/internal/search"
	"github.com/lipari-deploy/lipari/internal/scenario"
)

// warningStates bounds the searches behind warnings, which are given only when proved.
const warningStates = 5_000

// Warnings lists the names that stand for nothing, and the blocks that can never apply.
func Warnings(ctx context.Context, m *model.Model) diag.List {
	var warnings diag.List
	tags := m.Scenario.Tags()
	for _, t := range m.Script.Tags {
		if t.Name != app.Default && !slices.Contains(tags, t.Name) {
			warnings.Add(t.At, "no function has the tag "+diag.Quote(t.Name)+", so its blocks never apply", diag.Suggest(t.Name, tags))
		}
	}
	for _, f := range m.Functions {
		switch tag, at := m.Tags[f.Tag], (diag.Position{File: m.Script.File}); {
		case f.Policy == nil:
			warnings.Add(at, fmt.Sprintf("the script has no policy for the tag %q and no default, so %s is always refused", tag, f.Name), "")
		case f.Policy.Name != tag:
			warnings.Add(at, fmt.Sprintf("the script has no policy for the tag %q, so it takes that of default", tag), "")
		}
	}
	for _, name := range m.Scenario.Unmatched() {
		warnings.Add(name.At, "no worker has the label "+diag.Quote(name.Text)+", so a property says nothing about it", "")
	}
	shadowedLabels(m, &warnings)
	for _, b := range m.Blocks {
		unknownWorkers(m, b, &warnings)
		for _, rule := range b.Source.Affinity {
			if !slices.Contains(tags, rule.Tag) {
				warnings.Add(rule.At, "no function has the tag "+diag.Quote(rule.Tag), diag.Suggest(rule.Tag, tags))
			}
		}
		if reason := neverApplies(ctx, m, b); reason != "" {
			warnings.Add(b.Source.At, "the block "+b.Name()+" can never apply: "+reason, "")
		}
	}
	return warnings
}

// shadowedLabels finds the names in properties that stand for a worker, though others have them as a label.
func shadowedLabels(m *model.Model, warnings *diag.List) {
	for _, p := range m.Scenario.Properties {
		p.Condition.Walk(func(c *scenario.Condition) {
			for _, name := range slices.Concat(c.On, c.NotOn) {
				named := m.Directory.Named(name.Text)
				if named != nil && slices.ContainsFunc(m.Directory.Labelled(name.Text), func(s scenario.Selection) bool { return s != named[0] }) {
					warnings.Add(name.At, diag.Quote(name.Text)+" is taken as the worker of that name, not as the others with that label", "rename one of them")
				}
			}
		})
	}
}

func unknownWorkers(m *model.Model, b *model.Block, warnings *diag.List) {
	const maxAdvised = 100 // a suggestion goes through every name
	for i, item := range b.Source.Items {
		if len(b.Groups[i].Pools) > 0 {
			continue
		}
		message, advice := "there is no worker "+diag.Quote(item.Name)+", so it is skipped", ""
		if item.Set {
			message = "no worker has the label " + diag.Quote(item.Name)
		}
		switch {
		case item.Set && m.Directory.Named(item.Name) != nil:
			advice = fmt.Sprintf(`for the workers of that name, write "- wrk: %s"`, item.Name)
		case !item.Set && m.Directory.Labelled(item.Name) != nil:
			advice = fmt.Sprintf(`for the workers with that label, write "- set: %s"`, item.Name)
		case len(*warnings) > maxAdvised:
		case item.Set:
			advice = diag.Suggest(item.Name, m.Directory.Labels())
		default:
			advice = diag.Suggest(item.Name, m.Directory.Names())
		}
		warnings.Add(item.At, message, advice)
	}
}

func neverApplies(ctx context.Context, m *model.Model, b *model.Block) string {
	var users []int
	for i := range m.Functions {
		if m.Functions[i].Uses(b) {
			users = append(users, i)
		}
	}
	impossible := func(first bool) bool {
		goal := model.Formula{Any: true}
		for _, f := range users {
			goal.Parts = append(goal.Parts, model.Formula{Atom: &model.Atom{Min: 1, Function: f, Block: b, First: first}})
		}
		answer, err := search.Decide(ctx, m, goal, warningStates)
		return err == nil && answer.Witness == nil
	}
	switch {
	case users == nil:
		return ""
	case !slices.ContainsFunc(b.Groups, func(g *model.Group) bool { return len(g.Pools) > 0 }):
		return "it has no worker"
	case slices.ContainsFunc(b.Needs, func(tag int) bool { return slices.Contains(b.Avoids, tag) }):
		return "it both wants and avoids a tag"
	case impossible(false):
		if len(b.Needs) > 0 {
			return "none of its workers can ever meet its affinity and still have room"
		}
		return "none of its workers ever has room within its limits"
	case (b.Index > 0 || b.Owner.Name == app.Default) && impossible(true):
		return "whenever it has a valid worker, so has a block before it"
	}
	return ""
}

// RestsOnFollowup warns of each omitted followup without which a verdict would be the opposite.
func RestsOnFollowup(ctx context.Context, m *model.Model, p *scenario.Property, reachable bool) diag.List {
	other := app.Fail
	if m.Defaults.Followup == app.Fail {
		other = app.FallBack
	}
	flips := func(tags ...*app.Tag) bool {
		script := m.Script
		for _, t := range tags {
			script = script.With(app.Edit{Op: app.SetFollowup, Tag: t.Name, Followup: other})
		}
		changed := m.Model(script, m.Defaults)
		answer, err := search.Decide(ctx, changed, changed.Formula(&p.Condition), 20*warningStates)
		return err == nil && answer.Witness != nil != reachable
	}
	var omitted, culprits []*app.Tag
	for _, f := range m.Functions {
		if t := f.Policy; t != nil && t.Name != app.Default && t.Followup == "" && !slices.Contains(omitted, t) {
			omitted = append(omitted, t)
		}
	}
	if omitted == nil || m.Script.Tag(app.Default) == nil || !flips(omitted...) {
		return nil
	}
	for _, t := range omitted {
		if flips(t) {
			culprits = append(culprits, t)
		}
	}
	if culprits == nil { // it takes several at once
		culprits = omitted
		for _, t := range omitted {
			if rest := slices.DeleteFunc(slices.Clone(culprits), func(o *app.Tag) bool { return o == t }); flips(rest...) {
				culprits = rest
			}
		}
	}
	var warnings diag.List
	for _, t := range culprits {
		warnings.Add(t.At, fmt.Sprintf("the verdict on %q rests on the omitted followup of %s, taken as %q", p.Name, t.Name, m.Defaults.Followup),
			"platforms differ, so write it out")
	}
	return warnings
}

// Assumptions states what the check takes for granted about controllers.
func Assumptions(m *model.Model) []string {
	var named, homeless []string
	for _, b := range m.Blocks {
		name := b.Source.Controller
		if name != "" && !slices.Contains(named, name) {
			named = append(named, name)
		}
		placed := slices.ContainsFunc(m.Scenario.Controllers, func(c scenario.Controller) bool { return c.Name == name })
		if name != "" && b.Source.Tolerance == app.SameZone && !placed && !slices.Contains(homeless, name) {
			homeless = append(homeless, name)
		}
	}
	var assumptions []string
	if named != nil {
		assumptions = append(assumptions, fmt.Sprintf(
			"Any controller (%s) may be down at any time, while some other is up to take over where topology_tolerance allows.", List(named, "or")))
	}
	if homeless != nil {
		assumptions = append(assumptions, fmt.Sprintf(
			`The zone of %s is not given under "controllers", so "topology_tolerance: same" leaves no worker while it is down.`, List(homeless, "and")))
	}
	return assumptions
}
