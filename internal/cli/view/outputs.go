package view

import (
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
)

func outputs(deployment string, all []report.Output, width int) []text.Line {
	return section("Outputs", text.Table(width, margin, each(all, func(o report.Output) []text.Line {
		if o.Secret {
			return []text.Line{text.Plain(o.Name), text.Accent(Command("secret", deployment, o.Name))}
		}
		return []text.Line{text.Plain(o.Name), text.Plain(o.Value)}
	})))
}
