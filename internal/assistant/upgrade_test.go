package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
)

// An upgradeRig's machines have updates, and trace "install" and "reboot".
type upgradeRig struct {
	*rig
	// pending holds each machine's security updates, and broken the machine that cannot take them.
	pending map[string]string
	broken  string
	written strings.Builder
}

func newUpgradeRig(t *testing.T) *upgradeRig {
	r := &upgradeRig{rig: newRig(t), pending: map[string]string{}}
	r.Close()
	var err error
	r.Assistant, err = openForTest(t, Options{
		Home: r.home, Cache: t.TempDir(), Catalogs: []string{"testdata/catalog"}, FrontEnd: "test",
		Targets: []*target.Target{{Kind: "local", Provider: r.rig, Agents: r}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *upgradeRig) Connect(_ context.Context, _ target.Credentials, m *inventory.Machine, _ func(string)) (target.Session, error) {
	return upgradeSession{&rigSession{r.rig, m.Name}, r}, nil
}

type upgradeSession struct {
	*rigSession
	updates *upgradeRig
}

func (s upgradeSession) Perform(ctx context.Context, job target.Job, onLine func(agent.Line)) (agent.Result, error) {
	if result, handled := s.intercept(job); handled {
		return result, nil
	}
	return s.rigSession.Perform(ctx, job, onLine)
}

func (s upgradeSession) intercept(job target.Job) (agent.Result, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if result, repeated := s.results[job.Task.Key]; repeated {
		return result, true
	}
	result, handled := s.pretend(job)
	if handled {
		s.results[job.Task.Key] = result
	}
	return result, handled
}

func (s upgradeSession) pretend(job target.Job) (agent.Result, bool) {
	switch verb, _, _ := strings.Cut(job.Title, " "); {
	case verb == "find":
		return agent.Result{Outputs: map[string]string{"security": s.updates.pending[s.machine]}}, true
	case verb == "install" && s.machine == s.updates.broken:
		return agent.Result{Error: "the disk is full"}, true
	case verb == "install":
		delete(s.updates.pending, s.machine)
		s.trace = append(s.trace, s.machine+": install, keeping "+strings.Fields(job.Task.Actions[1].Run.Stdin)[0])
		return agent.Result{}, true
	case verb == "reboot":
		s.trace = append(s.trace, s.machine+": reboot")
		return agent.Result{}, true
	}
	for _, action := range job.Task.Actions {
		if action.File != nil {
			s.updates.written.Write(action.File.Content)
		}
	}
	return agent.Result{}, false
}

func (r *upgradeRig) planUpgrade(reboot bool) *Plan {
	r.t.Helper()
	p, err := r.PlanUpgrade(r.t.Context(), UpgradeRequest{Deployment: "site", Reboot: reboot})
	if err != nil {
		r.t.Fatal(err)
	}
	return p
}

func (r *upgradeRig) refusesUpgrade(want string) {
	r.t.Helper()
	if _, err := r.PlanUpgrade(r.t.Context(), UpgradeRequest{Deployment: "site", Reboot: true}); err == nil || !strings.Contains(err.Error(), want) {
		r.t.Errorf("got %v, want %q", err, want)
	}
}

const spreadSite = `
services:
  gate: {set: {owner: me, licence: secret-key}}
  app: {replicas: 2}
  ring: {}
placement: {apart: [gate, app, ring]}`

func TestAnUpgradeVisitsDrainedMachinesInTurn(t *testing.T) {
	r := newUpgradeRig(t)
	first := r.up(spreadSite)
	if p := r.planUpgrade(false); !p.Idle() {
		t.Fatalf("with no updates the steps are %v", p.Report.Steps)
	}
	gate, app, ring := machineOf(first, "gate-1"), machineOf(first, "app-2"), machineOf(first, "ring-1")
	r.pending = map[string]string{gate: "libc6", app: "libc6 openssl", ring: "libc6"}
	p := r.planUpgrade(false)
	if o := p.Report.Outages; len(o) != 1 || o[0].Machine != gate || !slices.Equal(o[0].Services, []string{"gate"}) || len(o[0].Addresses) != 1 {
		t.Errorf("the outages are %+v", o)
	}
	if err := r.try(p); err != nil {
		t.Fatal(err)
	}
	r.wantOrder("avoid app-2", app+": install, keeping /etc/app.conf", app+": reboot", "use app-2",
		"avoid ring-1", "avoid ring-1", ring+": reboot", "use ring-1", "use ring-1", gate+": reboot")
	r.wantCount("reboot", 3)
	r.wantState(report.Ready)
	if run := r.lastRuns(1)[0]; run.Errand != report.Upgrading || run.State != report.RunDone || !r.planUpgrade(false).Idle() {
		t.Errorf("the last run is %+v, or something is left to do", run)
	}
	if err := r.try(r.planUpgrade(true)); err != nil {
		t.Fatal(err)
	}
	r.wantCount("reboot", len(first.Machines))
	r.wantCount("install", 0)
}

func TestAnUpgradeNamesWhatNeedsASingleInstance(t *testing.T) {
	r := newUpgradeRig(t)
	first := r.up(strings.ReplaceAll(spreadSite, "ring", "db"))
	var got []string
	for _, o := range r.planUpgrade(true).Report.Outages {
		got = append(got, fmt.Sprint(o.Machine, o.Services))
	}
	if want := []string{machineOf(first, "gate-1") + "[gate]", machineOf(first, "db-1") + "[gate app db]"}; !slices.Equal(got, want) {
		t.Errorf("the outages are %q, want %q", got, want)
	}
}

func TestAnUpgradeStopsAtAFailureAndCarriesOnFromThere(t *testing.T) {
	r := newUpgradeRig(t)
	first := r.up(spreadSite)
	for _, m := range first.Machines {
		r.pending[m.Name] = "libc6"
	}
	r.broken = machineOf(first, "app-2")
	if err := r.try(r.planUpgrade(false)); !errors.As(err, new(*RunFailed)) {
		t.Fatalf("got %v", err)
	}
	r.wantCount("reboot", 1)
	r.wantCount("use app-2", 0)
	r.wantState(report.Degraded)

	failed := r.broken
	r.broken = ""
	if err := r.try(r.planUpgrade(false)); err != nil {
		t.Fatal(err)
	}
	r.wantOrder(failed+": reboot", "use app-2", "avoid ring-1")
	r.wantCount("reboot", len(first.Machines)-1)
	r.wantState(report.Ready)
	if slices.IndexFunc(r.trace, func(s string) bool { return strings.HasSuffix(s, "use app-2") }) < slices.Index(r.trace, failed+": reboot") {
		t.Errorf("a replica that was half patched was used before its reboot:\n%s", strings.Join(r.trace, "\n"))
	}
}

func TestAutomaticRepairLeavesAHalfPatchedReplicaOutOfUse(t *testing.T) {
	r := newUpgradeRig(t)
	r.broken = machineOf(r.up(spreadSite+"\nrepair: automatic"), "app-2")
	r.pending[r.broken] = "libc6"
	if err := r.try(r.planUpgrade(false)); !errors.As(err, new(*RunFailed)) {
		t.Fatalf("got %v", err)
	}
	w := &ward{rig: r.rig}
	w.restart()
	defer w.watcher.close()
	w.checks(checksToRepair+1, "unhealthy")
	w.wantRepairs(0)
	w.wantReason("finishes its upgrade")
}

func TestAnUpgradeBeginsWithABackup(t *testing.T) {
	r := backedUpSite(t)
	r.measures = map[string]agent.Measure{"backup": {Level: agent.Trouble, Text: "the repository is damaged"}}
	for reboot, saves := range map[bool]int{false: 0, true: 2} {
		p, err := r.PlanUpgrade(t.Context(), UpgradeRequest{Deployment: "site", Reboot: reboot})
		r.must(err)
		if savesOf(p) != saves || savesOf(p.WithoutBackup()) > 0 || reboot && p.steps[0].Title != firstSaves {
			t.Errorf("with reboot %t the steps are %v", reboot, p.Report.Steps)
		}
		wantWarning(t, p, "the repository is damaged")
	}
}

func TestAnUpgradeRefusesWhatIsUnhealthyOrWouldLoseAQuorum(t *testing.T) {
	r := newUpgradeRig(t)
	first := r.up(spreadSite)
	r.sick[machineOf(first, "ring-2")] = true
	r.refusesUpgrade("not healthy: ring-2")
	clear(r.sick)
	r.measures = map[string]agent.Measure{"disk": {Level: agent.Trouble, Text: "99% full"}}
	r.refusesUpgrade("not healthy: disk of m1: 99% full")
	r.measures = nil
	r.up(strings.Replace(spreadSite, "ring: {}", "ring: {replicas: 2}", 1))
	r.refusesUpgrade("would leave ring 1 of its 2 replicas")
}

func TestASiteMayReachTheInternetUnlessItsDesignSaysNo(t *testing.T) {
	r := newUpgradeRig(t)
	if err := r.try(r.plan("services: {wordpress: {}}")); err != nil {
		t.Fatal(err)
	}
	if written := r.written.String(); !strings.Contains(written, "'WP_HTTP_BLOCK_EXTERNAL', false") {
		t.Error("WordPress is kept from the internet by default")
	}
}
