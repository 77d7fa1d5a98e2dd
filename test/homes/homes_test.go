// Package homes opens a home that each format was released with. Such a folder in testdata is never
// changed or removed: a change that cannot open it needs a migration.
package homes

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/teamtest"
)

// facts is what was true of a home when it was stored.
type facts struct {
	Draft, Question, Typed string
	Password               string
	// Events counts those of the last run of each deployment.
	Events map[string]int
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, home string) *assistant.Assistant {
	a, err := assistant.Open(t.Context(), assistant.Options{Home: home, Cache: t.TempDir()})
	must(t, err)
	t.Cleanup(func() { a.Close() })
	return a
}

func eachHome(t *testing.T, test func(*testing.T, *assistant.Assistant, facts)) {
	t.Setenv("LIPARI_SIMULATED_PACE", "0")
	folders, _ := filepath.Glob("testdata/format-*")
	if len(folders) == 0 {
		t.Fatal("there is no stored home")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			var known facts
			text, err := os.ReadFile(filepath.Join(folder, "facts.json"))
			must(t, err)
			must(t, json.Unmarshal(text, &known))
			home := t.TempDir()
			must(t, os.CopyFS(home, os.DirFS(filepath.Join(folder, "home"))))
			must(t, os.Chmod(filepath.Join(home, "key.txt"), 0o600))
			test(t, open(t, home), known)
		})
	}
}

func finish(t *testing.T, a *assistant.Assistant, p *assistant.Plan, err error) {
	t.Helper()
	must(t, err)
	run, err := a.Start(t.Context(), p, assistant.RunOptions{})
	must(t, err)
	must(t, run.Wait())
}

// lastRun checks that all its events are there, and returns what a view makes of them.
func lastRun(t *testing.T, a *assistant.Assistant, name string, known facts) (report.Run, *progress.Run) {
	t.Helper()
	runs, err := a.Runs(t.Context(), name)
	must(t, err)
	run, view := runs[len(runs)-1], &progress.Run{}
	events, err := a.Events(t.Context(), run.ID, 0)
	must(t, err)
	for _, e := range events {
		view.Apply(e)
	}
	if len(events) != known.Events[name] || len(view.StepsIn(progress.Done)) == 0 {
		t.Errorf("%s has %d events, want %d", name, len(events), known.Events[name])
	}
	return run, view
}

func wantState(t *testing.T, a *assistant.Assistant, name, state string) {
	t.Helper()
	status, err := a.Recorded(t.Context(), name)
	must(t, err)
	if status.State != state || len(status.Machines) == 0 {
		t.Errorf("%s is %s, want %s: %q", name, status.State, state, status.Problems)
	}
}

func TestTheDraftGoesOnFromItsQuestion(t *testing.T) {
	eachHome(t, func(t *testing.T, a *assistant.Assistant, known facts) {
		d, err := a.Draft(t.Context(), known.Draft)
		must(t, err)
		if d.Question == nil || d.Question.ID != known.Question {
			t.Fatalf("it asks %+v", d.Question)
		}
		for d.Question != nil {
			answer := d.Question.Default
			if d.Question.ID == "target" {
				answer = "simulated"
			}
			d, err = a.Answer(t.Context(), d.ID, d.Question.ID, answer)
			must(t, err)
		}
		p, err := a.Plan(t.Context(), d.Request())
		finish(t, a, p, err)
		if typed, err := a.Secret(t.Context(), "drafted", typedValue); typed != known.Typed {
			t.Errorf("the password is %q, %v", typed, err)
		}
	})
}

func TestTheFinishedDeploymentCanBeReadChangedAndRemoved(t *testing.T) {
	eachHome(t, func(t *testing.T, a *assistant.Assistant, known facts) {
		wantState(t, a, "farm", report.Ready)
		if run, view := lastRun(t, a, "farm", known); run.State != report.RunDone || view.State != report.RunDone {
			t.Errorf("its run is %s, and shown as %s", run.State, view.State)
		}
		request, err := a.Scale(t.Context(), "farm", "wordpress", 3)
		must(t, err)
		request.StoredComponents = true
		p, err := a.Plan(t.Context(), request)
		finish(t, a, p, err)
		if slices.ContainsFunc(p.Report.Steps, func(s report.Step) bool { return s.Do == "delete" || s.Do == "destroy" }) {
			t.Errorf("growing it replaced something: %+v", p.Report.Changes)
		}
		if password, err := a.Secret(t.Context(), "farm", "wordpress.admin_password"); password != known.Password {
			t.Errorf("the password is %q, %v", password, err)
		}
		p, err = a.PlanRemoval(t.Context(), "farm")
		finish(t, a, p, err)
	})
}

func TestTheHalfFinishedRunCanBeFinished(t *testing.T) {
	eachHome(t, func(t *testing.T, a *assistant.Assistant, known facts) {
		wantState(t, a, "half", report.Failed)
		run, _ := lastRun(t, a, "half", known)
		if run.State != report.RunInterrupted {
			t.Fatalf("its run is %s", run.State)
		}
		p, err := a.PlanRetry(t.Context(), run)
		finish(t, a, p, err)
		wantState(t, a, "half", report.Ready)
	})
}

func TestTheTokenAndTheHistoryAreThere(t *testing.T) {
	eachHome(t, func(t *testing.T, a *assistant.Assistant, _ facts) {
		tokens, err := a.Tokens(t.Context())
		must(t, err)
		deeds, err := a.History(t.Context(), "", 10)
		must(t, err)
		if len(tokens) != 1 || tokens[0].Name != "dashboard" || len(deeds) != 4 {
			t.Errorf("the tokens are %+v, and the deeds %+v", tokens, deeds)
		}
	})
}

func TestItCanBeCopiedToATeam(t *testing.T) {
	eachHome(t, func(t *testing.T, a *assistant.Assistant, _ facts) {
		copied, err := a.CopyHome(t.Context(), teamtest.Connect(t, teamtest.Database(t)))
		must(t, err)
		if !slices.Equal(copied.Deployments, []string{"farm", "half"}) {
			t.Errorf("got %+v", copied)
		}
	})
}
