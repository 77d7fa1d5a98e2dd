package main

import (
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

func TestTheCriticalPathLeavesOutWaitsThatNoEdgeAsksFor(t *testing.T) {
	plan := &report.Plan{Steps: []report.Step{{ID: 1}, {ID: 2, After: []int{1}}, {ID: 3, After: []int{1}}, {ID: 4, After: []int{2, 3}}}}
	var events []report.Event
	for i, span := range [][2]int64{{0, 2}, {2, 3}, {3, 8}, {9, 10}} {
		events = append(events,
			report.Event{Kind: report.StepStarted, Step: i + 1, Time: time.Unix(span[0], 0)},
			report.Event{Kind: report.StepDone, Step: i + 1, Time: time.Unix(span[1], 0)})
	}
	if got := criticalPath(plan, events); got != 8*time.Second {
		t.Errorf("the chain of 2, 5 and 1 seconds came to %s", got)
	}
}
