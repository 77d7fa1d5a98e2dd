package policy_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/policy"
)

func parse(t testing.TB, script, scenario string) (*policy.Script, *policy.Scenario) {
	t.Helper()
	parsed, err := policy.ParseScript("script.yaml", []byte(script))
	if err != nil {
		t.Fatalf("%v\n%s", err, script)
	}
	s, err := policy.ParseScenario("scenario.yaml", []byte(scenario))
	if err != nil {
		t.Fatalf("%v\n%s", err, scenario)
	}
	return parsed, s
}

func check(t testing.TB, script, scenario string, semantics policy.Semantics) *policy.Report {
	t.Helper()
	parsed, s := parse(t, script, scenario)
	r, err := policy.Check(t.Context(), parsed, s, semantics)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func bank(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("../../examples/bank/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// fiveTests is the bank's scenario with the paper's fifth test, which the example leaves as a comment.
func fiveTests(t testing.TB) string { return strings.Replace(bank(t, "scenario"), "# - {", "- {", 1) }

// largeBank is fiveTests with that many workers, a third of each kind.
func largeBank(t testing.TB, workers int) string {
	third := workers / 3
	return strings.NewReplacer("name: int_cpu", fmt.Sprint("name: int_cpu, count: ", workers-2*third),
		"name: int_gpu", fmt.Sprint("name: int_gpu, count: ", third), "name: ext_gpu", fmt.Sprint("name: ext_gpu, count: ", third)).Replace(fiveTests(t))
}

// marks has a letter for each property: P if it holds, F if it is violated.
func marks(r *policy.Report) (letters string) {
	for _, result := range r.Results {
		letters += map[policy.Verdict]string{policy.Holds: "P", policy.Violated: "F", policy.Undecided: "?"}[result.Verdict]
	}
	return letters
}

func steps(r policy.Result) (told []string) {
	for _, s := range r.Trace {
		told = append(told, strings.TrimSpace(strings.Join([]string{s.Op, s.Function, s.Worker, s.Block}, " ")))
	}
	return told
}

func TestThePapersTwentyVerdicts(t *testing.T) {
	first := bank(t, "first")
	failing := strings.Replace(first, "\n\n# The bank's", "\n  followup: fail\n\n# The bank's", 1)
	rounds := []struct{ script, want string }{
		{first, "PPFFF"},
		{failing + "  followup: fail\n", "PFPPP"},
		{failing + "    - {workers: [int_cpu, int_gpu], affinity: [!outsourced]}\n  followup: fail\n", "PPFPF"},
		{bank(t, "final"), "PPPPF"},
	}
	for i, round := range rounds {
		for _, scenario := range []string{fiveTests(t), largeBank(t, 10_000)} {
			if r := check(t, round.script, scenario, policy.Formal); marks(r) != round.want {
				t.Errorf("round %d on %d workers: %s, want %s", i, r.Workers, marks(r), round.want)
			}
		}
	}
}

func TestThePapersPlanForTestThree(t *testing.T) {
	r := check(t, bank(t, "first"), fiveTests(t), policy.Formal).Results[2]
	if want := []string{"schedule statement int_gpu default[0]", "schedule forecast int_gpu outsourced[0]"}; !slices.Equal(steps(r), want) {
		t.Errorf("the trace is %q, want %q", steps(r), want)
	}
	if want := "1. statement (internal) goes to int_gpu by block default[0], on line 3."; !strings.HasPrefix(r.Explanation[0], want) {
		t.Errorf("the first step is told as %q", r.Explanation[0])
	}
}

func TestALongTraceIsWholeAndItsStoryShort(t *testing.T) {
	results := check(t, bank(t, "first"), largeBank(t, 9000), policy.Formal).Results
	if r := results[3]; len(r.Trace) != 6001 || len(r.Explanation) != 3 || !strings.HasPrefix(r.Explanation[0], "1-6000. 6000 instances") {
		t.Errorf("%d steps, told as %q", len(r.Trace), r.Explanation)
	}
	if r := results[2]; len(r.Trace) != 2 {
		t.Errorf("isolation is broken in %d steps, want 2", len(r.Trace))
	}
}

func TestAProofDoesNotGrowWithTheCluster(t *testing.T) {
	states := func(workers int) string {
		_, count, _ := strings.Cut(check(t, bank(t, "final"), largeBank(t, workers), policy.Formal).Results[2].Explanation[0], "from")
		return count
	}
	if small, large := states(3), states(10_000_000); small != large || small == "" {
		t.Errorf("3 workers take %q, and ten million %q", small, large)
	}
}

func BenchmarkBankOnTenThousandWorkers(b *testing.B) {
	for _, name := range []string{"first", "final"} {
		script, scenario := bank(b, name), largeBank(b, 10_000)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check(b, script, scenario, policy.Formal)
			}
		})
	}
}
