package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/chat/internal/dialogue"
)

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

const discarded = "That draft is discarded."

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
