package assistant

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
)

func (r *rig) events() []report.Event {
	r.t.Helper()
	runs, err := r.Runs(r.t.Context(), "site")
	if err != nil {
		r.t.Fatal(err)
	}
	var events []report.Event
	for e, err := range r.Follow(r.t.Context(), runs[len(runs)-1].ID, 0) {
		if err != nil {
			r.t.Fatal(err)
		}
		events = append(events, e)
	}
	return events
}

func TestAFailureStopsOnlyWhatDependsOnItAndUpCarriesOn(t *testing.T) {
	r := newRig(t)
	r.before = func(_ context.Context, what string) error {
		if what == "grant app-2" {
			return errors.New("run.sh exited with status 1")
		}
		return nil
	}
	if err := r.try(r.plan(ringSite(2, 3))); !errors.As(err, new(*RunFailed)) {
		t.Fatalf("got %v, want a failed run", err)
	}
	r.wantCount("hello", 1)
	r.wantCount("open", 0)
	r.wantState(report.Failed)
	events := r.events()
	failure := events[slices.IndexFunc(events, func(e report.Event) bool { return e.Kind == report.StepFailed })]
	if !slices.Contains(failure.Tail, "WHAT=grant app-2") {
		t.Errorf("the failure shows %q, not the step's last output", failure.Tail)
	}

	r.before = nil
	r.up(ringSite(2, 3))
	r.wantOrder("grant app-2", "hello from localhost", "open")
	r.wantCount("join", 0)
	r.wantCount("hello", 1)
}

func TestAFailureAtAnyScriptIsMadeGoodByTheNextRun(t *testing.T) {
	clean := newRig(t)
	clean.up(ringSite(2, 3))
	for _, entry := range slices.Compact(slices.Sorted(slices.Values(clean.trace))) {
		_, failing, _ := strings.Cut(entry, ": ")
		r := newRig(t)
		r.before = func(_ context.Context, what string) error {
			if what == failing {
				return errors.New("no")
			}
			return nil
		}
		if err := r.try(r.plan(ringSite(2, 3))); err == nil {
			t.Fatalf("%q did not fail the run", failing)
		}
		r.before = nil
		r.up(ringSite(2, 3))
	}
}

func TestABrokenConnectionRepeatsNoEffect(t *testing.T) {
	r := newRig(t)
	cuts := 0
	r.cut = func(title string) bool {
		if title == "make app-1 active" {
			cuts++
		}
		return title == "make app-1 active" && cuts == 1
	}
	r.up("services: {app: {}}")
	r.wantCount("hello", 1)
	if want := 1 + executions(); cuts != want {
		t.Errorf("the task was sent %d times, want %d", cuts, want)
	}
}

func TestACancelledRunEndsAndCanBeResumed(t *testing.T) {
	r := newRig(t)
	reached := make(chan struct{})
	r.before = func(ctx context.Context, what string) error {
		if what != "alone" {
			return nil
		}
		close(reached)
		<-ctx.Done()
		return ctx.Err()
	}
	run, err := r.Start(t.Context(), r.plan("services: {app: {}}"), RunOptions{})
	if err != nil {
		t.Fatal(err)
	}
	<-reached
	r.wantState(report.Changing)
	if _, err := r.Start(t.Context(), r.plan("services: {app: {}}"), RunOptions{}); !errors.As(err, new(*Busy)) {
		t.Errorf("a second run got %v, want to be told who is running", err)
	}
	run.Cancel()
	if failed, ok := errors.AsType[*RunFailed](run.Wait()); !ok || failed.State != report.RunCancelled {
		t.Fatalf("got %v, want a cancelled run", run.Wait())
	}
	r.before = nil
	r.up("services: {app: {}}")
}

func TestAStalePlanIsRefused(t *testing.T) {
	r := newRig(t)
	stale := r.plan("services: {app: {}}")
	r.up("services: {app: {set: {greeting: hej}}}")
	if err := r.try(stale); !errors.Is(err, ErrStalePlan) {
		t.Errorf("got %v", err)
	}
}

