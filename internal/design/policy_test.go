package design_test

import (
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/design"
)

const withPolicy = `services: [runner]
policy:
  semantics: FunLess
  workers: [runner, {service: gpu, capacity: 8}]
  capacity: 4
  controllers: [{name: east, zone: a}]
  functions: [{name: Report, tag: Internal, size: 2}]
  properties:
    - {name: 'it: runs', can: {any: [{runs: Internal, on: [], not_on: gpu, min: 2}, {not: {blocked: Report}}]}}
`

func TestAPolicySurvivesMarshal(t *testing.T) {
	d, err := design.Parse("site.yaml", []byte(withPolicy+"  script: {file: app.yaml}\n"))
	if err != nil {
		t.Fatal(err)
	}
	designs := []*design.Design{d}
	for _, script := range []string{"- a:\n  - workers: *  # all\n\n    affinity: [! b]", "  - a: x\n  \n", "\n# c\n- a: x", "- a: x\t# tab\n"} {
		designs = append(designs, d.WithScript(script))
	}
	for _, d := range designs {
		text := string(d.Marshal())
		again, err := design.Parse("site.yaml", []byte(text))
		if err != nil || again.Policy.Script != d.Policy.Script || again.Policy.File != d.Policy.File || string(again.Marshal()) != text {
			t.Errorf("%v\n%s", err, text)
		}
		for _, kept := range []string{"funless", "[runner, {service: gpu, capacity: 8}]", "capacity: 4", "zone: a", "size: 2", "on: [], not_on: [gpu], min: 2", "{blocked: Report}"} {
			if !strings.Contains(text, kept) {
				t.Errorf("%q is lost from:\n%s", kept, text)
			}
		}
	}
}

func TestAScriptIsNeverReadAsPartOfTheDesignsYAML(t *testing.T) {
	for _, script := range []string{"  script:\n    - a: [{workers: [w], affinity: [! b]}]\n", "  script: app.yaml\n"} {
		if _, err := design.Parse("site.yaml", []byte(withPolicy+script)); err == nil || !strings.Contains(err.Error(), `write "script: |"`) {
			t.Errorf("%s: %v", script, err)
		}
	}
}
