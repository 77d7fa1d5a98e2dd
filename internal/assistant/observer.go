package assistant

import (
	"time"

	"github.com/lipari-deploy/lipari/internal/report"
)

// An Observer is told of the runs that this process executes, from many goroutines at once.
type Observer interface {
	// RunTaken comes first. resumed means that another process did some of the run.
	RunTaken(run report.Run, resumed bool)
	// StepEnded has an error, with no secret in it, if the step failed.
	StepEnded(run report.Run, step report.Step, took time.Duration, err error)
	// RunLeft comes last. A run whose state is still report.RunRunning was handed over.
	RunLeft(run report.Run)
}

// Observe sets the observer.
func (a *Assistant) Observe(o Observer) { a.observing.Store(&o) }

func (a *Assistant) observer() Observer {
	if o := a.observing.Load(); o != nil {
		return *o
	}
	return nobody{}
}

type nobody struct{}

func (nobody) RunTaken(report.Run, bool)                               {}
func (nobody) StepEnded(report.Run, report.Step, time.Duration, error) {}
func (nobody) RunLeft(report.Run)                                      {}
