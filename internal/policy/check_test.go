package policy_test

import (
	"context"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/policy"
)

const twoWorkers = `workers:
  - {name: w1, capacity: 2, labels: [edge]}
  - {name: w2, capacity: 2}
functions: [{name: f, tag: a}, {name: g, tag: b}]
properties:
`

func TestWarnings(t *testing.T) {
	const b = "- b: [{workers: [w1]}]\n"
	for script, want := range map[string]string{
		b + "- a: [{workers: [w2]}]":                                 "",
		b + "- a: [{workers: [w1, ww2]}]":                            `script.yaml:2:22: there is no worker "ww2", so it is skipped; did you mean "w2"?`,
		b + "- a: [{workers: [w1, edge]}]":                           `write "- set: edge"`,
		b + "- a: [{workers: [w1, *core]}]":                          `no worker has the label "core"`,
		b + "- a: [{workers: [w1], affinity: [!z]}]":                 `2:34: no function has the tag "z"`,
		b + "- a: [{workers: [w1]}]\n- z: [{workers: [w1]}]":         `3:3: no function has the tag "z", so its blocks never apply`,
		b + "- a: [{workers: [w1], affinity: [a]}]":                  "a[0] can never apply: none of its workers can ever meet its affinity",
		b + "- a: [{workers: [w2], affinity: [b]}]":                  "a[0] can never apply",
		b + "- a: [{workers: [w1], affinity: [b, !b]}]":              "it both wants and avoids a tag",
		b + "- a: [{workers: [w1], invalidate: capacity_used 10%}]":  "ever has room within its limits",
		b + "- a: [{workers: '*'}, {workers: [w2]}]":                 "a[1] can never apply: whenever it has a valid worker, so has a block before it",
		b + "- a: [{workers: '*', affinity: [!a]}, {workers: [w2]}]": "",
		b: "f is always refused",
		b + "- a: [{workers: [w2]}]\n- default: [{workers: '*'}]": `2:3: the verdict on "apart" rests on the omitted followup of a`,
	} {
		got := check(t, script, twoWorkers+"  - {name: apart, never: {together: [a, b]}}", policy.Formal).Warnings.Error()
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\nwarns %q, want %q", script, got, want)
		}
	}
}

func TestFunLessFailsWhereThePaperFallsBack(t *testing.T) {
	r := check(t, bank(t, "first"), fiveTests(t), policy.FunLess)
	if marks(r) != "PFPPP" || !strings.Contains(r.Warnings.Error(), "FunLess may read it without enforcing it") {
		t.Errorf("%s, with warnings %v", marks(r), r.Warnings)
	}
}

func TestAControllerMayBeDown(t *testing.T) {
	const idle = "  - never: {all: [{blocked: f}, {not: {runs: a}}, {not: {runs: b}}]}\n"
	for _, c := range []struct{ tolerance, zones, want string }{
		{"all", "", "P"}, {"none", "", "F"}, {"same", "", "F"}, {"same", "controllers: [{name: east, zone: edge}]", "P"},
	} {
		r := check(t, "- a: [{workers: '*', controller: east, topology_tolerance: "+c.tolerance+"}]", twoWorkers+idle+c.zones, policy.Formal)
		if marks(r) != c.want || !strings.Contains(r.Assumptions[0], "may be down") || c.want == "F" && fmt.Sprint(r.Results[0].Down) != "[east]" {
			t.Errorf("%+v: %+v", c, r)
		}
	}
}

// roomy has capacities in megabytes, so that a worker has far too many states to list.
func roomy(properties string) string {
	text := "workers: [{name: w, count: 20, capacity: 16384}]\nfunctions:\n"
	for i := range 12 {
		text += fmt.Sprintf("  - {name: f%d, tag: t%d, size: %d}\n", i, i, 64+i)
	}
	return text + "properties:\n" + properties
}

const roomyScript = "- default: [{workers: '*', affinity: [!t0]}]\n- t0: [{workers: '*', affinity: [!t1, t2]}, {followup: fail}]\n"

func TestLargeCapacitiesAreNoObstacle(t *testing.T) {
	r := check(t, roomyScript, roomy(`
  - never: {together: [t0, t1]}
  - can: {together: [t0, t5, t5]}
  - can: {all: [{blocked: f3}, {not: {runs: t0}}]}
  - can: {all: [{spread: t1, min: 12}, {spread: t0, min: 9}]}
  - can: {all: [{spread: t1, min: 12}, {spread: t0, min: 8}]}
`), policy.Formal)
	if marks(r) != "PPPFP" {
		t.Errorf("%s, want PPPFP", marks(r))
	}
}

