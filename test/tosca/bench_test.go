package tosca_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/tosca"
)

const functions = 1000

// manyFunctions has a bucket and a queue for every ten functions. Each function has code, an event
// from its bucket and the right to send to its queue.
func manyFunctions(t testing.TB) string {
	var text strings.Builder
	text.WriteString(header + "imports: [lipari-profile.yaml]\ntopology_template:\n  node_templates:\n")
	for i := range functions {
		if i%10 == 0 {
			fmt.Fprintf(&text, "    bucket%d:\n      type: lipari.nodes.S3Bucket\n    queue%[1]d:\n      type: lipari.nodes.SqsQueue\n", i/10)
		}
		fmt.Fprintf(&text, `    function%d:
      type: lipari.nodes.LambdaFunction
      properties: {timeout: 10}
      artifacts:
        code: {type: lipari.artifacts.Files, file: code}
      requirements:
        - uses: queue%d
        - triggered_by:
            node: bucket%[2]d
            relationship:
              type: lipari.relationships.S3BucketEvent
              properties: {type: put, prefix: folder%[1]d/}
`, i, i/10)
	}
	return write(t, "functions.yaml", text.String(), "code/index.js", "exports.handler = async () => 1\n")
}

func BenchmarkCheckThousandFunctions(b *testing.B) {
	r, file := rehearse(b), manyFunctions(b)
	for b.Loop() {
		_, err := tosca.Load(b.Context(), file, tosca.Options{Profiles: r.TOSCAProfile()})
		must(b, err)
	}
}

// This covers all that lies between the file and its plan: checking, translating, filling, ordering
// and rendering every step.
func BenchmarkCheckAndPlanThousandFunctions(b *testing.B) {
	r, file := rehearse(b), manyFunctions(b)
	for b.Loop() {
		if p := r.plan(file); len(p.Report.Bindings) != 2*functions {
			b.Fatalf("the plan has %d bindings", len(p.Report.Bindings))
		}
	}
}
