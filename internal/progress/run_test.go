package progress_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// site has a web server on m1 that needs a database on m2, through a quiet binding.
var site = report.Plan{
	Machines: []report.Machine{
		{Name: "m1", Instances: []report.Instance{{Name: "web-1", State: "active"}}},
		{Name: "m2", Instances: []report.Instance{{Name: "db-1", State: "active"}, {Name: "cache-1", State: "active"}}},
	},
	Steps: []report.Step{
		{ID: 1, Machine: "m1", Do: "boot"},
		{ID: 2, Machine: "m2", Do: "change", Instance: "db-1", From: "installed", To: "active"},
		{ID: 3, Machine: "m2", Do: "bind", Quiet: true, After: []int{2}},
		{ID: 4, Machine: "m1", Do: "change", Instance: "web-1", From: "absent", To: "active", After: []int{1, 3}},
	},
}

// events reads a script such as "started:1 done:1 ended:failed", one event a second.
func events(plan *report.Plan, script string) []report.Event {
	all := []report.Event{{Seq: 1, Time: epoch, Kind: report.RunStarted, Plan: plan}}
	for i, word := range strings.Fields(script) {
		kind, subject, _ := strings.Cut(word, ":")
		e := report.Event{Seq: int64(i + 2), Time: epoch.Add(time.Duration(i+1) * time.Second), Kind: report.EventKind("step-" + kind), Text: word}
		if _, err := fmt.Sscan(subject, &e.Step); err != nil {
			e.Kind, e.State = report.RunEnded, subject
		}
		all = append(all, e)
	}
	return all
}

func replay(plan *report.Plan, script string) *progress.Run {
	var run progress.Run
	for _, e := range events(plan, script) {
		run.Apply(e)
	}
	return &run
}

func describe(m progress.Machine) string {
	s := string(m.State)
	if m.Step != nil {
		s += fmt.Sprint(" ", m.Step.ID)
	}
	if m.Awaited != nil {
		s += fmt.Sprint(" for ", m.Awaited.ID)
	}
	return s
}

func TestEachMachineSaysWhatItDoesOrWaitsFor(t *testing.T) {
	for script, want := range map[string]string{
		"":                                       "queued 1, queued 2",
		"started:1 started:2":                    "working 1, working 2",
		"started:1 started:2 done:1":             "waiting 4 for 2, working 2",
		"done:1 done:2 started:3":                "waiting 4 for 3, working 3",
		"done:1 done:2 done:3":                   "queued 4, done",
		"done:1 failed:2 skipped:3 skipped:4":    "stopped 4, failed 2",
		"done:1 started:2 ended:interrupted":     "stopped 4, stopped 2",
		"done:1 done:2 done:3 done:4 ended:done": "done, done",
	} {
		machines := replay(&site, script).Machines()
		if got := describe(machines[0]) + ", " + describe(machines[1]); got != want {
			t.Errorf("after %q: got %s, want %s", script, got, want)
		}
	}
}

func TestBookkeepingCountsOnlyWhenItFails(t *testing.T) {
	for script, want := range map[string]progress.Counts{
		"done:2 done:3 started:1":   {Total: 3, Done: 1, Running: 1},
		"done:2 failed:3 skipped:4": {Total: 4, Done: 1, Failed: 1, Skipped: 1},
	} {
		if got := replay(&site, script).Counts(); got != want {
			t.Errorf("after %q: got %+v, want %+v", script, got, want)
		}
	}
}

func TestInstancesShowTheStateReachedNotTheGoal(t *testing.T) {
	for script, want := range map[string]string{"started:2": "installed", "failed:2": "installed", "done:2": "active"} {
		instances := replay(&site, script).Machine("m2").Instances
		if instances[0].State != want || instances[1].State != "active" {
			t.Errorf("after %q: got %+v, want db-1 %s and cache-1 untouched", script, instances, want)
		}
	}
}

func TestReplayedEventsChangeNothing(t *testing.T) {
	run := replay(&site, "started:1 done:1")
	for _, e := range events(&site, "started:1") {
		run.Apply(e)
	}
	if len(run.Steps) != len(site.Steps) || run.Step(1).State != progress.Done {
		t.Errorf("got %d steps, the first %s", len(run.Steps), run.Step(1).State)
	}
}

func TestANewActivityReplacesStaleOutput(t *testing.T) {
	step := replay(&site, "started:1 output:1 waiting:1").Step(1)
	if step.Activity != "waiting:1" || step.Output != "" {
		t.Errorf("got activity %q and output %q", step.Activity, step.Output)
	}
}

func TestTheClockStopsWithTheRun(t *testing.T) {
	later := epoch.Add(time.Hour)
	if got := replay(&site, "started:1").Elapsed(later); got != time.Hour {
		t.Errorf("under way: got %v", got)
	}
	if got := replay(&site, "started:1 ended:cancelled").Elapsed(later); got != 2*time.Second {
		t.Errorf("ended: got %v", got)
	}
}

func BenchmarkAThousandMachines(b *testing.B) {
	var plan report.Plan
	for id := 1; id <= 10_000; id++ {
		plan.Steps = append(plan.Steps, report.Step{ID: id, Machine: fmt.Sprint("m", id%1000), After: []int{id - 1}})
	}
	run := replay(&plan, "started:1")
	for b.Loop() {
		run.Machines()
	}
}
