package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/report"
)

func fleet(machines int) *report.Plan {
	p := &report.Plan{Name: "fleet", Target: "local", Status: report.Optimal, Cost: report.Money(650 * machines)}
	for i := 1; i <= machines; i++ {
		name, instance := fmt.Sprint("m", i), fmt.Sprint("web-", i)
		p.Machines = append(p.Machines, report.Machine{Name: name, Offer: "small", System: "debian-12", Cost: 650,
			Resources: map[string]int64{"cpu": 1000, "memory": 2 << 30, "gpu": 2000},
			Used:      map[string]int64{"cpu": 500, "memory": 1 << 30, "gpu": 1000},
			Instances: []report.Instance{{Name: instance, Service: "web"}}})
		p.Steps = append(p.Steps, report.Step{ID: i, Do: "change", Service: "web", Machine: name, Title: "Start " + instance})
		p.PublicPorts = append(p.PublicPorts, report.PublicPort{Service: "web", Machine: name, Port: 80, Scheme: "http"})
	}
	return p
}

func show(t *testing.T, p *report.Plan, detail view.Detail, wants ...string) (lines int) {
	t.Helper()
	var shown string
	for _, line := range view.Plan(p, 120, detail) {
		shown += line.String() + "\n"
	}
	for _, want := range wants {
		if !strings.Contains(shown, want) {
			t.Errorf("no %q in:\n%s", want, shown)
		}
	}
	return strings.Count(shown, "\n")
}

func TestAThousandMachinesFitOnAScreen(t *testing.T) {
	if lines := show(t, fleet(1000), view.Normal, "m1 and 999 alike", "Start web-1 and 999 alike", "and 995 more", "6500 a month"); lines > 24 {
		t.Errorf("got %d lines", lines)
	}
	show(t, fleet(1000), view.Full, "m1000", "Start web-1000")
}

func TestAMachineShowsItsUse(t *testing.T) {
	show(t, fleet(1), view.Normal, "m1       small  debian-12  0.5/1  1/2 GiB  6.50  web-1 · gpu 1/2")
}

func TestAnUnprovedCostSaysHowLowItCouldBe(t *testing.T) {
	p := fleet(2)
	p.Status, p.Bound = report.Feasible, 1200
	show(t, p, view.Review, "13 a month, not proved the least: none is below 12")
}

func TestSuggestedCommandsSurviveAShell(t *testing.T) {
	if got, want := view.Command("up", "Ann's $site.yaml", "--yes"), `lipari up 'Ann'\''s $site.yaml' --yes`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
