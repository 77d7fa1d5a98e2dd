package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/chat/internal/dialogue"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/diag"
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

func (t *turn) drafts(ctx context.Context, _ []string) (string, error) {
	drafts, err := t.dialogue.Drafts(ctx)
	if len(drafts) == 0 {
		return "There are no drafts.", err
	}
	var text strings.Builder
	for _, d := range drafts {
		fmt.Fprintf(&text, "%s: %s, touched %s\n", strings.ToLower(d.ID), d.Design.Name, d.Updated.UTC().Format("2 Jan 15:04 MST"))
	}
	return text.String() + `Say "resume" and the first letters of one.`, err
}

// draft finds the id of the one draft that starts so.
func (t *turn) draft(ctx context.Context, start string) (string, error) {
	drafts, err := t.dialogue.Drafts(ctx)
	if err != nil {
		return "", err
	}
	drafts = slices.DeleteFunc(drafts, func(d *assistant.Draft) bool { return !strings.HasPrefix(strings.ToLower(d.ID), start) })
	if len(drafts) != 1 {
		return "", errors.New(`that does not pick out one draft; "drafts" lists them`)
	}
	return drafts[0].ID, nil
}

func (t *turn) discard(ctx context.Context, args []string) (string, error) {
	id, err := t.draft(ctx, args[0])
	if err != nil {
		return "", err
	}
	if id == t.dialogue.Draft {
		return discarded, t.dialogue.End(ctx)
	}
	return discarded, t.Assistant.DiscardDraft(ctx, id)
}

const discarded = "That draft is discarded."

func (t *turn) resume(ctx context.Context, args []string) (string, error) {
	id, err := t.draft(ctx, args[0])
	if err != nil {
		return "", err
	}
	return t.begin(ctx, func(d *dialogue.Dialogue) error {
		d.Draft, d.Resumed = id, true
		return nil
	})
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

func (t *turn) defaults(ctx context.Context, _ []string) (string, error) {
	if err := t.dialogue.TakeDefaults(ctx); err != nil {
		return "", err
	}
	return t.show(ctx, "")
}

func (t *turn) back(ctx context.Context, _ []string) (string, error) {
	if err := t.dialogue.Back(ctx); err != nil {
		return "", err
	}
	return t.show(ctx, "")
}

func (t *turn) review(ctx context.Context, _ []string) (string, error) {
	if !t.dialogue.Begun() {
		return "No question or plan awaits you.", nil
	}
	return t.show(ctx, "")
}

func (t *turn) cancel(ctx context.Context, _ []string) (string, error) {
	if !t.dialogue.Begun() {
		return `There is nothing to cancel. To stop a run, say "stop NAME".`, nil
	}
	kept, err := t.dialogue.Drop(ctx)
	if kept {
		return cancelled + ` The draft stays under "drafts"; "discard" and its first letters removes it.`, err
	}
	return cancelled, err
}

const cancelled = "Cancelled. Nothing was changed."

func (t *turn) fields(ctx context.Context) ([]assistant.Field, error) {
	draft, _, err := t.dialogue.Current(ctx)
	if err != nil {
		return nil, err
	}
	if len(draft.Fields) == 0 {
		return nil, errors.New("there are no variables yet; answer the questions first")
	}
	return draft.Fields, nil
}

func (t *turn) variables(ctx context.Context, args []string) (remark string, err error) {
	if len(args) > 0 {
		if remark, err = t.turnTo(ctx, func(d *dialogue.Dialogue) error { return d.Revise(ctx, args[0]) }); err != nil {
			return "", err
		}
		if err := t.dialogue.Save(ctx); err != nil {
			return "", err
		}
	}
	fields, err := t.fields(ctx)
	return strings.TrimSpace(remark + "\n" + wording.Variables(fields)), err
}

func (t *turn) set(ctx context.Context, args []string) (string, error) {
	fields, err := t.fields(ctx)
	if err != nil {
		return "", err
	}
	name, _, _ := strings.Cut(args[0], "=")
	field, err := findField(fields, name)
	if err != nil {
		return "", err
	}
	id := field.Question.ID
	if field.Value.Secret {
		return id + " is secret, so I take no value for it in a message. " + t.secretEntry(id), nil
	}
	if len(args) == 1 || name != args[0] {
		return "", errUsage
	}
	value, _ := valueOf(strings.TrimPrefix(strings.TrimSpace(after(t.message.Body, 2)), "= "))
	_, faults, err := t.Assistant.SetValues(ctx, t.dialogue.Draft, map[string]string{id: value})
	if err != nil {
		return "", err
	}
	if fault, found := faults[id]; found {
		return "", errors.New(fault)
	}
	return t.show(ctx, id+" is now "+diag.Quote(value)+".")
}

// findField takes a variable's whole name, or its end if only one ends so.
func findField(fields []assistant.Field, name string) (assistant.Field, error) {
	var names []string
	var ending []assistant.Field
	for _, f := range fields {
		if f.Question.ID == name {
			return f, nil
		}
		if strings.HasSuffix(f.Question.ID, "."+name) {
			ending = append(ending, f)
		}
		names = append(names, f.Question.ID)
	}
	if len(ending) != 1 {
		return assistant.Field{}, errors.New("that does not name one variable; " + diag.Suggest(name, names))
	}
	return ending[0], nil
}
