package aeolusexport_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/metis"
	"github.com/lipari-deploy/lipari/internal/zephyrus"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// export writes the files of an example with more lines, and returns their folder and the plan's cost.
func export(t *testing.T, example, more string) (folder string, cents int64) {
	a := must(assistant.Open(t.Context(), assistant.Options{Home: t.TempDir(), Cache: t.TempDir(), FrontEnd: "test"}))(t)
	defer a.Close()
	text := string(must(os.ReadFile(filepath.Join("..", "..", "examples", example)))(t))
	d := must(a.ParseDesign(example, []byte(strings.Replace(text, "target: local", "target: simulated", 1)+more)))(t)
	folder = t.TempDir()
	for _, f := range must(a.ExportAeolus(t.Context(), assistant.Request{Design: d}))(t) {
		if err := os.WriteFile(filepath.Join(folder, f.Name), f.Content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder, int64(must(a.Plan(t.Context(), assistant.Request{Design: d}))(t).Report.Cost)
}

func TestAnExportIsTheSameProblemWithTheSameAnswer(t *testing.T) {
	for _, c := range []struct{ name, example, more string }{
		{"blog", "blog.yaml", ""},
		{"farm", "wordpress-farm.yaml", ""},
		{"features on a machine that is not the first of its kind", "blog.yaml", `placement: {rules: ["#wordpress >= 2"], apart: [wordpress, mariadb]}`},
		{"rule on every machine", "blog.yaml", `placement: {rules: ["everywhere(#wordpress + #(mariadb) = 1)"]}`},
		{"rule that counts machines", "blog.yaml", `placement: {rules: ["#(memory >= 512){_ : #wordpress = 0} >= 1 and (#@mysql > 0)"]}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			folder, cents := export(t, c.example, c.more)
			files := zephyrus.Files{Universe: filepath.Join(folder, "universe.json"),
				Configuration: filepath.Join(folder, "machines.json"), Spec: filepath.Join(folder, "specification.spec")}
			final := filepath.Join(folder, "configuration.json")

			problem := must(files.Read())(t)
			problem.Objective = zephyrus.Compact
			if answer := must(zephyrus.Solve(t.Context(), problem))(t); answer.Cost != cents || cents == 0 {
				t.Errorf("the export is solved for %d, and the design for %d", answer.Cost, cents)
			}
			if steps := must(metis.Plan(t.Context(), metis.Request{Universe: files.Universe, Wanted: final}))(t); len(steps) == 0 {
				t.Error("the plan is empty")
			}

			shared := os.Getenv("LIPARI_SHARED")
			if shared == "" || testing.Short() {
				t.Skip("the reference checker needs LIPARI_SHARED, and a full run")
			}
			verdict, err := exec.CommandContext(t.Context(), "python3", "-B", filepath.Join(shared, "reference", "check_placement.py"),
				files.Universe, files.Configuration, files.Spec, final).CombinedOutput()
			if err != nil || !strings.HasPrefix(string(verdict), fmt.Sprintf("valid: cost %d,", cents)) {
				t.Errorf("%s%v; want the cost %d", verdict, err, cents)
			}
		})
	}
}
