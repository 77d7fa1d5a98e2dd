package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// How many failures are shown in full, and how many steps that were not run are named.
const (
	fewFailures = 3
	fewSkipped  = 5
)

// Success announces a run that did all its steps.
func Success(run *progress.Run, width int) []text.Line {
	outcome, took := " is ready", text.Faint("took "+duration(run.Elapsed(run.Ended)))
	switch {
	case run.Plan.Errand != "":
		return text.Hang(width, text.Good("✓ "), text.Dotted(text.Strong(run.Plan.Title+": done"), took, Simulated(run.Simulated)))
	case run.Plan.Removal:
		outcome = " is removed"
	case len(run.Steps) == 0:
		outcome, took = " is up to date", text.Line{}
	}
	return text.Hang(width, text.Good("✓ "), text.Dotted(text.Strong(run.Deployment+outcome), took, Simulated(run.Simulated)))
}

// NextSteps says how to use what a run has deployed.
func NextSteps(run *progress.Run, width int, command Commander) []text.Line {
	if run.Plan.Removal || run.Plan.Errand != "" {
		return nil
	}
	return slices.Concat(unwatchedRecords(run.DNSRecords, width), outputs(run.Deployment, run.Outputs, width, command), logins(run.Deployment, run.Logins, width, command), section("Later", text.Table(width, margin, [][]text.Line{
		{text.Accent(command("status", run.Deployment)), text.Faint("checks on it")},
		{text.Accent(command("down", run.Deployment)), text.Faint("removes it")},
	})))
}

// Failure explains a run that did not finish. again is the command that carries on.
func Failure(run *progress.Run, width int, again string, command Commander) []text.Line {
	counts := run.Counts()
	verdict := text.Dotted(text.Strong(Heading(run)+": "+run.State),
		text.Plainf("%d of %s done", counts.Done, units.Count(counts.Total, "step")), simulatedMark(run.Simulated))
	advice := []text.Line{verdict}
	if run.State == report.RunFailed && (run.Counts().Failed == 0 || strings.Contains(run.Message, report.NotRolledBack)) {
		advice = append(advice, text.Split(text.Plain, run.Message)...)
	}
	next := "What is done is kept. To carry on from here: "
	if run.Plan.Errand != "" {
		next = "To start again: "
	}
	advice = append(advice, text.Join(text.Plain(next), text.Accent(again)))
	return slices.Concat(FailedSteps(run, width, command),
		section("Cut short", stepList(run.StepsIn(progress.CutShort), width)),
		section("Not run", stepList(run.StepsIn(progress.Skipped), width)),
		[]text.Line{{}},
		text.Hang(width, text.Bad("✗ "), advice...))
}

// RollingBack explains a failed run whose change is being taken back.
func RollingBack(run *progress.Run, width int, command Commander) []text.Line {
	return slices.Concat(FailedSteps(run, width, command), []text.Line{{}},
		text.Hang(width, text.Caution("! "), text.Strong("The change has stopped. Putting the previous values back.")), []text.Line{{}})
}

// RolledBack announces a rollback that did all its steps.
func RolledBack(run *progress.Run, width int) []text.Line {
	return slices.Concat([]text.Line{{}}, text.Hang(width, text.Bad("✗ "),
		text.Dotted(text.Strong("The change failed, and "+run.Deployment+" has its previous values again"), Simulated(run.Simulated)),
		text.Plain("The design still asks for the change. To look at the failure in place, run it with --no-rollback.")))
}

// FailedSteps shows the steps of a run that failed, with their last output.
func FailedSteps(run *progress.Run, width int, command Commander) []text.Line {
	var lines []text.Line
	failed := run.StepsIn(progress.Failed)
	shown := min(len(failed), fewFailures)
	for _, step := range failed[:shown] {
		lines = append(lines, failedStep(run, step, width, command)...)
	}
	return append(lines, section("Also failed", stepList(failed[shown:], width))...)
}

func failedStep(run *progress.Run, step *progress.Step, width int, command Commander) []text.Line {
	title := text.Dotted(text.Strong(step.Title), text.Plain(step.Machine))
	lines := slices.Concat([]text.Line{{}},
		text.Hang(width, text.Bad("Failed: "), title),
		text.Indent(width, margin, text.Split(text.Plain, step.Cause)...))
	for _, line := range step.Tail {
		lines = append(lines, text.Join(text.Faint("  │ "), text.Plain(line)))
	}
	logs := command("logs", run.Deployment, "--step", strconv.Itoa(step.ID))
	return append(lines, text.Indent(width, margin, text.Join(text.Faint("All its output: "), text.Accent(logs)))...)
}

func stepList(all []*progress.Step, width int) []text.Line {
	lines := text.Table(width, margin, each(all[:min(len(all), fewSkipped)], func(s *progress.Step) []text.Line {
		return []text.Line{text.Faint(s.Machine), text.Plain(s.Title)}
	}))
	if len(all) > fewSkipped {
		lines = append(lines, text.Indent(width, margin, text.Faintf("and %d more", len(all)-fewSkipped))...)
	}
	return lines
}
