package cli

import (
	"context"
	"errors"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/prompt"
	"github.com/lipari-deploy/lipari/internal/design"
)

// A draftDialogue is a stored draft, as the prompts see it.
type draftDialogue struct {
	ctx      context.Context
	designer designer
	draft    *assistant.Draft
}

func (d *draftDialogue) Question() *design.Question { return d.draft.Question }
func (d *draftDialogue) CanGoBack() bool            { return len(d.draft.Answered) > 0 }
func (d *draftDialogue) Back() error                { return d.become(d.designer.Back(d.ctx, d.draft.ID)) }

func (d *draftDialogue) Answer(value string) error {
	return d.become(d.designer.Answer(d.ctx, d.draft.ID, d.draft.Question.ID, value))
}

func (d *draftDialogue) History() []prompt.Exchange {
	history := make([]prompt.Exchange, len(d.draft.Answered))
	for i, answered := range d.draft.Answered {
		history[i] = prompt.Exchange{Question: answered.Question, Value: answered.Value}
	}
	return history
}

func (d *draftDialogue) become(draft *assistant.Draft, err error) error {
	if refusal, ok := errors.AsType[*assistant.Refusal](err); ok {
		return &prompt.Rejection{Reason: refusal.Message}
	}
	if err == nil {
		d.draft = draft
	}
	return err
}
