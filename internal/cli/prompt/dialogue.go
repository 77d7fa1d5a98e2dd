// Package prompt puts questions to a person at a terminal.
package prompt

import (
	"context"
	"errors"
	"strings"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/design"
)

// The ways in which asking can end without an answer.
var (
	ErrInterrupted = errors.New("interrupted")
	ErrBack        = errors.New("gone back")
)

// A Dialogue is a series of questions, each of which may depend on the answers before it.
type Dialogue interface {
	// Question returns the next question, or nil at the end.
	Question() *design.Question
	// History returns the answers so far.
	History() []Exchange
	// Answer takes an answer. A *Rejection has the question asked again; other errors end the dialogue.
	Answer(value string) error
	// CanGoBack reports whether Back may be called.
	CanGoBack() bool
	Back() error
}

// An Exchange is a question and its answer.
type Exchange struct {
	Question design.Question
	Value    string
}

// A Rejection says why an answer will not do.
type Rejection struct{ Reason string }

func (r *Rejection) Error() string { return r.Reason }

// Hold asks until the dialogue has no more questions, and leaves the answers on the screen.
func Hold(ctx context.Context, streams *terminal.Streams, d Dialogue) error {
	if d.Question() == nil {
		return nil
	}
	if !streams.CanAnimate() {
		return holdByLines(ctx, streams, d)
	}
	err := holdOnScreen(ctx, streams, d)
	for _, exchange := range d.History() {
		streams.Err.Say(exchange.line())
	}
	return err
}

// Ask puts one question. If back is set, the person may return ErrBack in place of an answer.
func Ask(ctx context.Context, streams *terminal.Streams, q design.Question, back bool) (string, error) {
	d := &single{question: q, back: back}
	if err := Hold(ctx, streams, d); err != nil {
		return "", err
	}
	return d.history[0].Value, nil
}

type single struct {
	question design.Question
	back     bool
	history  []Exchange
}

func (s *single) Question() *design.Question {
	if s.history != nil {
		return nil
	}
	return &s.question
}

func (s *single) Answer(value string) error {
	value, err := s.question.Accept(value)
	if err != nil {
		return &Rejection{Reason: err.Error()}
	}
	s.history = []Exchange{{Question: s.question, Value: value}}
	return nil
}

func (s *single) History() []Exchange { return s.history }
func (s *single) CanGoBack() bool     { return s.back }
func (s *single) Back() error         { return ErrBack }

func (e Exchange) line() text.Line {
	return text.Join(text.Good("✓ "), text.Plain(e.Question.Text+" "), text.Accent(spoken(&e.Question, e.Value)))
}

// spoken words an answer as the question offered it.
func spoken(q *design.Question, value string) string {
	switch q.Kind {
	case design.AskSecret:
		return "(hidden)"
	case design.AskOne, design.AskMany:
		var labels []string
		for _, choice := range q.Choices {
			if strings.Contains(","+value+",", ","+choice.Value+",") {
				labels = append(labels, choice.Label)
			}
		}
		if labels == nil {
			return "none"
		}
		return strings.Join(labels, "; ")
	}
	return strings.ReplaceAll(value, "\n", "; ")
}
