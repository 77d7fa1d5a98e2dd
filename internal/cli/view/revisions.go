package view

import (
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
)

// Revisions lists those to which a deployment can go back.
func Revisions(revisions []report.Revision, width int) []text.Line {
	return text.Table(width, 0, slices.Concat([][]text.Line{header("Revision", "Applied", "Differs from now in")}, each(revisions, func(r report.Revision) []text.Line {
		differences := text.Faint("nothing")
		if len(r.Changes) > 0 {
			differences = text.Plain(strings.Join(each(r.Changes, func(c report.Change) string { return c.Name }), ", "))
		}
		return []text.Line{text.Plainf("%d", r.Number), text.Plain(r.Applied.Local().Format(time.DateTime + " MST")), differences}
	})))
}
