package policy_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/policy"
)

func TestKubernetesAffinity(t *testing.T) {
	script, scenario := parse(t, `
- a: [{workers: [w, *edge], affinity: [b, !c]}]
- c: [{workers: *, affinity: [!a]}]
- b: [{workers: *}]
`, "workers: [{name: w, count: 2, capacity: 1}]\nfunctions: [{name: f, tag: a}]\nproperties: [can: {runs: a}]")
	patches, err := script.Kubernetes(scenario, policy.Formal)
	if err != nil {
		t.Fatal(err)
	}
	documents := strings.Split(patches, "---\n")
	_, got, _ := strings.Cut(documents[0], "\n")
	want := `spec:
  template:
    metadata:
      labels:
        app-tag: "a"
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: "edge", operator: Exists}
              - matchExpressions:
                  - {key: kubernetes.io/hostname, operator: In, values: ["w-1", "w-2"]}
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels: {app-tag: "b"}
              namespaceSelector: {}
              topologyKey: kubernetes.io/hostname
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels: {app-tag: "c"}
              namespaceSelector: {}
              topologyKey: kubernetes.io/hostname
`
	if diff := cmp.Diff(want, got); diff != "" || len(documents) != 3 || strings.Contains(documents[1], "nodeAffinity") {
		t.Errorf("%s\n%s", diff, patches)
	}
}

func TestKubernetesRefusesWhatDoesNotMapExactly(t *testing.T) {
	const others = "\n- b: [{workers: *}]\n- c: [{workers: *}]"
	for text, want := range map[string]string{
		"[{workers: [w1]}, {workers: [w2]}]":                          "several blocks",
		"[{workers: [w1]}]\n- default: [{workers: *}]":                "followup: default",
		"[{workers: [w1, w2], strategy: best_first}]":                 "best_first",
		"[{workers: [{set: edge, strategy: best_first}]}]":            "best_first",
		"[{workers: *, invalidate: capacity_used 50%}]":               "capacity_used",
		"[{workers: *, invalidate: {max_concurrent_invocations: 2}}]": "max_concurrent_invocations",
		"[{workers: *, affinity: [!b]}]":                              `one-way anti-affinity "!b" of a`,
		"[{workers: *, affinity: [a]}]":                               "self-affinity",
		"[{workers: *, affinity: [b, c]}]":                            "two tags",
		"[{workers: *, controller: east}]":                            "controller",
		"[{workers: [wörker]}]":                                       `the name "wörker"`,
	} {
		script, _ := parse(t, "- a: "+text+others, fiveTests(t))
		if patches, err := script.Kubernetes(nil, policy.Formal); err == nil || patches != "" ||
			!strings.HasPrefix(err.Error(), "script.yaml:1:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %s", text, err, want)
		}
	}
}

func TestKubernetesLabelsAPartnerThatTakesDefault(t *testing.T) {
	script, _ := parse(t, "- default: [{workers: *}]\n- a: [{workers: *, affinity: [b]}, {followup: fail}]", fiveTests(t))
	if patches, err := script.Kubernetes(nil, policy.Formal); err != nil || !strings.Contains(patches, "labels:\n        app-tag: \"b\"") {
		t.Errorf("%v\n%s", err, patches)
	}
}
