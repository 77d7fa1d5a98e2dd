package metis

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/planner"
)

type corpusCase struct {
	Request
	name      string
	reachable bool
	// most is the number of instances that Metis creates, or 0 if that is not known.
	most int
}

func corpus(t testing.TB) (shared string, cases []corpusCase) {
	if shared = os.Getenv("LIPARI_SHARED"); shared == "" {
		t.Skip("LIPARI_SHARED does not name the folder of the corpus")
	}
	folder := filepath.Join(shared, "corpus", "planning")
	table, err := os.ReadFile(filepath.Join(folder, "cases.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		f := strings.Fields(line)
		most, _ := strconv.Atoi(f[3])
		cases = append(cases, corpusCase{Request{Universe: filepath.Join(folder, f[0]), Target: f[1]}, f[0] + "/" + f[1], f[2] == "yes", most})
	}
	return shared, cases
}

func TestEveryCorpusPlanPassesTheReferenceChecker(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Python")
	}
	shared, cases := corpus(t)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			steps, err := Plan(t.Context(), c.Request)
			if !c.reachable {
				if none, ok := errors.AsType[*planner.NoPlanError](err); !ok || !none.Proved {
					t.Fatalf("got %v, want a proof that there is no plan", err)
				}
				return
			}
			var plan bytes.Buffer
			if err := errors.Join(err, Write(&plan, steps)); err != nil {
				t.Fatal(err)
			}
			check := exec.CommandContext(t.Context(), "python3", "-B", filepath.Join(shared, "reference", "check_plan.py"), c.Universe, "/dev/stdin", c.Target)
			check.Stdin = &plan
			verdict, err := check.CombinedOutput()
			var created int
			if _, unread := fmt.Sscanf(string(verdict), "valid: %d", &created); err != nil || unread != nil || c.most > 0 && created > c.most {
				t.Errorf("%s%v; Metis creates %d", verdict, err, c.most)
			}
		})
	}
}

func BenchmarkCorpus(b *testing.B) {
	_, cases := corpus(b)
	for _, c := range cases {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Plan(b.Context(), c.Request); (err == nil) != c.reachable {
					b.Fatal(err)
				}
			}
		})
	}
}
