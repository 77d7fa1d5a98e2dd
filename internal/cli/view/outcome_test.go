package view_test

import (
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
)

func TestAFailureKeepsItsOutputWhenTheRunIsThenCancelled(t *testing.T) {
	var run progress.Run
	for i, e := range []report.Event{
		{Kind: report.RunStarted, Plan: fleet(3)},
		{Kind: report.StepFailed, Step: 1, Text: "exit status 100", Tail: []string{"E: no space left", "\x1b]0;title\a"}},
		{Kind: report.StepFailed, Step: 2, Text: "cancelled"},
		{Kind: report.RunEnded, State: report.RunCancelled},
	} {
		e.Seq, e.Deployment = int64(i+1), "fleet"
		run.Apply(e)
	}
	var got strings.Builder
	for _, line := range view.Failure(&run, 80, "lipari up fleet.yaml", view.Command) {
		got.WriteString(line.String() + "\n")
	}
	const want = `
Failed: Start web-1 · m1
  exit status 100
  │ E: no space left
  │ \x1b]0;title\a
  All its output: lipari logs fleet --step 1

Cut short
  m2  Start web-2

Not run
  m3  Start web-3

✗ Deploying fleet: cancelled · 0 of 3 steps done
  What is done is kept. To carry on from here: lipari up fleet.yaml
`
	if got.String() != want {
		t.Errorf("got:%s\nwant:%s", got.String(), want)
	}
}