func TestAStoppedServiceAndAnEditedFileAreSeenAndRepaired(t *testing.T) {
	r := newRig(t)
	m := machineOf(r.up("services: {app: {}}"), "app-1")
	for problem, damage := range map[string]func(){
		"it is not active":         func() { r.sick[m] = true },
		"/etc/app.conf was edited": func() { r.files[m+"/etc/app.conf"] = "other" },
	} {
		damage()
		if got := r.wantState(report.Degraded).Problems; !strings.Contains(got[0], problem) {
			t.Errorf("the problems are %q, want %q", got, problem)
		}
		r.up("services: {app: {}}")
		r.wantCount("hello", 1)
	}
}

func TestAfterAFullStopTheMostAdvancedReplicaFoundsTheGroup(t *testing.T) {
	r := newRig(t)
	p := r.up(ringSite(1, 3))
	for _, m := range p.Machines {
		r.stopped[m.Name], r.sick[m.Name] = true, true
	}
	r.outputs[machineOf(p, "ring-2")] = "99"
	r.up(ringSite(1, 3))
	r.wantCount("found", 1)
	r.wantOrder("rank", "rank", "rank", machineOf(p, "ring-2")+": found", machineOf(p, "ring-1")+": join 3", "hello from localhost")
}

func TestAGroupIsNotFoundedWhileAReplicaCannotBeAsked(t *testing.T) {
	r := newRig(t)
	for _, m := range r.up(ringSite(1, 3)).Machines {
		r.sick[m.Name] = true
	}
	r.before = func(_ context.Context, what string) error {
		if what == "rank" {
			return errors.New("no position")
		}
		return nil
	}
	if err := r.try(r.plan(ringSite(1, 3))); err == nil || !strings.Contains(err.Error(), "may hold the newest data") {
		t.Errorf("got %v", err)
	}
	r.wantCount("found", 0)
}

func TestALostReplicaIsReplacedAndJoinsTheRest(t *testing.T) {
	r := newRig(t)
	lost := machineOf(r.up(ringSite(1, 3)), "ring-1")
	if err := r.Destroy(t.Context(), r.plan(ringSite(1, 3)).before.stored.ID, lost); err != nil {
		t.Fatal(err)
	}
	r.wantState(report.Degraded)
	p := r.up(ringSite(1, 3))
	r.wantCount("found", 0)
	r.wantCount("revoke", 0)
	r.wantCount(lost+":", 0)
	if machineOf(p, "ring-4") == "" || len(p.DataLoss) > 0 {
		t.Errorf("no ring-4, or data loss %q", p.DataLoss)
	}
}

func TestAFailedRemovalKeepsTheSecretsAndCanBeForced(t *testing.T) {
	r := newRig(t)
	r.up("services: {db: {}, vault: {}}")
	key, _ := r.Secret(t.Context(), "site", "vault.key")
	r.before = func(_ context.Context, what string) error {
		if what == "close" {
			return errors.New("no")
		}
		return nil
	}
	if err := r.try(r.plan("services: {db: {}}")); err == nil || !strings.Contains(err.Error(), "--force-removal") {
		t.Fatalf("got %v", err)
	}
	r.up("services: {db: {}, vault: {}}")
	if again, _ := r.Secret(t.Context(), "site", "vault.key"); again != key {
		t.Error("the key was generated anew")
	}
	run, err := r.Start(t.Context(), r.plan("services: {db: {}}"), RunOptions{AllowDataLoss: true, ForceRemoval: true})
	if err != nil || run.Wait() != nil {
		t.Errorf("the forced removal: %v", err)
	}
}

// Each of the two needs the other, so the replica is bound as a provider before it is up to date.
func TestAReplicaFollowsANewPrimaryOnlyOnceThatHasLetItIn(t *testing.T) {
	const body = "services: {mariadb-primary: {}, mariadb-replica: {}}"
	r := newRig(t)
	r.loseMachines(r.up(body), "mariadb-primary-1")
	steps := r.plan(body).Report.Steps
	var follows func(report.Step) bool
	follows = func(s report.Step) bool {
		return s.Do == "bind" && s.Requirer == "mariadb-replica-1" || slices.ContainsFunc(s.After, func(id int) bool { return follows(steps[id-1]) })
	}
	at := slices.IndexFunc(steps, func(s report.Step) bool { return s.Instance == "mariadb-replica-1" && s.To == "following" })
	if at < 0 || !follows(steps[at]) {
		t.Errorf("the steps are %+v", steps)
	}
}
