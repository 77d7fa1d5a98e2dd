package assistant

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/teamtest"
)

func ringSite(apps, rings int) string {
	return fmt.Sprintf(`
services:
  gate: {set: {owner: me, licence: top-secret-licence}}
  app: {replicas: %d, use: {database: ring}}
  ring: {replicas: %d}
placement: {apart: [[app, ring], [gate, ring]]}
`, apps, rings)
}

func TestAGroupIsFoundedOnceAndReachedThroughItsAdapter(t *testing.T) {
	r := newRig(t)
	p := r.up(ringSite(2, 3))
	r.wantCount("found", 1)
	r.wantOrder(machineOf(p, "ring-1")+": found", machineOf(p, "ring-2")+": join 3", machineOf(p, "ring-3")+": join 3",
		"relay to 3", "hello from localhost", "open")
	r.wantOrder("grant app-1", machineOf(p, "app-1")+": hello from localhost")
	r.wantCount("grant", 2)
	r.wantCount("pages", 0)
}

func TestACircularDependencyDeploysAndPassesItsValuesBothWays(t *testing.T) {
	r := newRig(t)
	p := r.up(`
services:
  main: {component: db, state: primary, use: {replica: copy}}
  copy: {component: db, use: {source: main}}
`)
	copyAddress := "198.18.0." + strings.TrimPrefix(machineOf(p, "copy-1"), "m")
	r.wantOrder("allow "+copyAddress, "dump", "follow from 7")
}

func TestAnInstanceMovesToAnotherBranchOfItsLifecycle(t *testing.T) {
	r := newRig(t)
	r.up("services: {main: {component: db}}")
	r.up("services: {main: {component: db, state: primary, use: {replica: copy}}, copy: {component: db, use: {source: main}}}")
	r.wantOrder("not alone", "dump", "follow from 7")
	r.up("services: {main: {component: db}}")
	r.wantOrder("m1: alone")
}

func TestScalingTellsTheBalancerBeforeAReplicaStopsAndMovesNothing(t *testing.T) {
	r := newRig(t)
	first := r.up(ringSite(2, 3))
	third := machineOf(r.up(ringSite(3, 3)), "app-3")
	r.wantOrder("grant app-3", third+": hello from localhost", "now 3 pages")
	r.wantCount("hello", 1)

	last := r.up(ringSite(2, 3))
	r.wantOrder("now 2 pages", third+": stop", "revoke app-3")
	for _, name := range []string{"app-1", "app-2", "ring-1", "ring-2", "ring-3", "gate-1"} {
		if machineOf(first, name) != machineOf(last, name) {
			t.Errorf("%s moved", name)
		}
	}
	if last.Cost != first.Cost || len(last.Leaving) != 1 || len(last.DataLoss) > 0 {
		t.Errorf("cost %d after %d, %d machines leave, data loss %q", last.Cost, first.Cost, len(last.Leaving), last.DataLoss)
	}
}

func TestAShrinkingGroupKeepsItsGrants(t *testing.T) {
	r := newRig(t)
	r.up(ringSite(1, 5))
	p := r.up(ringSite(1, 3))
	r.wantOrder("relay to 3", "leave", "leave")
	r.wantCount("revoke", 0)
	r.wantCount("found", 0)
	if len(p.DataLoss) > 0 {
		t.Errorf("data loss %q, though three replicas stay", p.DataLoss)
	}
}

func TestAChangedVariableRepeatsOnlyWhatUsesIt(t *testing.T) {
	r := newRig(t)
	r.up("services: {app: {}}")
	token, _ := r.Secret(t.Context(), "site", "app.token")
	if p := r.up("services: {app: {set: {greeting: hej}}}"); len(p.Steps) != 1 {
		t.Errorf("%d steps, want 1", len(p.Steps))
	}
	r.wantCount("hej from", 1)
	if again, _ := r.Secret(t.Context(), "site", "app.token"); again != token || len(token) < 20 {
		t.Errorf("the generated secret changed, or is short")
	}
}

func TestRemovingDataTakesConsent(t *testing.T) {
	r := newRig(t)
	r.up("services: {app: {}}")
	const moved = "services: {app: {use: {database: ring}}}"
	_, err := r.Start(t.Context(), r.plan(moved), RunOptions{})
	if loss, ok := errors.AsType[*DataLoss](err); !ok || !strings.Contains(loss.Error(), "/var/lib/db of db-1") {
		t.Fatalf("got %v, want a refusal that names the data", err)
	}
	r.up(moved)
	r.wantOrder("hello from localhost", "not alone")
}

