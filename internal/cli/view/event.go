package view

import (
	"time"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// A Log words the events of one run as lines that stand alone, for files and for grep.
type Log struct {
	Run *progress.Run
	// Output includes what steps print, and the bookkeeping steps.
	Output bool

	machineWidth int
}

// Lines words an event that has been applied to the run.
func (l *Log) Lines(e report.Event) []text.Line {
	stamp := l.stamp(e)
	switch e.Kind {
	case report.RunStarted:
		return []text.Line{text.Join(stamp, text.Strong(Heading(l.Run)),
			text.Plainf(": run %d of %s, %s", e.Run, e.Time.Local().Format(time.DateOnly), units.Count(l.Run.Counts().Total, "step")))}
	case report.RunEnded:
		ending := text.Plainf("Run %d %s after %s", e.Run, e.State, duration(l.Run.Elapsed(e.Time)))
		return []text.Line{text.Join(stamp, text.Separate(text.Plain(": "), ending, text.Plain(e.Text)))}
	}
	step := l.Run.Step(e.Step)
	if step == nil {
		return nil
	}
	return each(l.stepLines(e, step), func(line text.Line) text.Line { return text.Join(l.label(e, step), line) })
}

func (l *Log) stepLines(e report.Event, step *progress.Step) []text.Line {
	title := text.Plain(step.Title)
	switch {
	case e.Kind == report.StepOutput && l.Output:
		return []text.Line{text.Join(text.Faint("      | "), text.Plain(e.Text))}
	case !step.Notable() && !l.Output:
	case e.Kind == report.StepStarted:
		return []text.Line{text.Join(text.Accent("start   "), title)}
	case e.Kind == report.StepWaiting:
		return []text.Line{text.Join(text.Faint("busy    "), title, text.Plain(": "+e.Text))}
	case e.Kind == report.StepDone:
		return []text.Line{text.Join(text.Good("done    "), title, text.Faint(" ("+duration(step.Elapsed(e.Time))+")"))}
	case e.Kind == report.StepFailed && step.State == progress.CutShort:
		return []text.Line{text.Join(text.Caution("stopped "), title)}
	case e.Kind == report.StepFailed:
		return []text.Line{text.Join(text.Bad("failed  "), title, text.Plain(": "+e.Text))}
	case e.Kind == report.StepSkipped && l.Output:
		return []text.Line{text.Join(text.Caution("not run "), title, text.Plain(": "+e.Text))}
	}
	return nil
}

// Wait says what a machine is left waiting for once one of its steps is done.
func (l *Log) Wait(e report.Event) []text.Line {
	if step := l.Run.Step(e.Step); e.Kind != report.StepDone || step == nil || step.Quiet {
		return nil
	}
	m := l.Run.Machine(e.Machine)
	if m.State != progress.Waiting {
		return nil
	}
	return []text.Line{text.Join(l.label(e, m.Step), text.Faint(WaitCause(m)))}
}

func (l *Log) stamp(e report.Event) text.Line {
	stamp := text.Faint(e.Time.Local().Format(time.TimeOnly) + " ")
	if l.Run.Simulated {
		return text.Join(stamp, text.Caution("[simulated] "))
	}
	return stamp
}

func (l *Log) label(e report.Event, step *progress.Step) text.Line {
	return text.Join(l.stamp(e), text.Plain(step.Machine).Pad(l.machineColumn()), text.Faintf(" #%-3d ", step.ID))
}

func (l *Log) machineColumn() int {
	if l.machineWidth == 0 {
		for _, step := range l.Run.Steps {
			l.machineWidth = max(l.machineWidth, len(step.Machine))
		}
	}
	return l.machineWidth
}

// Heading says what a run is for.
func Heading(run *progress.Run) string {
	switch {
	case run.Plan.Errand != "":
		return run.Plan.Title
	case run.Plan.RollbackOf != 0:
		return "Putting back the previous values of " + run.Deployment
	case run.Plan.Removal:
		return "Removing " + run.Deployment
	case run.Plan.Existing:
		return "Changing " + run.Deployment
	}
	return "Deploying " + run.Deployment
}

// WaitCause names the step for which a waiting machine waits.
func WaitCause(m progress.Machine) string {
	if m.Awaited.Machine == "" || m.Awaited.Machine == m.Name {
		return "waits for: " + m.Awaited.Title
	}
	return "waits for " + m.Awaited.Machine + ": " + m.Awaited.Title
}
