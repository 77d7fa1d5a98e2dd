// Package progress folds the events of a run into its state, for any front end to draw. It reads no
// clock and does no I/O.
package progress

import (
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

// A Run is what the events so far say about one run. Its zero value is a run of which nothing is known.
type Run struct {
	Deployment string
	Simulated  bool
	// Plan is empty until the run has started.
	Plan report.Plan
	// State is one of the values of report.Run.State, and Message explains one that is not a success.
	State, Message string
	// Rollback is the run that puts the previous values back after this one failed, or 0.
	Rollback       int64
	Started, Ended time.Time
	Endpoints      []report.Endpoint
	Logins         []report.Login
	Outputs        []report.Output
	DNSRecords     []report.DNSRecord
	// Steps are in the order of the plan.
	Steps []*Step

	seq       int64
	byID      map[int]*Step
	machines  []*machine
	byMachine map[string]*machine
	// reached holds the state of each instance that a step of this run moves.
	reached map[string]string
}

// Apply takes in the next event. One that it has seen already changes nothing, so a view that
// reconnects may replay the log.
func (r *Run) Apply(e report.Event) {
	// The end of a run that could not log one has the number of its last event.
	if e.Seq < r.seq || e.Seq == r.seq && (e.Kind != report.RunEnded || r.Over()) {
		return
	}
	r.seq, r.Deployment = e.Seq, e.Deployment
	r.Simulated = r.Simulated || e.Simulated
	switch e.Kind {
	case report.RunStarted:
		r.start(e)
	case report.RunEnded:
		r.end(e)
	default:
		if step := r.byID[e.Step]; step != nil {
			step.apply(e)
			r.moveInstance(step)
		}
	}
}

// Step returns the step with an id, or nil.
func (r *Run) Step(id int) *Step { return r.byID[id] }

// Over reports whether the run has ended, in whatever way.
func (r *Run) Over() bool { return r.State != "" && r.State != report.RunRunning }

// Elapsed is how long the run has lasted at a moment.
func (r *Run) Elapsed(now time.Time) time.Duration { return elapsed(r.Started, r.Ended, now) }

// Counts says how far the run has come.
func (r *Run) Counts() Counts { return count(r.Steps) }

// StepsIn returns the steps in a state that are of interest to people.
func (r *Run) StepsIn(state StepState) []*Step {
	var steps []*Step
	for _, step := range r.Steps {
		if step.State == state && step.Notable() {
			steps = append(steps, step)
		}
	}
	return steps
}

func (r *Run) start(e report.Event) {
	r.State, r.Started = report.RunRunning, e.Time
	if e.Plan != nil {
		r.Plan = *e.Plan
	}
	r.Simulated = r.Simulated || r.Plan.Simulated
	r.byID = make(map[int]*Step, len(r.Plan.Steps))
	r.byMachine = map[string]*machine{}
	r.reached = map[string]string{}
	for _, list := range [][]report.Machine{r.Plan.Machines, r.Plan.Leaving} {
		for _, m := range list {
			r.machineNamed(m.Name).instances = m.Instances
		}
	}
	onlyBookkeeping := !slices.ContainsFunc(r.Plan.Steps, func(s report.Step) bool { return !s.Quiet })
	for _, planned := range r.Plan.Steps {
		step := &Step{Step: planned, State: Pending}
		r.Steps = append(r.Steps, step)
		step.Quiet = step.Quiet && !onlyBookkeeping
		r.byID[step.ID] = step
		m := r.machineNamed(step.Machine)
		m.steps = append(m.steps, step)
		if _, known := r.reached[step.Instance]; !known && step.movesInstance() {
			r.reached[step.Instance] = step.stateBefore()
		}
	}
}

// end also settles the steps that a killed process never reported on.
func (r *Run) end(e report.Event) {
	r.State, r.Message, r.Ended = e.State, e.Text, e.Time
	r.Endpoints, r.Logins, r.Outputs, r.Rollback = e.Endpoints, e.Logins, e.Outputs, e.Rollback
	r.DNSRecords = e.DNSRecords
	for _, step := range r.Steps {
		switch step.State {
		case Running:
			step.State, step.Ended = CutShort, e.Time
		case Pending:
			step.State = Skipped
		}
	}
}

func (r *Run) moveInstance(step *Step) {
	if step.State == Done && step.movesInstance() {
		r.reached[step.Instance] = step.stateAfter()
	}
}

func elapsed(started, ended, now time.Time) time.Duration {
	if started.IsZero() {
		return 0
	}
	if !ended.IsZero() {
		now = ended
	}
	return max(now.Sub(started), 0)
}
