package cli

import (
	"context"
	"errors"
	"iter"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/live"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
)

// execute runs a plan, shows its progress and says how it ended. again is the command that carries
// on if the run does not finish.
func (s *session) execute(ctx context.Context, plan *assistant.Plan, o assistant.RunOptions, again string) error {
	run, err := s.controller.Start(ctx, plan, o)
	if err != nil {
		return err
	}
	state, err := s.show(ctx, run, run.ID, len(plan.Report.Steps) > 0)
	if state.Plan.Backup != nil {
		plan.Report.Backup = state.Plan.Backup // a server names the file only when the run starts
	}
	if err == nil && state.Rollback != 0 {
		s.Err.Print(view.RollingBack(state, s.Err.Width(), s.command)...)
		if state, err = s.show(ctx, run, state.Rollback, true); err == nil && state.State == report.RunDone {
			_ = run.Wait() // it repeats the failure that was shown
			s.Err.Print(view.RolledBack(state, s.Err.Width())...)
			return exitStatus(exitFailed)
		}
	}
	if err != nil {
		run.Cancel()
		return &failure{Code: "interrupted", Exit: exitFailed, Message: err.Error(), Advice: []string{"To carry on: " + again}}
	}
	return s.conclude(state, run.Wait(), again)
}

// show follows a run that this command began, or its rollback, to the end.
func (s *session) show(ctx context.Context, run *startedRun, id int64, lively bool) (*progress.Run, error) {
	// A signal stops the run, whose last events must still be shown.
	following, leave := context.WithCancel(context.WithoutCancel(ctx))
	defer leave()
	events, state := s.controller.Follow(following, id, 0), &progress.Run{}
	if s.CanAnimate() && !s.json && lively {
		return state, live.Watch(ctx, s.Streams, state, events, s.notices, run.Cancel)
	}
	defer context.AfterFunc(ctx, run.Cancel)()
	return state, s.narrate(state, events)
}

// narrate prints a line for each event that matters.
func (s *session) narrate(state *progress.Run, events iter.Seq2[report.Event, error]) error {
	log := view.Log{Run: state}
	for event, err := range events {
		if err != nil {
			return err
		}
		state.Apply(event)
		switch {
		case s.json:
			terminal.PrintJSON(s.Out, event)
		case len(state.Steps) > 0 && event.Kind != report.RunEnded:
			s.Err.Print(append(log.Lines(event), log.Wait(event)...)...)
		}
	}
	return nil
}

func (s *session) conclude(state *progress.Run, outcome error, again string) error {
	width := s.Err.Width()
	if _, failed := errors.AsType[*assistant.RunFailed](outcome); failed {
		if state.State == report.RunInterrupted { // it could not log why
			state.State, state.Message = report.RunFailed, outcome.Error()
		}
		s.Err.Print(view.Failure(state, width, again, s.command)...)
		return exitStatus(exitFailed)
	}
	if outcome != nil || s.json {
		return outcome
	}
	if len(state.Steps) > 0 {
		s.Err.Print(text.Line{})
	}
	s.Err.Print(view.Success(state, width)...)
	for _, endpoint := range state.Endpoints {
		s.Out.Print(text.Accent(endpoint.URL))
	}
	s.Err.Print(view.NextSteps(state, width, s.command)...)
	return nil
}
