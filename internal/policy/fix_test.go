package policy_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/policy"
)

func fix(t *testing.T, script, scenario string, semantics policy.Semantics) *policy.Repair {
	t.Helper()
	parsed, s := parse(t, script, scenario)
	r, err := policy.Fix(t.Context(), parsed, s, semantics)
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, script, scenario)
	}
	if r.Fixed && check(t, r.Script, scenario, semantics).Verdict != policy.Holds {
		t.Fatalf("the fix does not hold:\n%s\n%s", r.Script, scenario)
	}
	return r
}

func TestFixFindsThePapersLastScript(t *testing.T) {
	_, want, _ := strings.Cut(bank(t, "final"), "\n")
	for _, scenario := range []string{bank(t, "scenario"), strings.Replace(largeBank(t, 10_000), "- {name: one", "# ", 1)} {
		r := fix(t, bank(t, "first"), scenario, policy.Formal)
		if _, got, _ := strings.Cut(r.Script, "\n"); got != want || len(r.Edits) != 4 || !r.Fewest || strings.Contains(r.Diff, "\n-") {
			t.Errorf("%q\n%s", r.Edits, r.Diff)
		}
	}
}

func TestFixKeepsEveryTagRunning(t *testing.T) {
	// One edit would do, if internal were never to run again.
	scenario := regexp.MustCompile(`(?m)^.*(can:|GPU,).*$`).ReplaceAllString(bank(t, "scenario"), "")
	if r := fix(t, bank(t, "first"), scenario, policy.Formal); marks(check(t, r.Script, bank(t, "scenario"), policy.Formal))[:3] != "PPP" {
		t.Error(r.Diff)
	}
}

func TestFixMendsManyFaultsAtOnce(t *testing.T) {
	script, functions, properties := "- default: [{workers: '*'}]\n", "functions:\n", "properties:\n"
	for i := range 12 {
		script += fmt.Sprintf("- t%d:\n  - workers: [inside]\n", i)
		functions += fmt.Sprintf("  - {name: f%d, tag: t%d}\n", i, i)
		properties += fmt.Sprintf("  - never: {runs: t%d, on: outside}\n", i)
	}
	r := fix(t, script, "workers: [{name: inside, capacity: 2}, {name: outside, capacity: 2}]\n"+functions+properties, policy.Formal)
	if len(r.Edits) != 12 || !r.Fewest {
		t.Errorf("%s %q", r.Summary, r.Edits)
	}
}

func TestFixNamesWhatPullsApart(t *testing.T) {
	for extra, want := range map[string][]string{
		"{name: x, can: {together: [internal, outsourced]}}": {"x", "isolation"},
		"{name: x, can: {runs: outsourced, on: int_cpu}}":    {"x", "models get a GPU"},
		"{name: x, can: {runs: internal, min: 5}}":           {"x"},
		"{name: x, never: {not: {runs: internal}}}":          {"x"},
		"{name: x, never: {blocked: forecast}}":              {"x"},
	} {
		if r := fix(t, bank(t, "first"), bank(t, "scenario")+"  - "+extra, policy.Formal); r.Fixed || !slices.Equal(r.Conflict, want) {
			t.Errorf("%s: %+v", extra, r)
		}
	}
	// Each of the two workers can take a by itself, so both can at once.
	r := fix(t, "- a: [{workers: '*'}]\n- b: [{workers: '*'}]\n", twoWorkers+`
  - {name: one, can: {runs: a, on: w1}}
  - {name: other, can: {runs: b}}
  - {name: two, can: {runs: a, on: w2}}
  - {name: single, never: {spread: a}}`, policy.Formal)
	if !slices.Equal(r.Conflict, []string{"one", "two", "single"}) {
		t.Errorf("%+v", r)
	}
}

func TestFixesOfRandomScriptsHoldAndKeepEachCommentInPlace(t *testing.T) {
	t.Parallel()
	comments, mended := regexp.MustCompile(`# note \d+\.`), 0
	for seed := range seeds(600, 80) {
		w := newWorld(seed)
		w.conditions = slices.DeleteFunc(w.conditions, func(c condition) bool { return c.parts != nil || c.kind == "blocked" })
		if len(w.conditions) == 0 {
			continue
		}
		w.conditions = w.conditions[:min(len(w.conditions), 2)]
		script := w.script(seed)
		r := fix(t, script, w.scenario(func(i int) string { return []string{"never", "can"}[(int(seed)+i)%2] }), policy.Semantics(w.platform))
		if len(r.Edits) == 0 {
			continue
		}
		mended++
		if !slices.Equal(comments.FindAllString(r.Script, -1), comments.FindAllString(script, -1)) || r.Script[:3] != script[:3] {
			t.Errorf("seed %d: %q\n%s", seed, r.Edits, r.Diff)
		}
	}
	if t.Logf("%d mended", mended); mended < 8 {
		t.Errorf("only %d scripts were mended", mended)
	}
}
