package assistant

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/target"
)

// unprepared is a provider that cannot begin, as when sudo is given the wrong password.
type unprepared struct{ *rig }

func (unprepared) Prepare(context.Context, string) error { return errors.New("wrong password") }

func TestAChangeThatCouldNotStartIsNotTakenForDeployed(t *testing.T) {
	r := newRig(t)
	r.up(greeting(2, "hello"))
	other, err := openForTest(t, Options{
		Home: r.home, Cache: t.TempDir(), Catalogs: []string{"testdata/catalog"},
		Targets: []*target.Target{{Kind: "local", Provider: unprepared{r}, Agents: r}},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	old, _ := r.Secret(t.Context(), "site", "app.token")
	p, err := other.Plan(t.Context(), Request{Design: parse(t, greeting(1, "ciao")), Rotate: []string{"app.token"}})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := other.Start(t.Context(), p, RunOptions{}); err == nil {
		t.Fatal("it started")
	}
	if now, _ := r.Secret(t.Context(), "site", "app.token"); now != old {
		t.Error("the secret is one that no machine has")
	}
	if p, err = r.PlanChore(t.Context(), "site", Chore{Do: DoRepair}); err != nil {
		t.Fatal(err)
	}
	if len(p.steps) > 0 {
		t.Errorf("a repair would %s", p.steps[0].Title)
	}
}

func TestARetryTakesNoNewerComponent(t *testing.T) {
	r := newRig(t)
	r.failOn("hello")
	if r.try(r.plan(greeting(2, "hello"))) == nil {
		t.Fatal("the run did not fail")
	}
	r.editComponent("app", `WHAT: "{{ .Var.greeting }}`, `WHAT: "newer {{ .Var.greeting }}`)
	r.before = nil
	p, err := r.PlanRetry(t.Context(), r.lastRuns(1)[0])
	if err == nil {
		err = r.try(p)
	}
	if err != nil {
		t.Fatal(err)
	}
	r.wantCount("newer", 0)
}

func TestABundleIsConsentOnlyToItsOwnComponents(t *testing.T) {
	r := newRig(t)
	plan := func(files map[string][]byte) *Plan {
		t.Helper()
		d := parse(t, ringSite(2, 3))
		d.Bundle = &design.Bundle{Components: files}
		p, err := r.Plan(t.Context(), Request{Design: d})
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	bundled := func(memory string) map[string][]byte {
		files := map[string][]byte{}
		for path, content := range r.catalog.Component("app").Files {
			files["app/"+path] = []byte(strings.Replace(string(content), "memory: 512MiB", "memory: "+memory, 1))
		}
		return files
	}
	if err := r.try(plan(bundled("512MiB"))); err != nil {
		t.Fatal(err)
	}
	r.editComponent("ring", "memory: 512MiB", "memory: 3GiB")
	if p := plan(bundled("512MiB")).Report; len(p.Steps) > 0 || !slices.Equal(p.HeldBack, []string{"ring"}) {
		t.Errorf("%d steps, and %q held back", len(p.Steps), p.HeldBack)
	}
	if p := plan(bundled("3GiB")).Report; machineOf(p, "app-3") == "" || !slices.Equal(p.HeldBack, []string{"ring"}) {
		t.Errorf("the bundle's app replaces nothing, or %q is held back", p.HeldBack)
	}
}

func TestRepackingAddsNothingToALossThatIsPlanned(t *testing.T) {
	r := newRig(t)
	r.editComponent("db", "memory: 256MiB", "memory: 3GiB")
	lost := machineOf(r.up("services: {db: {replicas: 2}}"), "db-2")
	r.editComponent("db", "memory: 3GiB", "memory: 256MiB")
	const fewer = "services: {db: {replicas: 1}}"
	if err := r.Destroy(t.Context(), r.plan(fewer).before.stored.ID, lost); err != nil {
		t.Fatal(err)
	}
	want := r.plan(fewer).Report.DataLoss
	p, err := r.Plan(t.Context(), Request{Design: parse(t, fewer), Repack: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(want) != 1 || !slices.Equal(p.Report.DataLoss, want) {
		t.Errorf("it loses %q, and without re-packing %q", p.Report.DataLoss, want)
	}
}

func TestARollbackSetsAgainWhatIsNowOnlyImplied(t *testing.T) {
	r := newRig(t)
	r.editComponent("gate", "all: true", "all: true\n    default: app")
	const gate = "gate: {set: {owner: me, licence: top-secret-licence}}"
	r.up("services: {" + gate + ", app: {set: {greeting: ciao}}}")
	r.failOn("hello")
	err := r.try(r.plan("services: {" + gate + ", vault: {}}"))
	if err == nil || !strings.Contains(err.Error(), "the previous values are back") {
		t.Fatalf("got %v", err)
	}
	if now, _ := r.Secret(t.Context(), "site", "app.greeting"); now != "ciao" {
		t.Errorf("the greeting is %q", now)
	}
}

func TestARollbackPutsBackTheDefaultOfAnInput(t *testing.T) {
	site := func(word, more string) string {
		return "inputs: {word: {default: " + word + "}}\nservices: {app: {use: {database: db}, set: {greeting: {template: \"{{ .Var.word }}\"}}}, db: {}" + more + "}"
	}
	r := newRig(t)
	r.up(site("hello", ""))
	r.failOn("ciao")
	if err := r.try(r.plan(site("ciao", ", more: {component: db}"))); err == nil || !strings.Contains(err.Error(), "the previous values are back") {
		t.Fatalf("got %v", err)
	}
	if now, _ := r.Secret(t.Context(), "site", "app.greeting"); now != "hello" {
		t.Errorf("the greeting is %q", now)
	}
}

func TestALostMemberIsReplacedBeforeTheOthersAreUpdated(t *testing.T) {
	r := newRig(t)
	first := r.up(ringSite(1, 3))
	if err := r.Destroy(t.Context(), r.plan(ringSite(1, 3)).before.stored.ID, machineOf(first, "ring-2")); err != nil {
		t.Fatal(err)
	}
	r.editComponent("ring", "join {{", "rejoin {{")
	mended := r.up(ringSite(1, 3))
	r.wantOrder(machineOf(mended, "ring-4")+": rejoin 3", machineOf(first, "ring-1")+": rejoin 3", machineOf(first, "ring-3")+": rejoin 3")
	r.wantCount("found", 0)
}
