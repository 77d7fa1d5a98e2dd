package assistant

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
)

func greeting(apps int, word string) string {
	return strings.Replace(ringSite(apps, 3), "use: {database: ring}", "use: {database: ring}, set: {greeting: "+word+"}", 1)
}

func (r *rig) failOn(prefix string) {
	r.before = func(_ context.Context, what string) error {
		if strings.HasPrefix(what, prefix) {
			return errors.New("it does not start")
		}
		return nil
	}
}

func (r *rig) lastRuns(n int) []report.Run {
	r.t.Helper()
	runs, err := r.Runs(r.t.Context(), "site")
	if err != nil {
		r.t.Fatal(err)
	}
	return runs[len(runs)-n:]
}

func TestAChangeRollsThroughDrainedReplicas(t *testing.T) {
	r := newRig(t)
	first := r.up(greeting(3, "hello"))
	changed := r.up(greeting(3, "ciao"))
	var order []string
	for _, name := range []string{"app-1", "app-2", "app-3"} {
		order = append(order, "avoid "+name, machineOf(first, name)+": ciao from localhost", "use "+name)
	}
	r.wantOrder(order...)
	want := []report.Change{{Do: report.Changed, Kind: "value", Name: "app.greeting", Detail: `from "hello" to "ciao"`}}
	if !slices.Equal(changed.Changes, want) {
		t.Errorf("the changes are %v", changed.Changes)
	}

	r.up(greeting(1, "ciao"))
	r.up(greeting(1, "hello"))
	r.wantCount("avoid", 0)
}

func TestARotatedSecretIsGrantedInsideEachTurn(t *testing.T) {
	r := newRig(t)
	r.up(ringSite(2, 3))
	old, _ := r.Secret(t.Context(), "site", "app.database.password")
	p, err := r.Plan(t.Context(), Request{Design: parse(t, ringSite(2, 3)), Rotate: []string{"App.Database.Password"}})
	if err == nil {
		err = r.try(p)
	}
	if err != nil {
		t.Fatal(err)
	}
	r.wantOrder("avoid app-1", "grant app-1", "use app-1", "avoid app-2", "grant app-2", "use app-2")
	if now, _ := r.Secret(t.Context(), "site", "app.database.password"); now == old || len(r.plan(ringSite(2, 3)).Report.Steps) > 0 {
		t.Error("the secret is not new, or does not stay")
	}
	for name, want := range map[string]string{"gate.licence": "which the design sets", "app.greeting": "not a generated secret", "app.tokn": `"app.token"`} {
		if _, err := r.Plan(t.Context(), Request{Design: parse(t, ringSite(2, 3)), Rotate: []string{name}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("rotating %s: %v", name, err)
		}
	}
}

func TestAReplicaThatIsDownIsMendedBeforeAHealthyOneIsTouched(t *testing.T) {
	r := newRig(t)
	first := r.up(ringSite(1, 3))
	sick := machineOf(first, "ring-3")
	r.sick[sick] = true
	r.up(ringSite(1, 5))
	r.wantOrder(sick+": join 5", "avoid ring-1", machineOf(first, "ring-1")+": join 5", "use ring-1", "avoid ring-2")
	r.wantCount("avoid ring-3", 0)
}

func TestAFailedChangeStopsAndPutsThePreviousValuesBack(t *testing.T) {
	r := newRig(t)
	first := r.up(greeting(3, "hello"))
	seen := 0
	r.before = func(_ context.Context, what string) error {
		if strings.HasPrefix(what, "ciao") {
			if seen++; seen == 2 {
				return errors.New("it does not start")
			}
		}
		return nil
	}
	if err := r.try(r.plan(greeting(3, "ciao"))); err == nil || !strings.Contains(err.Error(), "the previous values are back") {
		t.Fatalf("got %v", err)
	}
	r.wantOrder("use app-1", "avoid app-2", machineOf(first, "app-2")+": hello from localhost", "use app-2",
		"avoid app-1", machineOf(first, "app-1")+": hello from localhost", "use app-1")
	r.wantCount("app-3", 0)
	r.wantState(report.Ready)
	if steps := r.plan(greeting(3, "hello")).Report.Steps; len(steps) > 0 {
		t.Errorf("the old design has steps: %v", steps)
	}
	runs := r.lastRuns(2)
	events, _ := r.Events(t.Context(), runs[0].ID, 0)
	if runs[0].State != report.RunFailed || runs[1].State != report.RunDone || events[len(events)-1].Rollback != runs[1].ID {
		t.Errorf("the runs are %v, and the first ends with %+v", runs, events[len(events)-1])
	}
}

func TestARollbackKeepsWhatHoldsDataByThen(t *testing.T) {
	r := newRig(t)
	r.up(greeting(2, "hello"))
	r.failOn("ciao")
	larger := strings.Replace(greeting(2, "ciao"), "  ring:", "  more: {component: db}\n  ring:", 1)
	if err := r.try(r.plan(larger)); err == nil || !strings.Contains(err.Error(), "the previous values are back") {
		t.Fatalf("got %v", err)
	}
	if steps := r.plan(strings.Replace(larger, "ciao", "hello", 1)).Report.Steps; len(steps) > 0 {
		t.Errorf("the new database did not stay, or the greeting did: %v", steps)
	}
}

func TestAReplicaLeftDrainedShowsInStatusAndIsPutBack(t *testing.T) {
	r := newRig(t)
	r.up(greeting(2, "hello"))
	r.failOn("use app-1")
	run, err := r.Start(t.Context(), r.plan(greeting(2, "ciao")), RunOptions{NoRollback: true})
	if err != nil || run.Wait() == nil {
		t.Fatalf("the run did not fail: %v", err)
	}
	if problems := r.wantState(report.Failed).Problems; !strings.Contains(strings.Join(problems, "\n"), "gate-1 is not using app-1") {
		t.Errorf("the problems are %q", problems)
	}
	r.before = nil
	r.up(greeting(2, "ciao"))
	r.wantOrder("use app-1", "avoid app-2", "use app-2")
}

// Whatever else a change does, in no order that its plan allows are two replicas drained at once.
func TestTurnsNeverOverlap(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(7, 7))
	for round := range 8 {
		body := strings.Replace(greeting(1+random.IntN(4), fmt.Sprint("word", round)), "ring: {replicas: 3}", fmt.Sprintf("ring: {replicas: %d}", 3+random.IntN(3)), 1)
		steps := r.up(body).Steps
		follows := make([]map[int]bool, len(steps)+1)
		last := map[string]report.Step{}
		for _, s := range steps {
			follows[s.ID] = map[int]bool{}
			for _, id := range s.After {
				follows[s.ID][id] = true
				for earlier := range follows[id] {
					follows[s.ID][earlier] = true
				}
			}
			if s.Do != schedule.Drain && s.Do != schedule.Resume {
				continue
			}
			if before, had := last[s.Service]; had && !follows[s.ID][before.ID] {
				t.Fatalf("round %d: %q does not wait for %q", round, s.Title, before.Title)
			}
			last[s.Service] = s
		}
	}
}

