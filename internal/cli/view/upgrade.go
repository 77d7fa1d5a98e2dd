package view

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// Upgrade shows the plan of an upgrade. What will be down comes last, next to the question that follows.
func Upgrade(p *report.Plan, width int) []text.Line {
	summary := text.Good("No machine has updates or needs a reboot.")
	if len(p.Steps) > 0 {
		down := text.Good("no service goes down")
		if len(p.Outages) > 0 {
			down = text.Caution(units.Count(len(p.Outages), "outage"))
		}
		summary = text.Dotted(text.Plain(units.Count(len(p.Changes), "machine")+" to reboot, one at a time"), down, simulatedMark(p.Simulated))
	}
	return slices.Concat(text.Dotted(text.Strong("Plan to upgrade "+p.Name), target(p.Target, p.Simulated)).Wrap(width),
		section("Steps", steps(p.Steps, width, false)),
		section("Machines", text.Table(width, margin, each(p.Changes, func(c report.Change) []text.Line {
			return []text.Line{text.Strong(c.Name), text.Plain(c.Detail)}
		}))),
		section("Warnings", Warnings(p.Warnings, width)),
		[]text.Line{{}},
		summary.Wrap(width))
}
