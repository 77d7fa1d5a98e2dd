package assistant

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/store"
)

// A Draft is a dialogue as it stands. It is stored, so any front end can take it up.
type Draft struct {
	ID      string
	Updated time.Time
	// Question is the next one, or nil when the draft is finished.
	Question *design.Question
	Answered []Answered
	// Design takes the default wherever there is no answer yet. It holds no secret that was typed.
	Design *design.Design
	// Answers holds the secrets that were typed, for a Request.
	Answers map[string]string
	// Fields lists every variable, once the questions about the design itself are answered.
	Fields []Field
}

// A Field is a variable, with the question that changes it.
type Field struct {
	Question design.Question
	Value    report.Value
}

// Request asks for the plan of a draft. It cannot read this host's environment or files.
func (d *Draft) Request() Request { return Request{Design: d.Design, Answers: d.Answers} }

// Answered is a question with its answer, which is empty for a secret.
type Answered struct {
	Question design.Question
	Value    string
}

// DraftOptions say where a dialogue starts.
type DraftOptions struct {
	// From is a partial design, or nil.
	From *design.Design
	// Revisit asks again what From settles, with its values as the defaults.
	Revisit bool
	// Finished takes From as it is, comments included, and asks only for missing values.
	Finished bool
	// Values are given from the start, by SERVICE.VARIABLE.
	Values map[string]string
}

// NewDraft begins a dialogue.
func (a *Assistant) NewDraft(ctx context.Context, options DraftOptions) (*Draft, error) {
	stored := &store.Draft{
		ID: secret.Generate(idLength).Reveal(), Revisit: options.Revisit, Finished: options.Finished && options.From != nil,
		Answers: map[string]string{}, Withdrawn: map[string]string{},
	}
	maps.Copy(stored.Answers, options.Values)
	if options.From != nil {
		stored.Start, stored.File, stored.Bundle = string(options.From.Marshal()), options.From.File, options.From.Bundle
	}
	if stored.Finished {
		stored.Start = designText(options.From)
	}
	s, err := a.store(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.PutDraft(ctx, stored); err != nil {
		return nil, err
	}
	return a.converse(ctx, stored)
}

// Rewrite replaces a draft's design with one that was edited by hand. Typed secrets are kept.
func (a *Assistant) Rewrite(ctx context.Context, id string, edited *design.Design) (*Draft, error) {
	return a.changeDraft(ctx, id, func(stored *store.Draft, d *Draft) error {
		stored.Start, stored.File, stored.Finished, stored.Answers = designText(edited), edited.File, true, d.Answers
		stored.Bundle = cmp.Or(edited.Bundle, stored.Bundle)
		return nil
	})
}

// SetValues gives values to a draft's fields, by question id. It keeps those that are valid, and
// returns what is wrong with each of the others. An empty value withdraws one given before.
func (a *Assistant) SetValues(ctx context.Context, id string, values map[string]string) (*Draft, map[string]string, error) {
	faults := map[string]string{}
	d, err := a.changeDraft(ctx, id, func(stored *store.Draft, d *Draft) error {
		clear(faults)
		for name, value := range values {
			at := slices.IndexFunc(d.Fields, func(f Field) bool { return f.Question.ID == name })
			if at < 0 {
				faults[name] = "there is no such variable"
			} else if value == "" {
				delete(stored.Answers, name)
			} else if answer, err := d.Fields[at].Question.Accept(value); err != nil {
				faults[name] = err.Error()
			} else {
				stored.Answers[name] = answer
			}
		}
		return nil
	})
	return d, faults, err
}

// Draft returns a stored draft.
func (a *Assistant) Draft(ctx context.Context, id string) (*Draft, error) {
	stored, err := a.loadDraft(ctx, id)
	if err != nil {
		return nil, err
	}
	return a.converse(ctx, stored)
}

// Drafts lists the drafts, the last one touched first.
func (a *Assistant) Drafts(ctx context.Context) ([]*Draft, error) {
	stored, err := orNothing(read(ctx, a, func(s *store.Store) ([]*store.Draft, error) { return s.Drafts(ctx) }))
	if err != nil {
		return nil, err
	}
	drafts := make([]*Draft, len(stored))
	for i := range stored {
		if drafts[i], err = a.converse(ctx, stored[i]); err != nil {
			return nil, err
		}
	}
	return drafts, nil
}

// DiscardDraft removes a draft, if it exists.
func (a *Assistant) DiscardDraft(ctx context.Context, id string) error {
	_, err := orNothing(read(ctx, a, func(s *store.Store) (struct{}, error) { return struct{}{}, s.DeleteDraft(ctx, id) }))
	return err
}

// Answer answers the draft's next question, or changes the answer to an earlier one.
func (a *Assistant) Answer(ctx context.Context, id, questionID, value string) (*Draft, error) {
	return a.changeDraft(ctx, id, func(stored *store.Draft, d *Draft) error {
		q := d.Question
		if at := slices.IndexFunc(d.Answered, func(done Answered) bool { return done.Question.ID == questionID }); at >= 0 {
			q = &d.Answered[at].Question
		}
		if q == nil || q.ID != questionID {
			return refuse("", "the draft is not at the question %q", questionID)
		}
		answer, err := q.Accept(value)
		if err != nil {
			return &Refusal{err.Error()}
		}
		stored.Answers[questionID] = answer
		return nil
	})
}

// Back drops the last answer, which becomes the default of its question.
func (a *Assistant) Back(ctx context.Context, id string) (*Draft, error) {
	return a.changeDraft(ctx, id, func(stored *store.Draft, d *Draft) error {
		if len(d.Answered) == 0 {
			return nil
		}
		last := d.Answered[len(d.Answered)-1]
		delete(stored.Answers, last.Question.ID)
		if last.Question.Kind != design.AskSecret {
			stored.Withdrawn[last.Question.ID] = last.Value
		}
		return nil
	})
}

// changeDraft calls change again if another controller changes the draft meanwhile.
func (a *Assistant) changeDraft(ctx context.Context, id string, change func(*store.Draft, *Draft) error) (*Draft, error) {
	stored, err := read(ctx, a, func(s *store.Store) (*store.Draft, error) {
		return s.ChangeDraft(ctx, id, func(stored *store.Draft) error {
			d, err := a.converse(ctx, stored)
			if err != nil {
				return err
			}
			return change(stored, d)
		})
	})
	if err != nil {
		return nil, draftError(id, err)
	}
	return a.converse(ctx, stored)
}

func (a *Assistant) loadDraft(ctx context.Context, id string) (*store.Draft, error) {
	stored, err := read(ctx, a, func(s *store.Store) (*store.Draft, error) { return s.Draft(ctx, id) })
	return stored, draftError(id, err)
}

func draftError(id string, err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return refuse("", "there is no draft %q", id)
	}
	return err
}
