package chat

import (
	"context"
	"errors"
	"strings"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/chat/internal/dialogue"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/diag"
)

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
