package wording

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

func activity(plan *report.Plan, name string) string {
	switch {
	case plan.Errand != "":
		return plan.Title
	case plan.RollbackOf != 0:
		return "Putting back the previous values of " + name
	case plan.Removal:
		return "Removing " + name
	case plan.Existing:
		return "Changing " + name
	}
	return "Deploying " + name
}

// Progress says how far a run has come, and what it is busy with.
func Progress(run *progress.Run) string {
	const width = 10
	counts := run.Counts()
	filled := width * counts.Done / max(counts.Total, 1)
	var p page
	p.add("%s %s%s %d of %s", labelled(activity(&run.Plan, run.Deployment), run.Simulated),
		strings.Repeat("█", filled), strings.Repeat("░", width-filled), counts.Done, units.Count(counts.Total, "step"))
	var busy []string
	for _, step := range run.StepsIn(progress.Running) {
		line := located(step.Machine, step.Title)
		if step.Activity != "" {
			line += " (" + step.Activity + ")"
		}
		busy = append(busy, line)
	}
	p.list("", first(5, busy))
	return p.String()
}

// Stopping says whose run is about to be cancelled.
func Stopping(run report.Run) string {
	return fmt.Sprintf("Run %d of %s was started by %s, %s ago. Stopping it keeps what is done, and leaves the rest undone.",
		run.ID, run.Deployment, run.By(), time.Since(run.Started).Round(time.Second))
}

// Failure tells of a step that failed. A room is not shown the step's output.
func Failure(e report.Event, private bool) string {
	var p page
	p.add("A step of %s failed: %s", labelled(e.Deployment, e.Simulated), located(e.Machine, e.Title))
	if private {
		p.add("%s", e.Text)
		p = append(p, e.Tail[max(len(e.Tail)-8, 0):]...)
	}
	return p.String()
}

// Result says how a run ended. A room is not told how to sign in, nor shown an operation's output.
func Result(run *progress.Run, output []string, private bool) string {
	var p page
	name, took := labelled(run.Deployment, run.Simulated), run.Elapsed(run.Ended).Round(time.Second)
	switch {
	case run.Rollback != 0:
		return "The change of " + name + " failed, so its previous values are being put back."
	case run.Plan.Errand != "":
		p.add("%s: %s, after %s.", labelled(run.Plan.Title, run.Simulated), run.State, took)
		if private && run.Plan.Errand == report.BackingUp && run.State == report.RunDone {
			p.add("It is on Lipari's host, as %s. Keep a copy elsewhere.", run.Plan.Backup.File)
		}
		if private {
			p = append(append(p, output...), run.Message)
		}
		return strings.TrimSpace(p.String())
	case run.State != report.RunDone:
		p.add("The run of %s did not finish (%s).", name, run.State)
		if again := "retry"; private {
			if run.Plan.Removal {
				again = "down"
			}
			p.add("%s\nSay \"logs %s\" for more, or \"%s %[2]s\" to carry on.", run.Message, run.Deployment, again)
		}
		return p.String()
	case run.Plan.Removal:
		return name + " is removed."
	case run.Plan.RollbackOf != 0:
		return name + " has its previous values again. The change was not made."
	}
	p.add("%s is ready, after %s.", name, took)
	for _, e := range run.Endpoints {
		p.add("%s: %s", e.Service, e.URL)
	}
	for _, o := range run.Outputs {
		if private && !o.Secret {
			p.add("%s: %s", o.Name, o.Value)
		}
	}
	for _, login := range run.Logins {
		if private && login.Secret {
			p.add("%s: on Lipari's host, run \"lipari secret %s %[1]s\"", login.Name, run.Deployment)
		} else if private {
			p.add("%s: %s", login.Name, login.Value)
		}
	}
	return p.String()
}

// Log gives the last lines of a run's log.
func Log(run report.Run, events []report.Event) string {
	const maxLines = 40
	var lines page
	var state progress.Run
	for _, e := range events {
		state.Apply(e)
		if step := state.Step(e.Step); step == nil || !step.Notable() {
			continue
		}
		at, title := e.Time.UTC().Format(time.TimeOnly), located(e.Machine, e.Title)
		switch e.Kind {
		case report.StepDone:
			lines.add("%s done: %s", at, title)
		case report.StepFailed:
			lines.add("%s FAILED: %s: %s", at, title, e.Text)
			lines = append(lines, e.Tail...)
		default:
		}
	}
	var p page
	p.add("Run %d of %s, by %s: %s. Times are in UTC.", run.ID, labelled(run.Deployment, state.Simulated), run.By(), cmp.Or(state.Message, run.State))
	if hidden := len(lines) - maxLines; hidden > 0 {
		p.add("(\"lipari logs %s\" has the %s before these.)", run.Deployment, units.Count(hidden, "line"))
		lines = lines[hidden:]
	}
	return append(p, lines...).String()
}