// editComponent gives the rig a catalog in which one text of a component is replaced.
func (r *rig) editComponent(name, old, edited string) {
	r.t.Helper()
	folder := filepath.Join(r.t.TempDir(), name)
	err := os.CopyFS(folder, os.DirFS("testdata/catalog/"+name))
	text := strings.Replace(string(r.catalog.Component(name).Files["component.yaml"]), old, edited, 1)
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, "component.yaml"), []byte(text), 0o600)
	}
	if err == nil {
		r.catalog, err = knowledgebase.Load("testdata/catalog", folder)
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

func TestABrokenComponentIsTakenBack(t *testing.T) {
	r := newRig(t)
	r.up(greeting(2, "hello"))
	r.editComponent("app", `WHAT: "{{ .Var.greeting }}`, `WHAT: "broken {{ .Var.greeting }}`)
	r.failOn("broken")
	p := r.plan(greeting(2, "hello"))
	if changes := p.Report.Changes; len(changes) != 1 || changes[0].Kind != "component" {
		t.Errorf("the changes are %v", changes)
	}
	if r.try(p) == nil {
		t.Fatal("the run did not fail")
	}
	r.wantOrder("avoid app-1", "hello from localhost", "use app-1")
	r.wantState(report.Ready)
}

func TestANewerComponentReplacesNoMachineUnasked(t *testing.T) {
	r := newRig(t)
	r.up(ringSite(2, 3))
	r.editComponent("app", "memory: 512MiB", "memory: 3GiB")
	if p := r.plan(ringSite(2, 3)).Report; len(p.Steps) > 0 || !slices.Equal(p.HeldBack, []string{"app"}) {
		t.Errorf("%d steps, and %q held back", len(p.Steps), p.HeldBack)
	}
	p, err := r.Plan(t.Context(), Request{Design: parse(t, ringSite(2, 3)), UpdateComponents: true})
	if err != nil || len(p.Report.HeldBack) > 0 || machineOf(p.Report, "app-3") == "" {
		t.Errorf("the update replaces nothing: %v", err)
	}
}

func TestRepackingIsOfferedAndNeverImposed(t *testing.T) {
	const together = "services: {gate: {set: {owner: me, licence: top-secret-licence}}, app: {}, db: {}}\n"
	r := newRig(t)
	apart := r.up(together + "placement: {apart: [[app, db, gate]]}")
	if apart.Repack != nil {
		t.Errorf("a first plan offers %+v", apart.Repack)
	}
	kept := r.up(together)
	if len(kept.Steps) > 0 || kept.Repack == nil || slices.Contains(kept.Repack.Moves, "db-1") {
		t.Fatalf("%d steps, and the offer %+v", len(kept.Steps), kept.Repack)
	}
	p, err := r.Plan(t.Context(), Request{Design: parse(t, together), Repack: true})
	if err == nil {
		err = r.try(p)
	}
	if err != nil {
		t.Fatal(err)
	}
	if p.Report.Cost != kept.Cost-kept.Repack.Saving || len(p.Report.DataLoss) > 0 || r.up(together).Repack != nil {
		t.Errorf("it costs %d after an offer of %+v from %d, and loses %q", p.Report.Cost, kept.Repack, kept.Cost, p.Report.DataLoss)
	}
}
