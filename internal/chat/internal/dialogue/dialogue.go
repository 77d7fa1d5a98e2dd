// Package dialogue leads one person from a request to a run, for forms and plain chat alike. It
// starts only the plan that it last showed.
package dialogue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/chat/internal/state"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
)

// A Dialogue is a place, and the means to move on from it. It is not safe for concurrent use.
type Dialogue struct {
	state.Place
	assistant *assistant.Assistant
}

// A Stage is what a person has before them: a question, the variables, an obstacle or a review.
type Stage struct {
	// Draft is nil unless a design is the subject.
	Draft     *assistant.Draft
	Question  *design.Question
	Prices    wording.Prices
	Variables bool
	Obstacle  error
	Plan      *assistant.Plan
	// Stopping is, in place of all those, the run that is to be cancelled.
	Stopping *report.Run
}

// LosesData says whether the plan takes a consent of its own.
func (s *Stage) LosesData() bool {
	return s.Plan != nil && !s.Plan.Report.Removal && len(s.Plan.Report.DataLoss) > 0
}

// Idle says whether the plan has nothing to do.
func (s *Stage) Idle() bool {
	return s.Plan != nil && s.Plan.Idle()
}

// Begun says whether the dialogue has a subject.
func (d *Dialogue) Begun() bool {
	return d.Draft != "" || d.Removal != "" || d.Tended != "" || d.Stop != 0
}

// Show works out the stage, and records that the person is being shown it.
func (d *Dialogue) Show(ctx context.Context) (*Stage, error) {
	s, err := d.stage(ctx)
	if err != nil {
		return nil, err
	}
	d.Asked, d.Reviewed, d.Shown = "", "", time.Now()
	switch {
	case s.Question != nil:
		d.Asked = s.Question.ID
	case s.Plan != nil:
		d.Reviewed = s.Plan.Report.Fingerprint
	case s.Stopping != nil:
		d.Reviewed = fmt.Sprint("run ", d.Stop)
	}
	return s, d.Save(ctx)
}

func (d *Dialogue) stage(ctx context.Context) (s *Stage, err error) {
	s = &Stage{}
	if d.Stop != 0 {
		run, err := d.assistant.Run(ctx, d.Stop)
		return &Stage{Stopping: &run}, err
	}
	if d.Removal != "" {
		s.Plan, err = d.assistant.PlanRemoval(ctx, d.Removal)
		return s, err
	}
	if d.Tended != "" {
		s.Plan, s.Obstacle = d.assistant.PlanChore(ctx, d.Tended, d.Chore)
		return s, nil
	}
	if s.Draft, err = d.assistant.Draft(ctx, d.Draft); err != nil {
		return nil, err
	}
	switch {
	case s.Draft.Question != nil:
		s.Question, s.Prices = s.Draft.Question, d.prices(ctx, s.Draft)
	case d.Variables && len(s.Draft.Fields) > 0:
		s.Variables = true
	default:
		request := s.Draft.Request()
		request.Repack, request.UpdateComponents = d.Repack, d.UpdateComponents
		if s.Plan, s.Obstacle = d.assistant.Plan(ctx, request); s.Obstacle == nil {
			s.Obstacle = d.assistant.CheckTarget(ctx, s.Plan)
		}
		if s.Obstacle != nil {
			s.Plan = nil
		}
	}
	return s, nil
}

// prices are a courtesy, so a question is asked without them if they cannot be had.
func (d *Dialogue) prices(ctx context.Context, draft *assistant.Draft) wording.Prices {
	if len(draft.Question.Choices) == 0 && draft.Question.Kind != design.AskNumber {
		return wording.Prices{}
	}
	preview, err := d.assistant.Preview(ctx, draft)
	if err != nil || preview.Plan == nil {
		return wording.Prices{}
	}
	return wording.Prices{Extra: preview.Extra, Estimated: preview.Plan.Estimated}
}

