package assistant

import (
	"context"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/store"
)

// decisiveRun returns the run by which a deployment is judged. A failed operation or backup leaves
// it as it was, and no errand makes up for a failed change. A restore that stopped halfway comes first.
func decisiveRun(ctx context.Context, s *store.Store, last report.Run) (report.Run, error) {
	if last.Errand == "" {
		return last, nil
	}
	change, err := orNothing(s.LastRunFor(ctx, last.Deployment, "", last.ID))
	if err != nil {
		return change, err
	}
	for before := last.ID + 1; ; {
		restore, err := orNothing(s.LastRunFor(ctx, last.Deployment, report.Restoring, before))
		if err != nil || restore.ID <= change.ID {
			return change, err
		}
		if began, err := restoreBegan(ctx, s, restore.ID); err != nil || began {
			if restore.State == report.RunDone && change.State != report.RunDone {
				return change, err
			}
			return restore, err
		}
		before = restore.ID
	}
}

// restoreBegan reports whether a restore got beyond the steps that change nothing.
func restoreBegan(ctx context.Context, s *store.Store, run int64) (bool, error) {
	harmless := map[int]bool{}
	for seq := int64(0); ; {
		events, err := s.Events(ctx, run, seq, 32)
		if err != nil || len(events) == 0 {
			return false, err
		}
		for _, e := range events {
			switch seq = e.Seq; {
			case e.Kind == report.RunStarted && e.Plan != nil:
				for _, step := range e.Plan.Steps {
					harmless[step.ID] = step.Do == "verify" || step.Do == "save"
				}
			case e.Kind == report.StepStarted && !harmless[e.Step]:
				return true, nil
			}
		}
	}
}
