package progress

import (
	"cmp"
	"time"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/report"
)

// A StepState says how far a step has come.
type StepState string

// The states of a step.
const (
	Pending StepState = "pending"
	Running StepState = "running"
	Done    StepState = "done"
	Failed  StepState = "failed"
	Skipped StepState = "skipped"
	// CutShort is a step that was running when its run was stopped.
	CutShort StepState = "cut short"
)

// A Step is a step of the plan, and what has become of it.
type Step struct {
	report.Step
	State          StepState
	Started, Ended time.Time
	// Activity is what a running step is busy with or waiting for, and Output its latest line since.
	Activity, Output string
	// Cause says why the step failed or was skipped, and Tail is the last output of one that failed.
	Cause string
	Tail  []string
}

// Elapsed is how long the step has lasted at a moment.
func (s *Step) Elapsed(now time.Time) time.Duration { return elapsed(s.Started, s.Ended, now) }

// Notable reports whether people need to hear of the step: bookkeeping matters only when it fails.
func (s *Step) Notable() bool { return !s.Quiet || s.State == Failed }

func (s *Step) apply(e report.Event) {
	switch e.Kind {
	case report.StepStarted:
		s.State, s.Started = Running, e.Time
	case report.StepWaiting:
		s.Activity, s.Output = e.Text, ""
	case report.StepOutput:
		s.Output = e.Text
	case report.StepDone:
		s.State, s.Ended = Done, e.Time
	case report.StepFailed:
		s.State, s.Ended, s.Cause, s.Tail = Failed, e.Time, e.Text, e.Tail
		if e.Text == report.RunCancelled {
			s.State = CutShort
		}
	case report.StepSkipped:
		s.State, s.Cause = Skipped, e.Text
	}
}

func (s *Step) movesInstance() bool {
	return s.Do == "create" || s.Do == "change" || s.Do == "delete"
}

func (s *Step) stateBefore() string { return cmp.Or(s.From, knowledgebase.Absent) }
func (s *Step) stateAfter() string  { return cmp.Or(s.To, knowledgebase.Absent) }

// Counts are the numbers of notable steps.
type Counts struct{ Total, Running, Done, Failed, Skipped int }

func count(steps []*Step) Counts {
	var c Counts
	for _, step := range steps {
		if !step.Notable() {
			continue
		}
		c.Total++
		switch step.State {
		case Running:
			c.Running++
		case Done:
			c.Done++
		case Failed:
			c.Failed++
		case Skipped:
			c.Skipped++
		}
	}
	return c
}