// Current returns the draft, and its question if that is still the one that was shown. The draft
// may have moved on in another front end.
func (d *Dialogue) Current(ctx context.Context) (*assistant.Draft, *design.Question, error) {
	if d.Draft == "" {
		return nil, nil, errors.New("nothing is being designed at the moment")
	}
	draft, err := d.assistant.Draft(ctx, d.Draft)
	if err != nil || draft.Question == nil || draft.Question.ID != d.Asked {
		return draft, nil, err
	}
	return draft, draft.Question, nil
}

// Answer answers the question that was shown.
func (d *Dialogue) Answer(ctx context.Context, value string) error {
	_, err := d.assistant.Answer(ctx, d.Draft, d.Asked, value)
	return err
}

// TakeDefaults answers questions until one has no default.
func (d *Dialogue) TakeDefaults(ctx context.Context) error {
	draft, _, err := d.Current(ctx)
	for err == nil && draft.Question != nil && (draft.Question.Default != "" || draft.Question.Kind == design.AskMany) {
		draft, err = d.assistant.Answer(ctx, d.Draft, draft.Question.ID, draft.Question.Default)
	}
	return err
}

// Back withdraws the last answer.
func (d *Dialogue) Back(ctx context.Context) error {
	draft, _, err := d.Current(ctx)
	if err != nil {
		return err
	}
	if len(draft.Answered) == 0 {
		return errors.New("there is no earlier question")
	}
	_, err = d.assistant.Back(ctx, d.Draft)
	return err
}

// reviewLasts bounds how long after a review a stray yes could start it.
const reviewLasts = 30 * time.Minute

// Withdraw makes a summary stop counting, so that it is shown again before anything starts.
func (d *Dialogue) Withdraw(ctx context.Context) error {
	if d.Reviewed == "" {
		return nil
	}
	d.Reviewed = ""
	return d.Save(ctx)
}

// A Consent is a person's yes.
type Consent struct {
	Given    time.Time
	DataLoss bool
}

func (d *Dialogue) timely(consent Consent) error {
	switch age := consent.Given.Sub(d.Shown); {
	case d.Reviewed == "" || age < 0:
		return errors.New("that yes came before the summary")
	case age > reviewLasts:
		return fmt.Errorf("that summary was over %.0f minutes old", reviewLasts.Minutes())
	}
	return nil
}

// StopRun cancels the run that was shown, and no later one, and ends the dialogue.
func (d *Dialogue) StopRun(ctx context.Context, consent Consent) error {
	if err := d.timely(consent); err != nil {
		return fmt.Errorf("nothing was stopped, because %w", err)
	}
	run, err := d.assistant.Run(ctx, d.Stop)
	if err != nil {
		return err
	}
	if run.State != report.RunRunning {
		return errors.New("nothing was stopped")
	}
	if err := d.assistant.Cancel(ctx, run.ID); err != nil {
		return err
	}
	return d.End(ctx)
}

// Start runs the plan that was shown, and ends the dialogue. A run comes back even with an error,
// if only the ending failed.
func (d *Dialogue) Start(ctx context.Context, consent Consent) (*assistant.Run, error) {
	if err := d.timely(consent); err != nil {
		return nil, fmt.Errorf("nothing was started, because %w", err)
	}
	s, err := d.stage(ctx)
	switch {
	case err != nil:
		return nil, err
	case s.Plan == nil || s.Plan.Report.Fingerprint != d.Reviewed:
		return nil, errors.New("nothing was started, because the plan has changed since that summary")
	case s.LosesData() && !consent.DataLoss:
		return nil, errors.New("nothing was started, because destroying data takes a consent of its own")
	}
	run, err := d.assistant.Start(ctx, s.Plan, assistant.RunOptions{Reviewed: d.Reviewed, AllowDataLoss: consent.DataLoss})
	if err != nil {
		return nil, err
	}
	return run, d.End(ctx)
}
