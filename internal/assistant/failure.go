package assistant

import (
	"context"
	"errors"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/report"
)

// Explain words an error for any front end, which may add advice in its own terms.
func Explain(err error) report.Failure {
	if problems, ok := errors.AsType[diag.List](err); ok {
		return report.Failure{Code: "input", Exit: report.ExitUsage, Message: problems.Error(), Problems: problems}
	}
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return report.Failure{Code: "usage", Exit: report.ExitUsage, Message: refusal.Message}
	}
	if none, ok := errors.AsType[*NoPlacement](err); ok {
		return report.Failure{Code: "no-placement", Exit: report.ExitNo, Message: "no placement meets the design", Causes: none.Causes, Advice: none.Remedies}
	}
	if unverified, ok := errors.AsType[*Unverified](err); ok {
		return unverified.Failure
	}
	if undecided, ok := errors.AsType[*Undecided](err); ok {
		return report.Failure{Code: "undecided", Exit: report.ExitUndecided, Message: undecided.Error()}
	}
	if loss, ok := errors.AsType[*DataLoss](err); ok {
		return report.Failure{Code: "data-loss", Exit: report.ExitUsage, Message: "nothing was changed, because the plan destroys data", Causes: loss.What}
	}
	if protected, ok := errors.AsType[*Protected](err); ok {
		return protected.failure()
	}
	if busy, ok := errors.AsType[*Busy](err); ok {
		return report.Failure{Code: "busy", Exit: report.ExitFailed, Message: busy.Error()}
	}
	if unusable, ok := errors.AsType[*UnusableTarget](err); ok {
		return explainUnusable(unusable.Diagnosis)
	}
	if errors.Is(err, ErrStalePlan) {
		return report.Failure{Code: "stale", Exit: report.ExitFailed, Message: err.Error()}
	}
	if errors.Is(err, context.Canceled) {
		return report.Failure{Code: "interrupted", Exit: report.ExitFailed, Message: "interrupted"}
	}
	return report.Failure{Code: "failed", Exit: report.ExitFailed, Message: err.Error()}
}

func explainUnusable(d report.Diagnosis) report.Failure {
	f := report.Failure{Code: "unusable-target", Exit: report.ExitFailed, Message: "cannot use the target " + d.Target + " on this host"}
	for _, finding := range d.Findings {
		if !finding.OK {
			f.Causes = append(f.Causes, strings.TrimSuffix(finding.Subject+": "+finding.Detail+"; "+finding.Remedy, "; "))
		}
	}
	return f
}
