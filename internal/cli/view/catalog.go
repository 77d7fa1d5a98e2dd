package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// Catalog shows a line for each component.
func Catalog(all []report.Component, width int) []text.Line {
	return text.Table(width, 0, each(all, func(c report.Component) []text.Line {
		return []text.Line{text.Strong(c.Name), text.Plain(c.Summary)}
	}))
}

// Component shows one in full.
func Component(c report.Component, width int) []text.Line {
	return slices.Concat(
		text.Dotted(text.Strong(c.Name), text.Plain(c.Summary)).Wrap(width),
		text.Indent(width, 0, text.Split(text.Faint, c.Description)...),
		section("Each instance", text.Table(width, margin, componentFacts(c))),
		section("Requires", text.Table(width, margin, each(c.Requires, requirementRow))),
		section("Provides", text.Table(width, margin, each(c.Provides, portRow))),
		section("Variables", text.Table(width, margin, slices.Concat(each(c.Variables, variableRows)...))))
}

func componentFacts(c report.Component) [][]text.Line {
	resources := each(slices.Sorted(maps.Keys(c.Resources)), func(name string) string {
		return units.FormatResource(name, c.Resources[name]) + " " + name
	})
	var rows [][]text.Line
	add := func(label string, items ...string) {
		if len(items) > 0 {
			rows = append(rows, []text.Line{text.Faint(label), text.Plain(strings.Join(items, ", "))})
		}
	}
	add("runs on", slices.Concat(c.Systems, c.Architectures)...)
	add("takes", resources...)
	add("needs", c.Features...)
	add("listens on", each(c.Listens, strconv.Itoa)...)
	add("conflicts with", c.Conflicts...)
	add("keeps data in", c.Data...)
	add("states", each(c.States, func(state string) string { return state + when(state == c.Goal, " (goal)") })...)
	add("replicas", replicaRange(c.Replicas))
	return rows
}

func replicaRange(r report.Replicas) string {
	if r.Min == r.Max {
		return strconv.Itoa(r.Min)
	}
	return fmt.Sprintf("%d by default, at least %d", r.Default, r.Min) +
		when(r.Max > 0, fmt.Sprintf(", at most %d", r.Max)) + when(r.Quorum, "; a majority must run")
}

func requirementRow(r report.Requirement) []text.Line {
	providers := each(r.Providers, func(name string) string { return name + when(name == r.Default && len(r.Providers) > 1, " (default)") })
	return []text.Line{text.Plain(r.Name), text.Dotted(
		text.Plain(cmp.Or(strings.Join(providers, " or "), "nothing provides "+r.Port)),
		text.Faint(when(r.Count > 1, fmt.Sprintf("%d of them", r.Count))),
		text.Faint(when(r.Local, "on the same machine")),
		text.Faint(when(r.WhenReplicated, "with more than one replica")))}
}

func portRow(p report.Port) []text.Line {
	return []text.Line{text.Plain(p.Name), text.Dotted(
		text.Plain(when(p.Listen > 0, fmt.Sprintf("port %d", p.Listen))),
		text.Plain(when(p.Capacity > 0, "for at most "+units.Count(p.Capacity, "binding"))),
		text.Plain(when(p.Via != "", "through "+p.Via)))}
}

func variableRows(v report.Variable) [][]text.Line {
	source := text.Caution("must be given")
	if v.Generated {
		source = text.Plain("generated unless given")
	} else if v.Default != nil {
		source = text.Join(text.Plain("default "), text.Accent(spokenDefault(v)))
	}
	rows := [][]text.Line{{text.Plain(v.Name), text.Dotted(text.Plain(cmp.Or(strings.Join(v.Choices, " or "), v.Type)), source)}}
	for _, line := range text.Split(text.Faint, cmp.Or(v.Help, v.Ask)) {
		rows = append(rows, []text.Line{{}, line})
	}
	return rows
}

func spokenDefault(v report.Variable) string {
	if size, err := units.ParseSize(*v.Default); err == nil && v.Type == string(knowledgebase.Size) {
		return units.FormatSize(size)
	}
	return cmp.Or(*v.Default, "(empty)")
}
