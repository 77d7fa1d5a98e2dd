package view

import (
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
)

// Diagnoses shows, for each target, whether this host can use it and what it would take.
func Diagnoses(all []report.Diagnosis, width int) []text.Line {
	var lines []text.Line
	for i, d := range all {
		if i > 0 {
			lines = append(lines, text.Line{})
		}
		verdict := text.Good("✓ usable")
		if !d.Usable {
			verdict = text.Bad("✗ not usable")
		}
		lines = append(lines, text.Dotted(text.Strong(d.Target), verdict, text.Faint(d.Summary)).Wrap(width)...)
		lines = append(lines, findingRows(d.Findings, width)...)
	}
	return lines
}

// findingRows lists what a target needs, with the remedy for each thing that is lacking.
func findingRows(findings []report.Finding, width int) []text.Line {
	var rows [][]text.Line
	for _, f := range findings {
		mark := text.Good("✓ ")
		if !f.OK {
			mark = text.Bad("✗ ")
		}
		rows = append(rows, []text.Line{text.Join(mark, text.Plain(f.Subject)), text.Plain(f.Detail)})
		if !f.OK && f.Remedy != "" {
			rows = append(rows, []text.Line{{}, text.Accent("→ " + f.Remedy)})
		}
	}
	return text.Table(width, margin, rows)
}
