// Package live shares the work of following and drawing a run among all who watch it.
package live

import (
	"cmp"
	"slices"

	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
)

// A Log is a run's events so far, and what they come to.
type Log struct {
	Run    progress.Run
	Events []report.Event
}

// Add takes in the next events.
func (l *Log) Add(events ...report.Event) {
	for _, e := range events {
		if e.Kind == report.RunEnded {
			// The ending that stands in for an interrupted run's has the number of the event before it.
			e.Seq = max(e.Seq, LastSeq(l.Events)+1)
		}
		l.Run.Apply(e)
		l.Events = append(l.Events, e)
	}
}

// Moments lists the points at which a replay pauses, each as the number of events up to it.
func (l *Log) Moments() []int {
	var moments []int
	for i, e := range l.Events {
		marks := e.Kind == report.StepStarted || e.Kind == report.StepDone || e.Kind == report.StepFailed
		if e.Step == 0 || marks && Tells(l.Run.Plan.Steps, e, 0) {
			moments = append(moments, i+1)
		}
	}
	return moments
}

// Tells reports whether an event belongs to the output of a step or, for step 0, to that of the run,
// which leaves out bookkeeping that goes well.
func Tells(planned []report.Step, e report.Event, step int) bool {
	if step != 0 {
		return e.Step == step
	}
	quiet := e.Step >= 1 && e.Step <= len(planned) && planned[e.Step-1].Quiet
	return !quiet || e.Kind == report.StepFailed || e.Kind == report.StepOutput
}

// LastSeq is the number of the last event, or 0.
func LastSeq(events []report.Event) int64 {
	if len(events) == 0 {
		return 0
	}
	return events[len(events)-1].Seq
}

// After returns the events that follow the one numbered seq.
func After(events []report.Event, seq int64) []report.Event {
	at, _ := slices.BinarySearchFunc(events, seq+1, func(e report.Event, seq int64) int { return cmp.Compare(e.Seq, seq) })
	return events[at:]
}
