package assistant

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
)

const (
	isolatingScript = `# Cards stay in the safe.
- cards:
  - workers: *safe
    affinity:
    - ! plugins
  followup: fail
- plugins:
  - workers: *
    affinity: [!cards]
  followup: fail
`
	functionsDesign = `services:
  safe: {component: runner}
  edge: {component: runner}
  dispatcher: {}
policy:
  workers: [{service: safe, capacity: 2}, edge]
  capacity: 3
  functions: [{name: charge, tag: cards}, {name: resize, tag: plugins}]
  properties:
    - {name: cards run, can: {runs: cards}}
    - {name: isolation, never: {together: [cards, plugins]}}
    - {name: one safe, never: {spread: cards}}
    - {name: inside, never: {runs: cards, on: edge}}
`
)

func withScript(script string) string {
	return functionsDesign + "  script: |\n    " + strings.ReplaceAll(script, "\n", "\n    ")
}

func (r *rig) refusal(request Request, exit int, texts ...string) {
	r.t.Helper()
	_, err := r.Plan(r.t.Context(), request)
	if err == nil || Explain(err).Exit != exit {
		r.t.Fatalf("got %v, want the status %d", err, exit)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			r.t.Errorf("%q is not in:\n%v", text, err)
		}
	}
}

func TestAViolatedPolicyRefusesThePlan(t *testing.T) {
	r := newRig(t)
	oneWay := parse(t, withScript(strings.Replace(isolatingScript, "[!cards]", "[]", 1)))
	r.refusal(Request{Design: oneWay}, report.ExitNo, "isolation is violated", "by block plugins[0], on line 22", `add the anti-affinity "!cards"`)
	r.refusal(Request{Design: parse(t, withScript(strings.Replace(isolatingScript, "affinity: [", "afinity: [", 1)))},
		report.ExitUsage, `site.yaml:23:9: unknown key "afinity"`)
	r.refusal(Request{Design: parse(t, strings.Replace(withScript(isolatingScript), "on: edge", "on: egde", 1))}, report.ExitUsage, `did you mean "edge"`)
	r.refusal(Request{Design: parse(t, strings.Replace(withScript(isolatingScript), "2}, edge", "2}, egde", 1))}, report.ExitUsage, `no service "egde"`)
}

func TestAPolicyIsStoredDeliveredAndVerifiedAgainAfterScaling(t *testing.T) {
	r, folder := newRig(t), t.TempDir()
	script := filepath.Join(folder, "app.yaml")
	if err := os.WriteFile(script, []byte(isolatingScript), 0o600); err != nil {
		t.Fatal(err)
	}
	d, err := design.Parse(filepath.Join(folder, "site.yaml"), []byte(functionsDesign+"  script: {file: app.yaml}\n"))
	if err != nil {
		t.Fatal(err)
	}
	r.refusal(Request{Design: d}, report.ExitUsage, "cannot read its script from a file")
	p, err := r.Plan(t.Context(), Request{Design: d, Local: true})
	if err != nil || !strings.HasPrefix(p.Report.Policy, "4 of 4 properties hold, on 2 workers.") {
		t.Fatalf("%+v, %v", p, err)
	}
	if err := r.try(p); err != nil {
		t.Fatal(err)
	}
	sum := sha256.Sum256([]byte(isolatingScript))
	if r.files[machineOf(p.Report, "dispatcher-1")+"/etc/dispatcher/policy.yaml"] != hex.EncodeToString(sum[:]) {
		t.Error("the dispatcher did not get the script as it was written")
	}
	r.wantCount(`affinity: ["!plugins"]`, 1)
	r.wantCount("2 local,safe", 1)

	if err := os.Remove(script); err != nil {
		t.Fatal(err)
	}
	scaled, err := r.Scale(t.Context(), "site", "safe", 2)
	if err != nil {
		t.Fatal(err)
	}
	r.refusal(scaled, report.ExitNo, "one safe is violated", "cards runs on 2 workers at once")
	if scaled, err = r.Scale(t.Context(), "site", "edge", 2); err != nil {
		t.Fatal(err)
	}
	if p, err = r.Plan(t.Context(), scaled); err != nil {
		t.Fatal(err)
	}
	if err := r.try(p); err != nil {
		t.Fatal(err)
	}
	r.wantCount("3 edge,local", 2)
}

func TestOtherPropertiesAreAChangeThoughTheyTakeNoStep(t *testing.T) {
	r := newRig(t)
	r.up(withScript(isolatingScript))
	if !r.plan(withScript(isolatingScript)).Idle() {
		t.Error("the same design is a change")
	}
	if p := r.plan(strings.Replace(withScript(isolatingScript), "name: inside", "name: within", 1)); p.Idle() || len(p.Report.Steps) > 0 {
		t.Errorf("%+v", p.Report)
	}
}

func TestAPropertyAboutAServiceThatIsNoWorker(t *testing.T) {
	r, text := newRig(t), strings.Replace(withScript(isolatingScript), "on: edge", "on: [edge, dispatcher]", 1)
	const warning = `no worker has the label "dispatcher"`
	if warnings := strings.Join(r.plan(text).Report.Warnings, "\n"); !strings.Contains(warnings, warning) {
		t.Errorf("warnings: %s", warnings)
	}
	r.up(text)
	shown, err := r.Policy(t.Context(), PolicyOwner{Deployment: "site"})
	if err == nil {
		_, _, _, err = shown.Parse()
	}
	if err != nil {
		t.Errorf("%v, in\n%s", err, shown.Scenario)
	}
}
