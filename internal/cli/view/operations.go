package view

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
)

// Operations lists what services can be asked to do.
func Operations(operations []report.Operation, width int) []text.Line {
	return text.Table(width, 0, slices.Concat([][]text.Line{header("Service", "Operation", "Does")}, each(operations, func(o report.Operation) []text.Line {
		return []text.Line{text.Plain(o.Service), text.Accent(o.Name), text.Plain(o.Summary)}
	})))
}
