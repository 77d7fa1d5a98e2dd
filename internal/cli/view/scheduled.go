package view

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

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
