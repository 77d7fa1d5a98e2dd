package tosca

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

// repeat writes a line n times, with the line's number and the next for its verbs.
func repeat(n int, line string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, line+"\n", i, i+1)
	}
	return b.String()
}

func TestSmallFilesThatExpandAreRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("works up to each limit")
	}
	for name, c := range map[string]struct{ text, want string }{
		"aliases":  {simple + "dsl_definitions:\n a0: &a0 [x]\n" + repeat(40, " a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d]"), "aliases written out"},
		"nesting":  {simple + "metadata: " + strings.Repeat("[", 200) + strings.Repeat("]", 200), "limit of 100 levels"},
		"ancestry": {simple + "node_types:\n" + repeat(200, " t%d: {derived_from: t%d}") + " t200: {}", "limit of 100 levels"},
		"defaults": {simple + "data_types:\n" + repeat(60, " t%[1]d: {properties: {a: {type: t%[2]d, default: {}}, b: {type: t%[2]d, default: {}}}}") + " t60: {}", "defaults written out"},
		"endless":  {simple + "data_types: {t: {properties: {next: {type: t, default: {}}}}}", "defaults written out"},
		"strings": {simple + "node_types: {T: {properties: {p: {type: string}}}}\ntopology_template:\n node_templates:\n" +
			repeat(60, "  n%[1]d: {type: T, properties: {p: {concat: [get_property: [n%[2]d, p], get_property: [n%[2]d, p]]}}}") + "  n60: {type: T, properties: {p: ab}}", "functions and defaults written out"},
		"lists": {simple + "node_types: {T: {properties: {p: {type: list}}}}\ntopology_template:\n node_templates:\n" +
			repeat(60, "  n%[1]d: {type: T, properties: {p: [get_property: [n%[2]d, p], get_property: [n%[2]d, p]]}}") + "  n60: {type: T, properties: {p: [a]}}", "functions and defaults written out"},
		"inputs": {simple + "topology_template: {inputs: {a: {default: {get_input: a}}}}", "depends on itself"},
		"heirs": {simple + "node_types:\n T:\n  properties:\n" + repeat(5000, "   p%[1]d: {type: string, default: v%[2]d}") +
			"topology_template:\n node_templates:\n" + repeat(20_000, "  n%d: {type: T, description: d%d}"), "inheritance written out"},
		"entities": {`<!DOCTYPE d [<!ENTITY a "aa">]><Definitions>&a;</Definitions>`, "XML's own entities"},
		"elements": {strings.Repeat("<a>", 200), "limit of 100 levels"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := LoadBytes(t.Context(), "t.yaml", []byte(c.text), Options{})
			wantError(t, err, c.want)
		})
	}
}

func FuzzLoad(f *testing.F) {
	names, _ := filepath.Glob("testdata/*valid/*")
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Add(zipOf(f, csarFiles))
	f.Add(tarOf(f, csarFiles))
	f.Fuzz(func(t *testing.T, data []byte) { checkVerdict(t, data) })
}

func FuzzMeta(f *testing.F) {
	f.Add(meta + "Other-Definitions: a \"b c\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		checkVerdict(t, zipOf(t, map[string]string{"TOSCA.meta": text, "Definitions/main.yaml": simple, "a": simple}))
	})
}

// checkVerdict demands problems that say where they are, or else a template that can be used.
func checkVerdict(t *testing.T, data []byte) {
	t.Helper()
	template, err := LoadBytes(t.Context(), "t", data, Options{})
	for _, p := range problemsOf(t, err) {
		if p.At.File == "" || p.Message == "" {
			t.Errorf("the problem %q has no position or no message, in:\n%s", p, data)
		}
	}
	if err != nil {
		return
	}
	e := &model.Evaluator{Template: template}
	for _, n := range template.Nodes {
		for _, p := range n.Properties {
			if _, err := e.Property(p, model.Scope{Node: n}); err != nil && len(problemsOf(t, err)) == 0 {
				t.Errorf("%s fails without a problem", p.Name)
			}
		}
		for _, r := range n.Requirements {
			if _, meets := e.Meets(n, r); meets {
				t.Errorf("%s meets its own requirement", n.Name)
			}
		}
	}
}

const serverless = simple + `node_types:
  Bucket:
    derived_from: ObjectStorage
    requirements: [event: {capability: Endpoint, relationship: Event, occurrences: [0, UNBOUNDED]}]
  Function:
    properties:
      runtime: {type: string, constraints: [valid_values: [nodejs, python]]}
      memory: {type: scalar-unit.size, default: 128 MB, constraints: [in_range: [128 MB, 10 GB]]}
      environment: {type: map, entry_schema: string}
    capabilities: {call: Endpoint}
relationship_types:
  Event: {derived_from: ConnectsTo, properties: {events: {type: list, entry_schema: string}}}
topology_template:
 node_templates:
`

func BenchmarkCheck1000FunctionsWithEvents(b *testing.B) {
	data := []byte(serverless + repeat(1000, `  function%[1]d:
   type: Function
   properties: {runtime: nodejs, memory: 256 MB, environment: {BUCKET: {get_property: [bucket%[1]d, name]}}}
  bucket%[1]d:
   type: Bucket
   properties: {name: b%[2]d}
   requirements: [event: {node: function%[1]d, relationship: {type: Event, properties: {events: [put]}}}]`))
	b.ReportAllocs()
	for b.Loop() {
		if template, err := LoadBytes(b.Context(), "t.yaml", data, Options{}); err != nil || len(template.Nodes) != 2000 {
			b.Fatal(err)
		}
	}
}
