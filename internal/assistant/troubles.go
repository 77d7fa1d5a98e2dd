package assistant

import (
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/report"
)

// checksToDoubt is how many checks in a row a reading may fail to be taken, as on a busy machine,
// before people are told.
const checksToDoubt = 10

type streak struct {
	level  string
	checks int
}

// judgeReadings raises an alert for each reading that has come to tell of trouble, or has ceased to.
func (p *patient) judgeReadings(c *checkup) {
	if c.status == nil {
		return
	}
	before := p.streaks
	p.streaks = map[string]streak{}
	for _, r := range c.status.Readings {
		subject, now := r.Subject(), streak{r.Level, 1}
		if now.level == report.Warning {
			now.level = report.Fine
		}
		if before[subject].level == now.level {
			now.checks += before[subject].checks
		}
		p.streaks[subject] = now
		switch told := c.chart.Troubles[subject] != 0; {
		case now.checks < checksToTell:
		case !told && now.level == report.Trouble:
			c.tell(report.InTrouble, subject, "needs attention: the "+subject, r.Text)
		case !told && now.level == report.Unknown && now.checks >= checksToDoubt:
			c.tell(report.InTrouble, subject, "needs attention: Lipari cannot read the "+subject, r.Text)
		case told && now.level == report.Fine:
			c.tell(report.Recovered, subject, "has recovered: the "+subject, r.Text)
		}
	}
	for _, subject := range slices.Sorted(maps.Keys(c.chart.Troubles)) {
		if _, taken := p.streaks[subject]; !taken && !c.outOfSight(subject) {
			c.tell(report.Recovered, subject, "no longer has the "+subject, "")
		}
	}
}

// outOfSight reports whether a reading is missing only because its machine could not be asked.
func (c *checkup) outOfSight(subject string) bool {
	return slices.ContainsFunc(c.status.Machines, func(m report.Machine) bool {
		is := func(name string) bool { return strings.HasSuffix(subject, " "+name) }
		return observe.Condition(m.State) != observe.Running &&
			(is(m.Name) || slices.ContainsFunc(m.Instances, func(i report.Instance) bool { return is(i.Name) }))
	})
}

func (c *checkup) tell(kind report.AlertKind, subject, text, printed string) {
	alert := report.Alert{Deployment: c.stored.Name, Simulated: c.status.Simulated, Kind: kind, Subject: subject, Text: c.stored.Name + " " + text}
	if printed != "" {
		alert.Problems = []string{printed}
	}
	c.alerts = append(c.alerts, alert)
}

// noteTrouble opens or closes a reading's alert. Other copies of the chart keep their map.
func (c *chart) noteTrouble(alert report.Alert) {
	troubles := map[string]int64{}
	maps.Copy(troubles, c.Troubles)
	if troubles[alert.Subject] = alert.Seq; alert.Kind == report.Recovered {
		delete(troubles, alert.Subject)
	}
	c.Troubles = troubles
}
