package view

import (
	"fmt"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// manyChanges is the number beyond which machines, and instances, that come or go share a row.
const manyChanges = 40

func changes(all []report.Change, width int, full bool) []text.Line {
	marks := map[string]text.Line{report.Added: text.Good("+"), report.Changed: text.Caution("~"), report.Removed: text.Bad("-")}
	groups := alike(all, func(c report.Change) string {
		if full || len(all) <= manyChanges || c.Do == report.Changed {
			return c.Do + c.Kind + c.Name
		}
		return c.Do + c.Kind
	})
	return text.Table(width, margin, each(groups, func(group []report.Change) []text.Line {
		c := group[0]
		if len(group) > 1 {
			names := each(group, func(c report.Change) string { return c.Name })
			return []text.Line{marks[c.Do], text.Plain(units.Count(len(group), c.Kind)), text.Faint(some(names, 5))}
		}
		return []text.Line{marks[c.Do], text.Plain(c.Kind + " " + c.Name), text.Faint(c.Detail)}
	}))
}

// offers names the flags that would take the plan further.
func offers(p *report.Plan, width int) []text.Line {
	var lines []string
	if r := p.Repack; r != nil {
		lines = append(lines, fmt.Sprintf("--repack saves %s, on %s, by replacing %s",
			monthly(r.Saving, p.Estimated), units.Count(r.Machines, "machine"), some(r.Moves, 5)))
	}
	if len(p.HeldBack) > 0 {
		lines = append(lines, "--update-components takes the newer "+some(p.HeldBack, 5))
	}
	return bullets(width, text.Plain("·"), lines)
}
