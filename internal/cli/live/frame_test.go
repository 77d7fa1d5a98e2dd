package live

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
)

// crowd is a run in which the last machine has failed, the one before it is working, and all the
// others wait for that one.
func crowd(machines int) *progress.Run {
	plan := report.Plan{Simulated: true}
	for id := 1; id <= machines; id++ {
		step := report.Step{ID: id, Machine: fmt.Sprint("m", id), Title: fmt.Sprint("Start a rather long-named service ", id)}
		if id < machines-1 {
			step.After = []int{machines - 1}
		}
		plan.Steps = append(plan.Steps, step)
	}
	var run progress.Run
	for i, e := range []report.Event{
		{Kind: report.RunStarted, Plan: &plan},
		{Kind: report.StepStarted, Step: machines - 1},
		{Kind: report.StepOutput, Step: machines - 1, Text: "\x1b[2J"},
		{Kind: report.StepFailed, Step: machines},
	} {
		e.Seq, e.Deployment = int64(i+1), "farm"
		run.Apply(e)
	}
	return &run
}

func TestAFrameFitsAnyTerminalAndStaysLabelled(t *testing.T) {
	for _, machines := range []int{3, 40} {
		run := crowd(machines)
		for _, width := range []int{12, 30, 49, 50, 79, 140} {
			for height := 2; height < 30; height++ {
				lines := frame{run: run, width: width, height: height}.lines()
				if len(lines) > height || !strings.Contains(lines[0].String(), "simulated") {
					t.Fatalf("%dx%d: got %q", width, height, lines)
				}
				for _, line := range lines {
					if line.Width() > width {
						t.Fatalf("%dx%d: %q is too wide", width, height, line)
					}
				}
			}
		}
	}
}

func TestACrowdedFrameShowsWhatMattersFirst(t *testing.T) {
	lines := frame{run: crowd(1000), width: 100, height: 6}.lines()
	for i, want := range []string{"Deploying farm", "m1000  failed: Start", `service 999 · \x1b[2J`, "m1     waits for m999: Start", "997 more: 997 waiting", "0/1000 steps · 1 failed"} {
		if !strings.Contains(lines[i].String(), want) {
			t.Errorf("line %d is %q, want %q in it", i, lines[i], want)
		}
	}
}
