package client

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

func draftPath(id string) string { return "/drafts/" + url.PathEscape(id) }

// NewDraft begins a dialogue that revisits a whole design, or that starts from a target at most.
func (c *Client) NewDraft(ctx context.Context, options assistant.DraftOptions) (*assistant.Draft, error) {
	request := wire.DraftRequest{Revisit: options.Revisit}
	if options.Revisit {
		request.Design = string(options.From.Marshal())
	} else if options.From != nil {
		request.Target = options.From.Target.Kind
	}
	d, err := post[wire.Draft](ctx, c, "/drafts", request)
	if err != nil {
		return nil, err
	}
	return c.complete(ctx, d)
}

// Drafts lists the drafts, the last one touched first.
func (c *Client) Drafts(ctx context.Context) ([]*assistant.Draft, error) {
	all, err := get[[]wire.Draft](ctx, c, "/drafts")
	drafts := make([]*assistant.Draft, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		drafts[i], err = c.complete(ctx, all[i])
	}
	return drafts, err
}

// Answer answers a draft's next question.
func (c *Client) Answer(ctx context.Context, id, questionID, value string) (*assistant.Draft, error) {
	d, err := post[wire.Draft](ctx, c, draftPath(id)+"/answer", wire.AnswerRequest{Question: questionID, Value: value})
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	c.typed[id+questionID] = value
	c.mu.Unlock()
	return c.complete(ctx, d)
}

// Back drops the last answer.
func (c *Client) Back(ctx context.Context, id string) (*assistant.Draft, error) {
	d, err := call[wire.Draft](ctx, c, http.MethodPost, draftPath(id)+"/back", nil)
	if err != nil {
		return nil, err
	}
	return c.complete(ctx, d)
}

// DiscardDraft removes a draft.
func (c *Client) DiscardDraft(ctx context.Context, id string) error {
	_, err := c.read(ctx, http.MethodDelete, draftPath(id), nil)
	return err
}

// complete gives a draft its Design and Answers once it has no Question. A secret that another
// process typed is left out, so that the plan asks for it again.
func (c *Client) complete(ctx context.Context, shown wire.Draft) (*assistant.Draft, error) {
	d := &assistant.Draft{ID: shown.ID, Updated: shown.Updated, Question: shown.Question, Answers: map[string]string{}}
	for _, answered := range shown.Answered {
		d.Answered = append(d.Answered, assistant.Answered(answered))
		id, value := answered.Question.ID, answered.Value
		if answered.Question.Kind == design.AskSecret {
			c.mu.Lock()
			value = c.typed[d.ID+id]
			c.mu.Unlock()
		}
		outsideDesign := func(f wire.Field) bool { return f.Question.ID == id && f.Value.Origin == "answer" }
		if value != "" && slices.ContainsFunc(shown.Fields, outsideDesign) {
			d.Answers[id] = value
		}
	}
	if d.Question != nil {
		return d, nil
	}
	text, err := c.read(ctx, http.MethodGet, draftPath(d.ID)+"/design", nil)
	if err != nil {
		return nil, err
	}
	// Faults of the design are reported when it is planned.
	if d.Design, err = design.Parse("", text); d.Design == nil {
		return nil, err
	}
	return d, nil
}