func TestALimitIsNeverAPass(t *testing.T) {
	// The smaller function fits wherever the larger does, but to see that takes every state.
	script, scenario := parse(t, roomyScript, roomy("  - never: {all: [{blocked: f3}, {not: {blocked: f4}}]}\n"))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	r, err := policy.Check(ctx, script, scenario, policy.Formal)
	if err != nil || r.Verdict != policy.Undecided || r.Results[0].Holds || r.Results[0].Trace != nil {
		t.Fatalf("%+v, %v", r, err)
	}
	if report, err := r.JUnit("s"); err != nil || !strings.Contains(string(report), `<error type="undecided"`) {
		t.Errorf("%s, %v", report, err)
	}
}

func TestJUnitKeepsNamesAsText(t *testing.T) {
	r := check(t, "- default: [{workers: '*'}]", twoWorkers+"  - {name: '<a & \"b\">', never: {runs: a}}\n  - can: {runs: b}", policy.Formal)
	report, err := r.JUnit("bank")
	if err != nil {
		t.Fatal(err)
	}
	var read struct {
		Cases []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal(report, &read); err != nil || len(read.Cases) != 2 || read.Cases[0].Name != `<a & "b">` ||
		!strings.Contains(read.Cases[0].Failure, "f (a) goes to w1") || read.Cases[1].Failure != "" {
		t.Errorf("%s, %v", report, err)
	}
}

func TestScenarioFaultsAreNamedAtTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		twoWorkers:                                                              `"properties" is missing or empty`,
		twoWorkers + "  - never: {runs: aa}":                                    `s:6:19: no function has the tag "aa"; choose from a, b`,
		twoWorkers + "  - never: {runs: a, on: [w3]}":                           `s:6:27: there is no worker or label "w3"`,
		twoWorkers + "  - never: {blocked: a}":                                  `there is no function "a"`,
		twoWorkers + "  - never: {runs: a, spread: a}":                          "runs and spread cannot share a condition",
		twoWorkers + "  - never: {spread: a, on: [w1]}":                         `"on" goes only with "runs"`,
		twoWorkers + "  - never: {runs: a, min: 0}":                             "cannot be zero",
		twoWorkers + "  - {name: x}":                                            `either "can" or "never"`,
		twoWorkers + "  - can: {runs: a}\ninitial: {w1: {f: 3}}":                "w1 starts with more than its capacity of 2",
		"workers: [{name: w}]":                                                  "\"capacity\" is missing",
		"workers: [{name: w, capacity: 1}, {name: w, capacity: 1}]":             "already used",
		"workers: [{name: w, count: 2, capacity: 1}, {name: w-2, capacity: 1}]": `"w-2" is also one of "w"`,
		"workers: [{name: w, count: 1e12, capacity: 1}]":                        "past the limit",
	} {
		if _, err := policy.ParseScenario("s", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %s", text, err, want)
		}
	}
}

func FuzzScenario(f *testing.F) {
	f.Add(fiveTests(f))
	f.Add(newWorld(1).scenario(never))
	script, _ := parse(f, bank(f, "first"), fiveTests(f))
	f.Fuzz(func(t *testing.T, text string) {
		s, err := policy.ParseScenario("s", []byte(text))
		if err != nil {
			return
		}
		written := strings.Join(s.Lines(), "\n")
		if again, err := policy.ParseScenario("s", []byte(written)); err != nil || strings.Join(again.Lines(), "\n") != written {
			t.Fatalf("%v\n%s", err, written)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := policy.Check(ctx, script, s, policy.Formal); err != nil {
			t.Fatal(err)
		}
	})
}

func TestAWorkerThatHidesALabelGetsAWarning(t *testing.T) {
	r := check(t, "- default: [{workers: [big]}]", `
workers: [{name: gpu, capacity: 1}, {name: big, capacity: 1, labels: [gpu]}]
functions: [{name: f}]
properties: [never: {runs: default, on: [gpu]}]
`, policy.Formal)
	if !strings.Contains(r.Warnings.Error(), `"gpu" is taken as the worker of that name`) {
		t.Errorf("warnings: %v", r.Warnings)
	}
}
