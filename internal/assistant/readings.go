package assistant

import (
	"cmp"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/report"
)

var levels = map[agent.Level]string{agent.Fine: report.Fine, agent.Warning: report.Warning, agent.Trouble: report.Trouble}

// describeReadings adds the readings to a status, and a problem for each that tells of trouble.
func describeReadings(seen *observe.Observation, s *report.Status) {
	for _, taken := range seen.Readings {
		r := report.Reading{Name: taken.Name, Machine: taken.Machine, Instance: taken.Instance, Level: cmp.Or(levels[taken.Level], report.Unknown), Text: taken.Text}
		if s.Readings = append(s.Readings, r); r.Level == report.Trouble {
			s.Problems = append(s.Problems, r.Problem())
		}
	}
}
