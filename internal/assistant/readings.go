package assistant

import (
	"cmp"
	"slices"

	"github.com/lipari-deploy/lipari/agent"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/report"
)

var levels = map[agent.Level]string{agent.Fine: report.Fine, agent.Warning: report.Warning, agent.Trouble: report.Trouble}

// describeReadings adds the readings to a status, and a problem for each that tells of trouble.
func describeReadings(seen *observe.Observation, s *report.Status) {
	for _, taken := range seen.Readings {
		r := report.Reading{Name: taken.Name, Machine: taken.Machine, Instance: taken.Instance, Level: cmp.Or(levels[taken.Level], report.Unknown), Text: taken.Text}
		if s.Readings = append(s.Readings, r); r.Level == report.Trouble {
			s.Problems = append(s.Problems, problemOf(r))
		}
	}
}

func problemOf(r report.Reading) string { return "the " + r.Subject() + ": " + r.Text }

// faults lists the problems that are not those of readings, and so may be repaired.
func faults(s *report.Status) []string {
	return slices.DeleteFunc(slices.Clone(s.Problems), func(problem string) bool {
		return slices.ContainsFunc(s.Readings, func(r report.Reading) bool { return r.Level == report.Trouble && problemOf(r) == problem })
	})
}

// sound reports whether a deployment's last run finished and all its checks pass, whatever its readings say.
func sound(s *report.Status) bool {
	return s.State == report.Ready || s.State == report.Degraded && len(faults(s)) == 0
}
