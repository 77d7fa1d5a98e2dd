package view

import (
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/policy"
	"github.com/lipari-deploy/lipari/internal/report"
)

func verifiedPolicy(p *report.Plan, width int) []text.Line {
	if p.Policy == "" {
		return nil
	}
	return bullets(width, text.Good("✓"), []string{p.Policy})
}

// Verdicts shows which properties of a policy hold, and why the others do not.
func Verdicts(r *policy.Report, width int, full bool) []text.Line {
	const column = len(policy.Undecided) + 2
	styles := map[policy.Verdict]func(string) text.Line{policy.Holds: text.Good, policy.Violated: text.Bad, policy.Undecided: text.Caution}
	var lines []text.Line
	for _, result := range r.Results {
		paragraphs := []text.Line{text.Join(text.Strong(result.Name), text.Faint(": "+result.Claim))}
		if full || !result.Holds {
			for _, sentence := range result.Explanation {
				paragraphs = append(paragraphs, text.Plain(sentence))
			}
		}
		lines = append(lines, text.Hang(width, styles[result.Verdict](string(result.Verdict)).Pad(column), paragraphs...)...)
	}
	lines = append(lines, text.Line{})
	for _, assumption := range r.Assumptions {
		lines = append(lines, text.Plain("Assumed: "+assumption).Wrap(width)...)
	}
	return append(lines, text.Strong(r.Summary()))
}
