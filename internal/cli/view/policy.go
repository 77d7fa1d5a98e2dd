package view

import (
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
)

func verifiedPolicy(p *report.Plan, width int) []text.Line {
	if p.Policy == "" {
		return nil
	}
	return bullets(width, text.Good("✓"), []string{p.Policy})
}
