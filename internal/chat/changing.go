package chat

import (
	"context"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/chat/internal/dialogue"
	"github.com/lipari-deploy/lipari/internal/report"
)

// begin starts another dialogue, and shows where that stands.
func (t *turn) begin(ctx context.Context, subject func(*dialogue.Dialogue) error) (string, error) {
	remark, err := t.turnTo(ctx, subject)
	if err != nil {
		return "", err
	}
	return t.show(ctx, remark)
}

// turnTo changes the subject. The dialogue under way is left alone if that fails.
func (t *turn) turnTo(ctx context.Context, subject func(*dialogue.Dialogue) error) (remark string, err error) {
	next := dialogue.New(t.Assistant, t.message.From, "", "")
	if err := subject(next); err != nil {
		return "", err
	}
	if t.dialogue.Begun() && (next.Draft == "" || next.Draft != t.dialogue.Draft) {
		if kept, err := t.dialogue.SetAside(ctx); err != nil {
			return "", err
		} else if kept {
			remark = `Your earlier answers are kept under "drafts".`
		}
	}
	t.dialogue = next
	return remark, nil
}

func (t *turn) deploy(ctx context.Context, args []string) (string, error) {
	var target string
	if n := len(args); n >= 2 && args[n-2] == "on" {
		args, target = args[:n-2], args[n-1]
	}
	if len(args) > 1 {
		return "", errUsage
	}
	return t.begin(ctx, func(d *dialogue.Dialogue) error { return d.Deploy(ctx, strings.Join(args, ""), target) })
}

func (t *turn) change(ctx context.Context, args []string) (string, error) {
	return t.begin(ctx, func(d *dialogue.Dialogue) error { return d.Change(ctx, args[0]) })
}

func (t *turn) scale(ctx context.Context, args []string) (string, error) {
	replicas, err := strconv.Atoi(args[2])
	if err != nil {
		return "", errUsage
	}
	return t.begin(ctx, func(d *dialogue.Dialogue) error { return d.Scale(ctx, args[0], args[1], replicas) })
}

func (t *turn) retry(ctx context.Context, args []string) (string, error) {
	return t.begin(ctx, func(d *dialogue.Dialogue) error { return d.Revise(ctx, args[0]) })
}

func (t *turn) down(ctx context.Context, args []string) (string, error) {
	return t.begin(ctx, func(d *dialogue.Dialogue) error { return d.Remove(ctx, args[0]) })
}

func (t *turn) design(ctx context.Context, _ []string) (string, error) {
	text := strings.TrimLeft(after(t.message.Body, 1), " \r\n") + "\n"
	return t.begin(ctx, func(d *dialogue.Dialogue) error { return d.Design(ctx, text) })
}

func (t *turn) stop(ctx context.Context, args []string) (string, error) {
	run, err := t.lastRun(ctx, args[0])
	if err != nil {
		return "", err
	}
	if run.State != report.RunRunning {
		return run.Deployment + " has no run under way.", nil
	}
	return t.begin(ctx, func(d *dialogue.Dialogue) error {
		d.Stop = run.ID
		return nil
	})
}
