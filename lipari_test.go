package lipari_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari"
)

func TestADesignOverItsBudgetHasNoPlacement(t *testing.T) {
	a := open(t, t.TempDir())
	request := lipari.Request{Design: must(a.ParseDesign("blog.yaml", []byte("{target: simulated, budget: 1, services: [wordpress]}")))}
	_, solved := a.Solve(t.Context(), request)
	_, planned := a.Plan(t.Context(), request)
	for _, err := range []error{solved, planned} {
		if none, ok := errors.AsType[*lipari.NoPlacement](err); !ok || !strings.Contains(none.Causes[0], "budget") {
			t.Errorf("got %v, want the budget as a cause", err)
		}
	}
}

func TestOnlyADesignFromAFileReadsTheEnvironment(t *testing.T) {
	t.Setenv("MESSAGE", "hello")
	a, path := open(t, t.TempDir()), filepath.Join(t.TempDir(), "beacons.yaml")
	text := []byte("{target: simulated, services: {beacon: {set: {message: {env: MESSAGE}}}}}")
	must(0, os.WriteFile(path, text, 0o600))
	if plan, err := a.Plan(t.Context(), lipari.Request{Design: must(a.ParseDesign(path, text))}); err == nil && len(plan.Missing) == 0 {
		t.Error("a design that was given as text has read the environment")
	}
	if _, err := launch(t, a, must(a.Plan(t.Context(), lipari.Request{Design: must(a.ReadDesign(t.Context(), path))}))); err != nil {
		t.Fatal(err)
	}
	if got, err := a.Secret(t.Context(), "beacons", "beacon.message"); got != "hello" {
		t.Errorf("the value is %q: %v", got, err)
	}
}

func TestEmptyRequestsAndPlansAreRefused(t *testing.T) {
	a := open(t, t.TempDir())
	_, err := a.Solve(t.Context(), lipari.Request{})
	wantError(t, err, "has no design")
	_, err = a.Launch(t.Context(), &lipari.Plan{}, lipari.LaunchOptions{})
	wantError(t, err, "no plan to launch")
	_, err = a.Solve(t.Context(), lipari.Request{Design: must(a.ReadDesign(t.Context(), "testdata/beacons.yaml")), TimeLimit: -1})
	wantError(t, err, "the time limit cannot be")
}

func TestAPlanIsNotLaunchedInAnotherHome(t *testing.T) {
	plan := must(planOn(t, open(t, t.TempDir()), "simulated"))
	_, err := launch(t, open(t, t.TempDir()), plan)
	wantError(t, err, "another assistant made this plan")
}

// The examples, which use all that a program does, run here in a module that cannot import what is internal.
func TestAnotherModuleCanRunTheExamples(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	const module = "github.com/lipari-deploy/lipari"
	folder := t.TempDir()
	must(0, os.CopyFS(filepath.Join(folder, "testdata"), os.DirFS("testdata")))
	for _, name := range []string{"go.mod", "go.sum", "main_test.go", "example_test.go", "example_provider_test.go"} {
		must(0, os.WriteFile(filepath.Join(folder, name), must(os.ReadFile(name)), 0o600))
	}
	run := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Dir, command.Env = folder, append(os.Environ(), "GOPROXY=off", "GOWORK=off", "CGO_ENABLED=0")
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, output)
		}
		return string(output)
	}
	run("mod", "edit", "-module=example.com/outside", "-require="+module+"@v0.0.0", "-replace="+module+"="+must(os.Getwd()))
	if output := run("test", "-v", "-vet=off", "."); strings.Count(output, "--- PASS: Example") < 5 {
		t.Errorf("not all of the examples ran:\n%s", output)
	}
}
