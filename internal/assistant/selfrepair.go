package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

// repairer is who the history says started an automatic repair.
var repairer = Caller{Name: "automatic repair", FrontEnd: "serve"}

func isAutomatic(run report.Run) bool { return run.Who == repairer.Name }

// pauses follow each attempt but the last, and count from its end.
var pauses = []time.Duration{time.Minute, 10 * time.Minute}

// calm is how long after an attempt a healthy deployment gets all its attempts back. Without it, a
// service that dies soon after each start would be repaired for ever.
const calm = time.Hour

// repairs is what has been tried since a person's last change, or the last calm.
type repairs struct {
	Attempts int       `json:"attempts"`
	Last     time.Time `json:"last"`
	// Ceiling is the monthly cost before the first attempt.
	Ceiling report.Money `json:"ceiling"`
	// Mended means that an attempt was made since the last recovery.
	Mended bool `json:"mended,omitempty"`
	// Abandoned means that no more is tried until it recovers.
	Abandoned bool `json:"abandoned,omitempty"`
}

func (r repairs) exhausted() bool { return r.Attempts > len(pauses) }

// recover closes the alerts of a deployment that is healthy.
func (c *checkup) recover(now time.Time) {
	r := &c.chart.Repairs
	if len(c.chart.Told) > 0 {
		text := "is healthy again"
		if r.Mended && isAutomatic(c.lastRun) {
			text += ", after an automatic repair"
		}
		c.raise(report.Recovered, text, "")
	}
	if c.chart.Told, r.Mended, r.Abandoned = nil, false, false; now.Sub(r.Last) >= calm {
		*r = repairs{}
	}
}

func (d *deployment) repairsItself() bool {
	last := d.design()
	return last != nil && last.AutomaticRepair
}

// unfinishedByHand reports whether a person's run was cut short. Only they know if it should go on.
func (d *deployment) unfinishedByHand() bool {
	return d.decisive.State != report.RunDone && !isAutomatic(d.decisive)
}

// leftDrained reports whether an upgrade stopped with a replica out of use, which may be half patched.
func (d *deployment) leftDrained() bool {
	return d.decisive.State == report.RunDone && slices.ContainsFunc(d.inventory.BindingList(), func(b *inventory.Binding) bool { return b.Drained })
}

func (c *checkup) outlook(silent []string) string {
	switch {
	case !c.repairsItself():
		return ""
	case c.unfinishedByHand():
		return "It is not repaired automatically until someone finishes that run."
	case c.leftDrained():
		return "It is not repaired automatically until someone finishes its upgrade."
	case len(silent) > 0:
		return "It is not repaired automatically while Lipari cannot reach " + silent[0] + "."
	case c.chart.Repairs.exhausted():
		return ""
	}
	return "If that lasts, Lipari repairs it by itself."
}

func (c *checkup) giveUp(reason string) {
	c.chart.Repairs.Abandoned = true
	c.raise(report.GaveUp, "needs a person: automatic repair has given up", "Lipari stopped because "+reason+".")
}

// repair makes an attempt, if one is due.
func (p *patient) repair(ctx context.Context, c *checkup) {
	r := &c.chart.Repairs
	if isAutomatic(c.lastRun) && c.lastRun.Ended.After(r.Last) {
		r.Last = c.lastRun.Ended
	}
	switch {
	case !c.repairsItself() || c.unfinishedByHand() || c.leftDrained() || r.Abandoned:
	case r.Mended && p.wasStopped(ctx, c.decisive):
		c.giveUp("someone cancelled its run")
	case r.exhausted():
		c.giveUp(fmt.Sprintf("%d attempts have not kept it healthy", r.Attempts))
	case r.Attempts == 0:
		r.Ceiling = c.status.Cost
		p.attempt(ctx, c)
	case p.now().Sub(r.Last) >= pauses[r.Attempts-1]:
		p.attempt(ctx, c)
	}
}

// wasStopped tells a run that a person cancelled from one that ended with its process.
func (p *patient) wasStopped(ctx context.Context, run report.Run) bool {
	stopped, _ := read(ctx, p.Assistant, func(s *store.Store) (bool, error) { return s.StopRequested(ctx, run.ID) })
	return stopped && run.State == report.RunCancelled
}

func (p *patient) attempt(ctx context.Context, c *checkup) {
	ctx, cancel := context.WithTimeout(As(ctx, repairer), checkTimeout)
	defer cancel()
	plan, err := p.PlanChore(ctx, p.name, Chore{Do: DoRepair})
	if err == nil {
		if plan.before.lastRun.ID != c.lastRun.ID || c.sawOtherwise(plan) {
			return
		}
		if reason := objection(plan, c.chart.Repairs.Ceiling); reason != "" {
			c.giveUp(reason)
			c.addProblems(plan.Report.DataLoss...)
			return
		}
		_, err = p.Start(ctx, plan, RunOptions{NoRollback: true})
	}
	if errors.As(err, new(*Busy)) || errors.Is(err, ErrStalePlan) {
		return
	}
	r := &c.chart.Repairs
	if r.Attempts, r.Last = r.Attempts+1, p.now(); err == nil {
		r.Mended = true
		return
	}
	p.note(ctx, fmt.Errorf("cannot repair %s: %w", p.name, err))
	if r.exhausted() {
		c.giveUp("it could not start a repair")
		c.addProblems(err.Error())
	}
}

// sawOtherwise reports whether planning, which looks once more, found the machines changed or the fault gone.
func (c *checkup) sawOtherwise(plan *Plan) bool {
	return slices.ContainsFunc(c.status.Machines, func(m report.Machine) bool { return string(plan.seen.Machines[m.Name]) != m.State }) ||
		len(plan.steps) == 0 && c.decisive.State == report.RunDone
}

func (c *checkup) addProblems(problems ...string) {
	if last := len(c.alerts) - 1; last >= 0 && c.alerts[last].Kind == report.GaveUp {
		c.alerts[last].Problems = slices.Concat(problems, c.alerts[last].Problems)
	}
}

// objection says why a plan does more than put back what a person agreed to, or returns "".
func objection(p *Plan, ceiling report.Money) string {
	machines := len(p.before.inventory.Machines)
	switch {
	case len(p.Report.DataLoss) > 0:
		return "the repair would lose data, to which only a person can consent"
	case machines > 0 && len(p.seen.Lost()) == machines:
		return "every machine seems to be gone, which may be on purpose"
	case p.Report.Cost > ceiling:
		return "the repair would raise the monthly cost"
	case len(p.layout.Displaced) > 0:
		return "the repair would move " + p.layout.Displaced[0].Name + ", whose machine is running"
	case len(p.Missing) > 0:
		return "there is no value for " + p.Missing[0].ID
	}
	return ""
}
