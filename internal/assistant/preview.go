package assistant

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
)

// previewTimeLimit keeps a dialogue moving. A price that is not proved by then says so.
const previewTimeLimit = 500 * time.Millisecond

// A Preview is what a draft would come to if the remaining questions took their defaults.
type Preview struct {
	// Plan has machines, bindings and a cost, but no steps. It is nil if Obstacle is set.
	Plan *report.Plan
	// Obstacle is the error that planning would give, such as a *NoPlacement.
	Obstacle error
	// Extra says what each choice of the next question would add to the monthly cost, or save. For a
	// number, its one key is the default plus one. A choice that has no placement is left out.
	Extra map[string]report.Money
}

// Preview solves a draft as it stands, and once more for each choice. It asks no machine anything.
func (a *Assistant) Preview(ctx context.Context, d *Draft) (*Preview, error) {
	suppose, err := a.supposer(ctx, d.ID)
	if err != nil {
		return nil, err
	}
	preview, p, err := a.previewOf(ctx, d.Design)
	if p == nil || d.Question == nil || d.Fields != nil {
		return preview, err
	}
	for key, answer := range alternatives(d.Question) {
		if other, err := a.sketch(ctx, Request{Design: suppose(d.Question.ID, answer)}, p.before); err == nil {
			preview.Extra[key] = report.Money(other.layout.Cents - p.layout.Cents)
		}
	}
	return preview, ctx.Err()
}

// Suppose previews a draft with one answer given or changed, and stores nothing. An answer that does
// not fit its question counts as not given. The preview's Extra is empty.
func (a *Assistant) Suppose(ctx context.Context, id, questionID, value string) (*Preview, error) {
	suppose, err := a.supposer(ctx, id)
	if err != nil {
		return nil, err
	}
	preview, _, err := a.previewOf(ctx, suppose(questionID, value))
	return preview, err
}

// supposer returns the function from one more answer to the design that a draft would then have.
func (a *Assistant) supposer(ctx context.Context, id string) (func(questionID, value string) *design.Design, error) {
	stored, err := a.loadDraft(ctx, id)
	if err != nil {
		return nil, err
	}
	build, err := a.builderOf(ctx, stored)
	return func(questionID, value string) *design.Design {
		answers := map[string]string{}
		maps.Copy(answers, stored.Answers)
		answers[questionID] = value
		return build(answers).Design
	}, err
}

// previewOf also returns the sketch that the preview describes, or nil if there is none.
func (a *Assistant) previewOf(ctx context.Context, d *design.Design) (*Preview, *Plan, error) {
	before, err := a.load(ctx, d.Name)
	if err != nil {
		return nil, nil, err
	}
	preview := &Preview{Extra: map[string]report.Money{}}
	p, err := a.sketch(ctx, Request{Design: d}, before)
	if err != nil {
		preview.Obstacle = err
		return preview, nil, ctx.Err()
	}
	preview.Plan = describe(p)
	return preview, p, nil
}

// sketch lays a design out, without looking at machines or planning steps.
func (a *Assistant) sketch(ctx context.Context, r Request, before *deployment) (*Plan, error) {
	r.TimeLimit, r.layoutOnly = previewTimeLimit, true
	p, t, err := a.prepare(ctx, r, before)
	if err != nil {
		return nil, err
	}
	return p, a.layOut(ctx, p, t, r)
}

// alternatives returns the answers that are worth pricing, by the key under which each is shown.
func alternatives(q *design.Question) map[string]string {
	answers := map[string]string{}
	if n, err := strconv.Atoi(q.Default); err == nil && q.Kind == design.AskNumber && n < q.Max {
		answers[strconv.Itoa(n+1)] = strconv.Itoa(n + 1)
	}
	for _, c := range q.Choices {
		answers[c.Value] = c.Value
		if q.Kind == design.AskMany {
			answers[c.Value] = strings.Join(slices.Concat(strings.Split(q.Default, ","), []string{c.Value}), ",")
		}
	}
	return answers
}
