package assistant

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

const tills = "version: 1\nname: site\ntarget: local\nservices:\n  till: {replicas: 2, set: {greeting: ciao}}\n"

func (r *errandRig) cashUp(instance string) error {
	return r.run(r.PlanOperation(r.t.Context(), OperationRequest{Deployment: "site", Service: "Till", Operation: "cash_up", Instance: instance}))
}

func TestAnOperationRunsOnEachReplicaWithWhatWasDeployed(t *testing.T) {
	r := newErrandRig(t)
	r.up(tills)
	r.reopen() // with a catalog that lacks the components
	r.must(r.cashUp(""))
	r.wantOrder("ciao till-1 drawer 7 box 12", "ciao till-2 drawer 7 box 12")

	events, err := r.Events(t.Context(), r.wantState(report.Ready).LastRun.ID, 0)
	r.must(err)
	pin, err := r.Secret(t.Context(), "site", "till.pin")
	r.must(err)
	var log string
	for _, e := range events {
		log += e.Text + "\n"
	}
	if !strings.Contains(log, "total=7") || !strings.Contains(log, "PIN=") || strings.Contains(log, pin) || strings.Contains(log, "made-on-the-machine") {
		t.Errorf("the log should hold the output, and no secret:\n%s", log)
	}

	r.must(r.cashUp("till-2"))
	r.wantCount("drawer", 1)
	r.wantError(r.cashUp("till-3"), `till has no instance "till-3"`)
}

func TestAFailedOperationStopsAndLeavesTheDeploymentReady(t *testing.T) {
	r := newErrandRig(t)
	r.up(tills)
	tries := 0
	r.before = func(context.Context, string) error { tries++; return errors.New("the drawer is stuck") }
	r.wantError(r.cashUp(""), "cannot run cash-up on till-1: the drawer is stuck")
	if tries != 1 {
		t.Errorf("it was tried on %d replicas", tries)
	}
	_, err := r.PlanRetry(t.Context(), *r.wantState(report.Ready).LastRun)
	r.wantError(err, "ask for the operation again")
}

func TestAnOperationDoesNotHideAFailedChange(t *testing.T) {
	r := newErrandRig(t)
	r.up(tills)
	r.before = func(context.Context, string) error { return errors.New("no") }
	r.wantError(r.try(r.plan(strings.Replace(tills, "replicas: 2", "replicas: 3", 1))), "no")
	r.before = nil
	r.wantError(r.cashUp(""), "till-3 is absent, and not yet active")
	r.must(r.cashUp("till-1"))
	r.wantState(report.Failed)
}

func TestAnOperationHoldsTheLock(t *testing.T) {
	r := newErrandRig(t)
	r.up(tills)
	change := r.plan(strings.Replace(tills, "ciao", "salve", 1))
	var meanwhile error
	r.before = func(ctx context.Context, _ string) error {
		_, meanwhile = r.Start(ctx, change, RunOptions{})
		return nil
	}
	r.must(r.cashUp("till-1"))
	if _, busy := errors.AsType[*Busy](meanwhile); !busy {
		t.Errorf("a change meanwhile gave %v", meanwhile)
	}
}

func TestAnErrandThatNoChangeCameBeforeLeavesTheDeploymentUnfinished(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	d := &store.Deployment{ID: "abc", Name: "site"}
	s, err := r.store(ctx)
	if err == nil {
		err = s.PutDeployment(ctx, d)
	}
	if err == nil {
		_, err = s.BeginRun(ctx, store.Beginning{Deployment: d, Plan: &report.Plan{Errand: report.Operating}})
	}
	if err != nil {
		t.Fatal(err)
	}
	if loaded, err := r.load(ctx, "site"); err != nil || !loaded.unfinishedByHand() {
		t.Errorf("the decisive run is %+v: %v", loaded.decisive, err)
	}
}
