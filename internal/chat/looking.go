package chat

import (
	"context"

	"github.com/lipari-deploy/lipari/internal/chat/internal/dialogue"
	"github.com/lipari-deploy/lipari/internal/chat/internal/state"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

func (t *turn) catalog(_ context.Context, args []string) (string, error) {
	if len(args) == 0 {
		return wording.Catalog(t.Assistant.Catalog().Components()), nil
	}
	c, err := dialogue.Component(t.Assistant.Catalog(), args[0])
	if err != nil {
		return "", err
	}
	return wording.Component(c), nil
}

func (t *turn) status(ctx context.Context, args []string) (string, error) {
	if len(args) == 0 {
		all, err := t.deployments(ctx)
		return wording.Statuses(all), err
	}
	status, err := t.Assistant.Status(ctx, args[0])
	if err != nil {
		return "", err
	}
	return wording.Status(status), nil
}

func (t *turn) graph(ctx context.Context, args []string) (string, error) {
	url, text, err := t.draw(ctx, args[0])
	if err != nil || url == "" {
		return text, err
	}
	_, err = t.conn.Send(xmpp.Message{To: t.message.From, Body: url, URL: url})
	return "", err
}

func (t *turn) logs(ctx context.Context, args []string) (string, error) { return t.log(ctx, args[0]) }

func (t *turn) follow(ctx context.Context, args []string) (string, error) {
	run, err := t.lastRun(ctx, args[0])
	if err == nil && !t.watch(state.Watch{JID: t.message.From, Run: run.ID}) {
		return "You are following that run already.", nil
	}
	return "", err
}

func (t *turn) why(ctx context.Context, args []string) (string, error) {
	if len(args) > 0 {
		return t.reasonsOf(ctx, args[0])
	}
	if t.dialogue.Draft == "" {
		return `Say "why NAME" about a deployment, or "why" while you design one.`, nil
	}
	draft, _, err := t.dialogue.Current(ctx)
	if err != nil {
		return "", err
	}
	return t.reasons(ctx, draft.Design)
}
