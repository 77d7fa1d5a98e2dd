package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

func subject(c *report.BackupContents) string {
	return cmp.Or(c.Deployment, "Lipari's state") + when(c.Simulated, " (simulated)")
}

func taken(c *report.BackupContents) string { return c.Created.Local().Format(time.DateTime + " MST") }

// Backups lists the backups of a home.
func Backups(backups []report.Backup, width int) []text.Line {
	return text.Table(width, 0, slices.Concat([][]text.Line{header("Backup", "Size", "Of", "Taken")}, each(backups, func(b report.Backup) []text.Line {
		row := []text.Line{text.Accent(b.Name), text.Plain(units.FormatSize(b.Size))}
		if b.Contents == nil {
			return append(row, text.Faint("?"), text.Caution(b.Problem))
		}
		return append(row, text.Plain(subject(b.Contents)), text.Plain(taken(b.Contents)))
	})))
}

// Backup says what one holds.
func Backup(b *report.Backup, width int) []text.Line {
	c := b.Contents
	heading := text.Dotted(text.Strong("Backup of "+subject(c)), text.Plain("taken "+taken(c)), text.Plain(units.FormatSize(b.Size))).Wrap(width)
	if c.Deployment == "" {
		return append(heading, text.Indent(width, margin, knownDeployments(c))...)
	}
	return append(heading, text.Table(width, margin, each(c.Parts, func(p report.BackupPart) []text.Line {
		return []text.Line{text.Plain(p.Name), text.Plain(units.FormatSize(p.Size)), text.Faint(p.Format), text.Faint(p.URL)}
	}))...)
}

func knownDeployments(c *report.BackupContents) text.Line {
	return text.Plain("Deployments: " + cmp.Or(strings.Join(c.Deployments, ", "), "none"))
}

// Restore shows the plan of one, for review.
func Restore(p *report.Plan, width int) []text.Line {
	return slices.Concat(Backup(p.Backup, width), Replacement(p, width))
}

// Replacement shows the steps of a plan that replaces data, and what it replaces.
func Replacement(p *report.Plan, width int) []text.Line {
	return slices.Concat(
		section("Steps", bullets(width, text.Faint("-"), each(p.Steps, func(s report.Step) string { return s.Title }))),
		section("Data of "+p.Name+" that will be lost", bullets(width, text.Bad("!"), p.DataLoss)),
		section("Warnings", Warnings(p.Warnings, width)),
		[]text.Line{{}})
}

// RestoredState announces that a home is back.
func RestoredState(r *report.RestoredState, width int) []text.Line {
	if r.KeyOnly {
		return text.Hang(width, text.Good("✓ "), text.Strong("The key is back in "+r.Home), text.Plain("The home still had its database, which stays as it is."))
	}
	c := r.Backup.Contents
	return text.Hang(width, text.Good("✓ "), text.Strong(r.Home+" is as it was at "+taken(c)), knownDeployments(c),
		text.Join(text.Plain("To compare each with its machines: "), text.Accent("lipari status NAME")))
}

// ScheduledBackups lists those at one destination, of which there must be some.
func ScheduledBackups(backups []report.Backup, width int) []text.Line {
	rows := each(backups, func(b report.Backup) []text.Line {
		return []text.Line{
			text.Accent(b.Name), text.Plain(units.FormatSize(b.Size)), text.Plain(taken(b.Contents)),
			text.Join(text.Plain(strings.ReplaceAll(b.Reason, "-", " ")+when(b.Foreign, ", by another deployment")), text.Caution(when(b.Partial, ", partial"))),
		}
	})
	return append(text.Strong("At "+backups[0].File).Wrap(width), text.Table(width, 0, slices.Insert(rows, 0, header("Backup", "Size", "Taken", "Why")))...)
}
