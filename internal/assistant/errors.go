package assistant

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/solver"
)

// A Refusal is a request that makes no sense, such as one for an unknown deployment.
type Refusal struct {
	Message string
}

func (e *Refusal) Error() string { return e.Message }

func refuse(suggestion, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if suggestion != "" {
		message += "; " + suggestion
	}
	return &Refusal{message}
}

// NoPlacement says that a design cannot be realised.
type NoPlacement struct {
	// Causes are the things that collide.
	Causes []string
	// Remedies each say what to relax so that there is a placement.
	Remedies []string
}

func (e *NoPlacement) Error() string {
	return "these cannot all hold:\n  " + strings.Join(e.Causes, "\n  ")
}

// Undecided says that the solver found neither an answer nor a proof that there is none.
type Undecided struct {
	TimeLimit time.Duration
}

func (e *Undecided) Error() string {
	return fmt.Sprintf("no placement was found within %s, though one may exist", e.TimeLimit)
}

// Busy says that another run holds the deployment.
type Busy struct {
	Run report.Run
}

func (e *Busy) Error() string {
	if e.Run.ID == 0 {
		return "another run of " + e.Run.Deployment + " is starting"
	}
	return fmt.Sprintf("%s is being changed by %s, since %s", e.Run.Deployment, e.Run.By(), e.Run.Started.Local().Format(time.TimeOnly))
}

// UnusableTarget says that a target cannot be used from this host, and which others can.
type UnusableTarget struct {
	Diagnosis report.Diagnosis
	Others    []report.Diagnosis
}

func (e *UnusableTarget) Error() string {
	return fmt.Sprintf("cannot use the %s target: %s", e.Diagnosis.Target, obstacle(e.Diagnosis))
}

// DataLoss refuses a plan that destroys data without consent.
type DataLoss struct {
	What []string
}

func (e *DataLoss) Error() string {
	return "the plan would lose data: " + strings.Join(e.What, "; ")
}

// RunFailed says that a run ended before its plan was done.
type RunFailed struct {
	// State is report.RunFailed or report.RunCancelled.
	State, Message string
}

func (e *RunFailed) Error() string { return e.Message }

// ErrStalePlan refuses a plan that was made before the deployment last changed.
var ErrStalePlan = errors.New("the deployment has changed since this plan was made; plan again")

// joinProblems makes one diag.List of several. Any other error goes first.
func joinProblems(errs ...error) error {
	var all diag.List
	for _, err := range errs {
		var list diag.List
		if err != nil && !errors.As(err, &list) {
			return err
		}
		all = append(all, list...)
	}
	return all.Err()
}

// asNoPlacement turns each way in which a stage says "no" into a *NoPlacement.
func asNoPlacement(err error) error {
	if infeasible, ok := errors.AsType[*solver.Infeasible](err); ok {
		return &NoPlacement{Causes: slices.Clone(infeasible.Causes)}
	}
	if stuck, ok := errors.AsType[*planner.NoPlanError](err); ok {
		var causes []string
		for _, wait := range stuck.Waits {
			causes = append(causes, wait.Reason)
		}
		return &NoPlacement{Causes: causes}
	}
	if cycle, ok := errors.AsType[*schedule.Cycle](err); ok {
		return &NoPlacement{Causes: []string{cycle.Error()}}
	}
	return err
}
