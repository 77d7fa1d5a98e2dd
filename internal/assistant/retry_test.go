package assistant

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/provider/simulated"
)

func TestARetryCostsNoMoreThanWasAgreed(t *testing.T) {
	r := newRig(t)
	r.before = func(context.Context, string) error { return errors.New("no space left") }
	plan := r.plan("services: {app: {}}")
	if r.try(plan) == nil {
		t.Fatal("the run did not fail")
	}
	runs, err := r.Runs(t.Context(), plan.Report.Name)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := r.PlanRetry(t.Context(), runs[0]); err != nil {
		t.Fatalf("at the same prices: %v", err)
	}

	// The machine is gone, and another costs twice as much.
	offers := local.Offers()
	for i := range offers {
		offers[i].Cents *= 2
	}
	r.Simulation = simulated.New(simulated.Options{Folder: t.TempDir(), Offers: offers})
	_, err = r.PlanRetry(t.Context(), runs[0])
	if refusal, ok := errors.AsType[*Refusal](err); !ok || !strings.Contains(refusal.Message, "cost more") {
		t.Fatalf("got %v, want a refusal that names the cost", err)
	}
}
