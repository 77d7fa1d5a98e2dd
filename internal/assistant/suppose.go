package assistant

import (
	"context"
	"maps"
)

// Suppose previews a draft with one answer given or changed, and stores nothing. An answer that does
// not fit its question counts as not given. The preview has no Extra.
func (a *Assistant) Suppose(ctx context.Context, id, questionID, value string) (*Preview, error) {
	stored, err := a.loadDraft(ctx, id)
	if err != nil {
		return nil, err
	}
	build, err := a.builderOf(ctx, stored)
	if err != nil {
		return nil, err
	}
	answers := map[string]string{}
	maps.Copy(answers, stored.Answers)
	answers[questionID] = value
	supposed := build(answers).Design
	before, err := a.load(ctx, supposed.Name)
	if err != nil {
		return nil, err
	}
	p, err := a.sketch(ctx, Request{Design: supposed}, before)
	if err != nil {
		return &Preview{Obstacle: err}, ctx.Err()
	}
	return &Preview{Plan: describe(p)}, nil
}
