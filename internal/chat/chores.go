package chat

import (
	"context"
	"errors"
	"strings"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/chat/internal/dialogue"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
)

func (t *turn) chore(ctx context.Context, name string, chore assistant.Chore) (string, error) {
	return t.begin(ctx, func(d *dialogue.Dialogue) error { return d.Tend(ctx, name, chore) })
}

func (t *turn) repair(ctx context.Context, args []string) (string, error) {
	return t.chore(ctx, args[0], assistant.Chore{Do: assistant.DoRepair})
}

func (t *turn) upgrade(ctx context.Context, args []string) (string, error) {
	return t.chore(ctx, args[0], assistant.Chore{Do: assistant.DoUpgrade})
}

func (t *turn) repack(ctx context.Context, args []string) (string, error) {
	return t.takeOffer(ctx, args, assistant.DoRepack, &t.dialogue.Repack)
}

func (t *turn) update(ctx context.Context, args []string) (string, error) {
	return t.takeOffer(ctx, args, assistant.DoUpdate, &t.dialogue.UpdateComponents)
}

// takeOffer begins a chore, or with no name adds it to the design that is under review.
func (t *turn) takeOffer(ctx context.Context, args []string, do string, taken *bool) (string, error) {
	if len(args) > 0 {
		return t.chore(ctx, args[0], assistant.Chore{Do: do})
	}
	if t.dialogue.Draft == "" || t.dialogue.Asked != "" {
		return "", errors.New(`say which deployment, as in "` + do + ` NAME"`)
	}
	*taken = true
	return t.show(ctx, "")
}

func (t *turn) rotate(ctx context.Context, args []string) (string, error) {
	if len(args) > 1 {
		return t.chore(ctx, args[0], assistant.Chore{Do: assistant.DoRotate, Secrets: args[1:]})
	}
	upkeep, err := t.Assistant.Upkeep(ctx, args[0])
	t.suggested = true
	return wording.Generated(args[0], upkeep.Generated), err
}

func (t *turn) operate(ctx context.Context, args []string) (string, error) {
	if len(args) > 2 {
		return t.chore(ctx, args[0], assistant.Chore{Do: assistant.DoRun, Service: args[1], Operation: args[2], Instance: strings.Join(args[3:], "")})
	}
	operations, err := t.Assistant.Operations(ctx, args[0], strings.Join(args[1:], ""))
	t.suggested = true
	return wording.Operations(args[0], operations), err
}

func (t *turn) backup(ctx context.Context, args []string) (string, error) {
	return t.chore(ctx, args[0], assistant.Chore{Do: assistant.DoBackup})
}

func (t *turn) backups(ctx context.Context, args []string) (string, error) {
	backups, err := t.Assistant.Backups(ctx, strings.Join(args, ""))
	t.suggested = true
	return wording.Backups(backups), err
}

func (t *turn) restore(ctx context.Context, args []string) (string, error) {
	if len(args) == 3 && args[1] == "from" {
		args = []string{args[0], args[2]}
	}
	switch len(args) {
	case 1:
		return t.backups(ctx, args)
	case 2:
		return t.chore(ctx, args[0], assistant.Chore{Do: assistant.DoRestore, Backup: args[1]})
	}
	return "", errUsage
}
