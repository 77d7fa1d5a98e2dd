package zephyrus_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/zephyrus"
)

// corpus returns the folder of the placement cases.
func corpus(t *testing.T) string {
	shared := os.Getenv("LIPARI_SHARED")
	if shared == "" || testing.Short() {
		t.Skip("needs the corpus in $LIPARI_SHARED, and not -short")
	}
	return filepath.Join(shared, "corpus", "placement")
}

// filesIn takes the repository as NAME=FILE, or anything else for none.
func filesIn(folder, universe, configuration, spec, repository string) zephyrus.Files {
	f := zephyrus.Files{Universe: filepath.Join(folder, universe), Configuration: filepath.Join(folder, configuration), Spec: filepath.Join(folder, spec)}
	if name, file, ok := strings.Cut(repository, "="); ok {
		f.Repositories = map[string]string{name: filepath.Join(folder, file)}
	}
	return f
}

// solveAndCheck has the reference checker judge the answer.
func solveAndCheck(t *testing.T, f zephyrus.Files, objective zephyrus.Objective, limit time.Duration) *zephyrus.Answer {
	t.Helper()
	p, err := f.Read()
	if err != nil {
		t.Fatal(err)
	}
	p.Objective = objective
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	a, err := zephyrus.Solve(ctx, p)
	if err != nil || a.Status == zephyrus.Infeasible {
		t.Fatalf("%s: got %+v, %v", objective, a, err)
	}
	var printed bytes.Buffer
	if err := a.Write(&printed); err != nil {
		t.Fatal(err)
	}
	checker := exec.Command("python3", "-B", filepath.Join(os.Getenv("LIPARI_SHARED"), "reference", "check_placement.py"),
		f.Universe, f.Configuration, f.Spec, "/dev/stdin")
	for name, file := range f.Repositories {
		checker.Args = append(checker.Args, name+"="+file)
	}
	checker.Stdin = &printed
	if verdict, err := checker.CombinedOutput(); err != nil || !strings.HasPrefix(string(verdict), "valid: cost "+strconv.FormatInt(a.Cost, 10)+",") {
		t.Fatalf("%s: the answer of cost %d is judged %s %v", objective, a.Cost, verdict, err)
	}
	return a
}

func TestEveryCorpusCaseReachesItsCost(t *testing.T) {
	folder := corpus(t)
	table, err := os.ReadFile(filepath.Join(folder, "cases.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		row := strings.Split(line, "\t")
		t.Run(row[0], func(t *testing.T) {
			t.Parallel()
			proved := row[6] != "best-known"
			a := solveAndCheck(t, filesIn(folder, row[1], row[2], row[3], row[4]), zephyrus.Compact, 5*time.Minute)
			want, err := strconv.ParseInt(row[5], 10, 64)
			if err != nil || a.Cost > want || a.Bound > a.Cost || proved && (a.Status != zephyrus.Optimal || a.Bound != want) {
				t.Errorf("got %s cost %d with bound %d, want %s", a.Status, a.Cost, a.Bound, row[5])
			}
		})
	}
}

func TestEveryDialectGivesTheSameAnswer(t *testing.T) {
	folder := filepath.Join(corpus(t), "zephyrus", "dialects")
	const old, recent = "ic-single-location.json", "ic-single-location-json-v1.json"
	for _, test := range []struct {
		files    zephyrus.Files
		packages int64
	}{
		{filesIn(folder, "u-1.json", old, "spec-1.spec", ""), 3},
		{filesIn(folder, "u-1-json-v1.json", recent, "spec-1.spec", ""), 3},
		{filesIn(folder, "stateful-u-1.json", recent, "stateful-spec-1.spec", ""), 3},
		{filesIn(folder, "u-1-no-repo.json", old, "spec-1.spec", "repository=repo-provider-requirer-common-conflicting.json"), 3},
		{filesIn(folder, "u-1.json", "c-1-incorrect.json", "spec-1.spec", ""), 3},
		{filesIn(folder, "u-2.json", old, "spec-1.spec", ""), 1},
		{filesIn(folder, "u-2-no-repo.json", old, "spec-1.spec", "repository=repo-single-package.json"), 1},
	} {
		if a := solveAndCheck(t, test.files, zephyrus.Compact, time.Minute); !slices.Equal(a.Score, []int64{1, 3, test.packages}) {
			t.Errorf("%s: got %v", test.files.Universe, a.Score)
		}
	}
}

func TestRunningSystemsAreReconfigured(t *testing.T) {
	folder := filepath.Join(corpus(t), "zephyrus")
	const squeeze = "debian-squeeze=repo-debian-squeeze.json.gz"
	for _, machines := range []string{"4", "5", "6"} {
		start := "reconfigure/ic-ex-first-output-" + machines + "loc.json"
		same := solveAndCheck(t, filesIn(folder, "u-ex-2-3.json", start, "spec-ex.spec", squeeze), zephyrus.Conservative, time.Minute)
		if same.Status != zephyrus.Optimal || same.Score[0] != 0 {
			t.Errorf("%s needs no change, but got %s %v", start, same.Status, same.Score)
		}
		grown := solveAndCheck(t, filesIn(folder, "reconfigure/u-ex-3-3.json", start, "spec-ex.spec", squeeze), zephyrus.Conservative, time.Minute)
		if grown.Status != zephyrus.Optimal || grown.Score[0] != 1 {
			t.Errorf("%s needs one more database, but got %s %v", start, grown.Status, grown.Score)
		}
	}
	for _, objective := range zephyrus.Objectives {
		f := filesIn(folder, "reconfigure/u-ex-3-3.json", "ic-ex-empty-20loc.json", "reconfigure/spec-ex2.spec", squeeze)
		if a := solveAndCheck(t, f, zephyrus.Objective(objective), time.Minute); a.Status != zephyrus.Optimal {
			t.Errorf("%s is not proved", objective)
		}
	}
}
