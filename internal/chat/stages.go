package chat

import (
	"context"
	"strings"

	"github.com/lipari-deploy/lipari/internal/chat/internal/dialogue"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
)

// show words the dialogue's stage, after a remark that may be empty.
func (t *turn) show(ctx context.Context, remark string) (string, error) {
	stage, err := t.dialogue.Show(ctx)
	if err != nil {
		return "", err
	}
	var text string
	switch {
	case stage.Stopping != nil && stage.Stopping.State != report.RunRunning:
		text, err = "That run of "+stage.Stopping.Deployment+" has ended.", t.dialogue.End(ctx)
	case stage.Stopping != nil:
		text = wording.Stopping(*stage.Stopping) + "\n" + `Stop it? Say "yes" or "no".`
	case stage.Question != nil && stage.Question.Kind == design.AskSecret:
		text = stage.Question.Text + "\n" + t.secretEntry(stage.Question.ID)
	case stage.Question != nil:
		text = wording.Question(stage.Question, stage.Prices)
	case stage.Obstacle != nil && (stage.Draft == nil || len(stage.Draft.Answered) == 0):
		text = wording.Problem(stage.Obstacle)
		_, err = t.dialogue.Drop(ctx)
	case stage.Obstacle != nil:
		text = wording.Problem(stage.Obstacle) + "\n" + `Say "back" to change an answer, or "cancel".`
	case stage.Idle():
		name := stage.Plan.Report.Name
		text = strings.Join(append([]string{wording.NothingToDo(name, t.dialogue.Chore.Do)}, wording.Offers(stage.Plan.Report, name)...), "\n")
		_, err = t.dialogue.Drop(ctx)
	default:
		text = wording.Review(stage.Plan.Report, wording.Offers(stage.Plan.Report, t.dialogue.Tended)...) + "\n" + reviewPrompt(stage)
	}
	return strings.TrimSpace(remark + "\n" + text), err
}

func reviewPrompt(stage *dialogue.Stage) string {
	switch {
	case stage.Plan.Report.Removal:
		return `Remove it? Say "yes" or "no".`
	case stage.LosesData():
		return `To go ahead and lose that data, say "yes, destroy data". Otherwise say "no".`
	case stage.Draft == nil:
		return `Go ahead? Say "yes" or "no".`
	}
	return `Go ahead? Say "yes" or "no", or first "variables" or "why".`
}

// secretEntry says how to give a secret without typing it into the conversation.
func (t *turn) secretEntry(questionID string) string {
	if t.Links != nil {
		if url := t.Links(t.dialogue.Draft, questionID); url != "" {
			return "Do not type it here. Enter it at this link, which works once, and then say \"done\":\n" + url
		}
	}
	return `Do not type it here. Use a client with forms, or run "lipari new --resume" on Lipari's host.`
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

const cancelled = "Cancelled. Nothing was changed."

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
