package assistant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

// How many checks in a row must agree before people are told, and before anything is repaired.
const (
	checksToTell   = 2
	checksToRepair = 3
)

// A patient is one deployment under watch.
type patient struct {
	*watcher
	name string
	busy sync.Mutex
	// well, ill and mendable count the checks in a row, with no run between them, that found it
	// healthy; not known to be healthy; and unhealthy with every machine accounted for.
	well, ill, mendable int
	// streaks holds, by subject, the level of each reading and how many checks in a row found it.
	streaks map[string]streak
}

// A checkup is one look at a deployment, and what comes of it.
type checkup struct {
	*deployment
	// status is nil if the target could not be asked, and cause then says why.
	status *report.Status
	cause  error

	chart  chart
	alerts []report.Alert
}

func (p *patient) check(ctx context.Context) error {
	c, err := p.examine(ctx)
	if c == nil {
		p.well, p.ill, p.mendable = 0, 0, 0
		return err
	}
	log, err := p.watchLog(ctx)
	if err != nil {
		return err
	}
	if c.chart = log.Charts[p.name]; c.chart.Deployment != c.stored.ID {
		c.chart = chart{Deployment: c.stored.ID}
	}
	if c.chart.Run != c.lastRun.ID {
		p.well, p.ill, p.mendable, c.chart.Run = 0, 0, 0, c.lastRun.ID
		if !isAutomatic(c.lastRun) && c.lastRun.Errand == "" {
			c.chart.Repairs = repairs{}
		}
	}
	p.judge(ctx, c)
	p.judgeReadings(c)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	channels, err := c.revision.Values.Channels()
	if len(c.alerts) > 0 || !reflect.DeepEqual(c.chart, log.Charts[p.name]) {
		err = errors.Join(err, p.amendLog(ctx, func(l *watchLog) {
			c.alerts = l.put(p.name, c.chart, c.alerts, slices.Sorted(maps.Keys(channels)), p.now())
		}))
	}
	for _, alert := range c.alerts {
		p.Alerted(alert)
	}
	return errors.Join(err, p.deliver(ctx, channels))
}

// examine returns nil if a run had the deployment at any time during the look.
func (p *patient) examine(ctx context.Context) (*checkup, error) {
	d, err := p.load(ctx, p.name)
	if err != nil || d.stored == nil || d.lastRun.State == report.RunRunning {
		return nil, err
	}
	if slices.ContainsFunc(d.stored.Targets, func(t store.Target) bool { return t.Elsewhere }) {
		return nil, fmt.Errorf("%s is not watched, since its machines can be reached only from another controller's home", p.name)
	}
	looking, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	c := &checkup{}
	c.status, c.cause = p.Status(looking, p.name)
	if c.deployment, err = p.load(ctx, p.name); err != nil || c.stored == nil || c.lastRun.ID != d.lastRun.ID {
		return nil, err
	}
	return c, nil
}

func (p *patient) judge(ctx context.Context, c *checkup) {
	if c.status != nil && c.status.Sound() {
		if p.well, p.ill, p.mendable = p.well+1, 0, 0; p.well >= checksToTell {
			c.recover(p.now())
		}
		return
	}
	silent := c.silentMachines()
	if p.well, p.ill, p.mendable = 0, p.ill+1, p.mendable+1; c.status == nil || len(silent) > 0 {
		p.mendable = 0
	}
	switch {
	case p.ill < checksToTell:
	case c.status == nil || len(silent) > 0 && len(silent) == len(c.status.Machines):
		c.raise(report.OutOfReach, "cannot be checked: Lipari does not reach its machines", "It may still be serving. Nothing is repaired meanwhile.")
	default:
		c.raise(report.Unhealthy, "is unhealthy: "+c.ailment(), c.outlook(silent))
		if p.mendable >= checksToRepair {
			p.repair(ctx, c)
		}
	}
}

// silentMachines lists those that may be well, and only out of this host's reach. A host of the
// user's own counts as stopped whenever it does not answer.
func (c *checkup) silentMachines() (names []string) {
	if c.status == nil {
		return nil
	}
	for _, m := range c.status.Machines {
		record, condition := c.inventory.Machines[m.Name], observe.Condition(m.State)
		if condition == observe.Unreachable || condition == observe.Stopped && record != nil && record.Owned {
			names = append(names, m.Name)
		}
	}
	return names
}

// ailment names what is amiss, without quoting any output.
func (c *checkup) ailment() string {
	var parts []string
	if c.status.State == report.Failed {
		parts = append(parts, "its last run did not finish")
	}
	for _, m := range c.status.Machines {
		if observe.Condition(m.State) != observe.Running {
			parts = append(parts, m.Name+" is "+m.State)
			continue
		}
		for _, i := range m.Instances {
			if i.Fault != "" {
				parts = append(parts, i.Name+" has a fault")
			}
		}
	}
	const most = 4
	if len(parts) > most {
		parts = append(parts[:most], fmt.Sprintf("and %d more", len(parts)-most))
	} else if len(parts) == 0 {
		return "a binding or a machine's own set-up has a fault"
	}
	return strings.Join(parts, ", ")
}

// raise adds an alert, unless one of its kind has been raised since the last recovery.
func (c *checkup) raise(kind report.AlertKind, text, outlook string) {
	if slices.Contains(c.chart.Told, kind) {
		return
	}
	c.chart.Told = append(slices.Clone(c.chart.Told), kind)
	alert := report.Alert{Deployment: c.stored.Name, Kind: kind, Text: c.stored.Name + " " + text, Outlook: outlook}
	if c.status != nil {
		alert.Simulated, alert.Problems = c.status.Simulated, c.status.Faults()
	} else {
		alert.Problems = []string{c.cause.Error()}
	}
	if (kind == report.Recovered || kind == report.GaveUp) && isAutomatic(c.lastRun) && c.chart.Repairs.Mended {
		alert.Run = c.lastRun.ID
	}
	c.alerts = append(c.alerts, alert)
}