func TestRemovalLeavesNoMachineAndNoSecret(t *testing.T) {
	r := newRig(t)
	r.up(ringSite(2, 3))
	p, err := r.PlanRemoval(t.Context(), "Site")
	if err != nil {
		t.Fatal(err)
	}
	if err := r.try(p); err != nil {
		t.Fatal(err)
	}
	if left, _ := r.List(t.Context(), p.before.stored.ID); len(left) > 0 || len(r.trace) > 0 {
		t.Errorf("%d machines are left, and agents were asked %q", len(left), r.trace)
	}
	if _, err := r.Secret(t.Context(), "site", "app.token"); !errors.As(err, new(*Refusal)) {
		t.Errorf("got %v, want no such deployment", err)
	}
	r.up(ringSite(1, 3))
	r.wantCount("found", 1)
}

// Any design of the built-in catalog can follow any other, and leaves nothing to do.
func TestAnySequenceOfDesignsConverges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	r := newRig(t)
	designs := 25
	if teamtest.Running() && os.Getenv("LIPARI_TEST_FULL") == "" {
		designs = 3
	}
	for range designs {
		body := fmt.Sprintf("services: {%s wordpress: {replicas: %d, use: {database: %s %s}, set: {title: %s}}}",
			pick("", "varnish: {},"), 1+random.IntN(3), pick("mariadb", "galera"),
			pick("", ", files: nfs-server", ", files: gluster"), pick("One", "Two"))
		t.Log(body)
		if p := r.up(body); p.Status != report.Optimal {
			t.Fatalf("the plan is %s", p.Status)
		}
	}
}

func TestANewRuleReplacesTheInstanceThatHoldsNoData(t *testing.T) {
	r := newRig(t)
	before := r.up("services: {app: {}}")
	after := r.up("{services: {app: {}}, placement: {apart: [[app, db]]}}")
	if machineOf(before, "db-1") != machineOf(after, "db-1") || machineOf(after, "app-2") == "" || len(after.DataLoss) > 0 {
		t.Errorf("the machines are %+v, and data loss %q", after.Machines, after.DataLoss)
	}
	if len(after.Warnings) != 1 || !strings.Contains(after.Warnings[0], "app-1 is replaced") {
		t.Errorf("the warnings are %q", after.Warnings)
	}
}

func TestAnUpdateClearsWhatTheOldValuesMade(t *testing.T) {
	r := newRig(t)
	r.up("services: {vault: {}, app: {use: {database: ring}}}")
	p := r.up("services: {vault: {set: {label: b}}, app: {use: {database: ring}, set: {database.user: v}}}")
	r.wantOrder("revoke app-1", "grant app-1")
	if m := machineOf(p, "vault-1"); r.files[m+"/etc/vault-a.conf"] != "" || r.files[m+"/etc/vault-b.conf"] == "" {
		t.Errorf("the files are %v", r.files)
	}
	if len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], "app.database.user changes") {
		t.Errorf("the warnings are %q", p.Warnings)
	}
	r.up("services: {vault: {set: {label: b}}, app: {use: {database: ring}, set: {database.user: v, database.password: {env: PATH}}}}")
	r.wantCount("revoke", 0)
}

func TestAnOutputThatOnlySteersAConditionIsAwaited(t *testing.T) {
	r := newRig(t)
	r.up("services: {vault: {replicas: 2}}")
	r.up("services: {vault: {replicas: 3}}")
	r.wantOrder("prepare", "serve a", "serve a", "serve a")
}

func TestOnlyAReplicaThatHasAllTheDataSparesConsent(t *testing.T) {
	r := newRig(t)
	p := r.up("services: {vault: {replicas: 2}, app: {}, db: {}}")
	if loss := r.plan("services: {vault: {}, app: {}, db: {}}").Report.DataLoss; len(loss) > 0 {
		t.Errorf("removing the younger replica loses %q", loss)
	}
	moved := r.plan("services: {vault: {replicas: 2}, app: {use: {database: ring}}, db: {}}")
	if loss := moved.Report.DataLoss; len(loss) != 1 || !strings.Contains(loss[0], "is not copied to ring") {
		t.Errorf("moving to another database loses %q", loss)
	}
	if err := r.Destroy(t.Context(), moved.before.stored.ID, machineOf(p, "vault-1")); err != nil {
		t.Fatal(err)
	}
	if loss := r.plan("services: {vault: {replicas: 2}, app: {}, db: {}}").Report.DataLoss; !strings.Contains(fmt.Sprint(loss), "vault-1") {
		t.Errorf("losing the oldest replica loses %q", loss)
	}
}

func TestRenamingAServiceLeavesNoIdleLocalProvider(t *testing.T) {
	r := newRig(t)
	r.up("services: {wordpress: {}}")
	if p := r.up("services: {site: {component: wordpress}}"); machineOf(p, "apache-1") != "" && machineOf(p, "apache-2") != "" {
		t.Errorf("two web servers for one site: %+v", p.Machines)
	}
}
