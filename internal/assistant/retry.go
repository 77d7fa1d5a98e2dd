package assistant

import (
	"context"

	"github.com/lipari-deploy/lipari/internal/report"
)

// PlanRetry plans what is left of a run, for starting without a new review. It returns a Refusal unless
// consent to the run extends to the plan: the run did not finish, none has followed it, and the plan
// costs no more and lacks no value. Start still asks for consent to any loss of data.
func (a *Assistant) PlanRetry(ctx context.Context, run report.Run) (*Plan, error) {
	if run.State == report.RunRunning || run.State == report.RunDone {
		return nil, refuse("", "cannot retry run %d: it is %s", run.ID, run.State)
	}
	if run.Errand != "" {
		return nil, refuse("ask for the "+string(run.Errand)+" again", "cannot retry run %d", run.ID)
	}
	plan, err := a.planAgain(ctx, run)
	if err != nil {
		return nil, err
	}
	// Checked after planning, since Start refuses only what came later than the plan.
	runs, err := a.Runs(ctx, run.Deployment)
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 || runs[len(runs)-1].ID != run.ID {
		return nil, refuse("", "cannot retry run %d: %s has had another since", run.ID, run.Deployment)
	}
	agreed, err := a.agreedCost(ctx, run)
	switch {
	case err != nil:
		return nil, err
	case plan.Report.Cost > agreed:
		return nil, refuse("review a new plan", "cannot retry run %d: it would now cost more than was agreed", run.ID)
	case len(plan.Missing) > 0:
		return nil, refuse("review a new plan", "cannot retry run %d: a value is now missing", run.ID)
	}
	return plan, nil
}

func (a *Assistant) planAgain(ctx context.Context, run report.Run) (*Plan, error) {
	if run.Removal {
		return a.PlanRemoval(ctx, run.Deployment)
	}
	last, err := a.Design(ctx, run.Deployment)
	if err != nil {
		return nil, err
	}
	last.StoredComponents = true // nobody has reviewed what the catalog holds now
	return a.Plan(ctx, last)
}

// agreedCost is the monthly cost of the plan that a run began with, or nothing if it logged none.
func (a *Assistant) agreedCost(ctx context.Context, run report.Run) (cost report.Money, err error) {
	for e, err := range a.Follow(ctx, run.ID, 0) {
		if err != nil {
			return cost, err
		}
		if e.Kind == report.RunStarted && e.Plan != nil {
			return e.Plan.Cost, nil
		}
	}
	return cost, nil
}
