package view

import (
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
)

// volumes sums up those of one service where there are very many.
func volumes(all []report.Volume, width int, full bool) []text.Line {
	rows := alike(all, func(v report.Volume) string {
		if full || len(all) <= manyMachines {
			return v.Name
		}
		return v.Service + " " + v.Terms()
	})
	return text.Table(width, margin, each(rows, func(row []report.Volume) []text.Line {
		v, name := row[0], text.Strong(row[0].Name)
		if len(row) > 1 {
			name = text.Join(name, text.Plainf(" and %d alike", len(row)-1))
		}
		return []text.Line{name, text.Plain(v.Terms()), text.Plain(money(v.Cost * report.Money(len(row)))), text.Plain(v.Contents())}
	}))
}
