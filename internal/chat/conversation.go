package chat

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/chat/internal/dialogue"
	"github.com/lipari-deploy/lipari/internal/chat/internal/state"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
)

// A turn is one message in plain chat, and the dialogue that it falls in.
type turn struct {
	*service
	message  arrival
	role     role
	words    []string
	dialogue *dialogue.Dialogue
	// suggested says that the answer offers a guess at what was meant, or a list to choose from.
	suggested bool
}

// converse gives one answer to one message.
func (s *service) converse(ctx context.Context, m arrival, role role) {
	t := &turn{service: s, message: m, role: role, words: wordsOf(m.Body)}
	var answer string
	var err error
	if t.dialogue, err = dialogue.Find(s.Assistant, m.From, ""); err == nil {
		answer, err = t.take(ctx)
	}
	if err != nil {
		answer = wording.Problem(err)
	}
	// After a command that failed, or a "did you mean", a yes may be meant for that and not for the plan.
	if err != nil || t.suggested {
		s.note("cannot withdraw a summary", t.dialogue.Withdraw(ctx))
	}
	if answer != "" {
		s.say(ctx, m.From, answer)
	}
}

func (t *turn) take(ctx context.Context) (string, error) {
	if len(t.words) == 0 {
		t.words = []string{"help"}
	}
	v := findVerb(t.words[0])
	var q *design.Question
	if t.role == operator && t.dialogue.Draft != "" {
		var err error
		_, q, err = t.dialogue.Current(ctx)
		if _, gone := errors.AsType[*assistant.Refusal](err); gone {
			return "That draft was finished or discarded elsewhere. " + greeting, t.dialogue.End(ctx)
		} else if err != nil {
			return "", err
		}
	}
	switch {
	case q != nil && !t.interrupts(v, q):
		return t.answer(ctx, q)
	case v != nil:
		return t.obey(ctx, v)
	case t.role == operator && t.dialogue.Begun():
		return t.decide(ctx)
	}
	// What was typed is not repeated, since it may be a secret meant for another window.
	return "I did not understand that" + t.suggestion() + ` Say "help" for what I can do.`, nil
}

func (t *turn) suggestion() string {
	if guess := diag.Suggest(t.words[0], verbNames()); strings.HasSuffix(guess, "?") {
		t.suggested = true
		return "; " + guess
	}
	return "."
}

// interrupts says whether the message is a command, though a question awaits an answer.
func (t *turn) interrupts(v *verb, q *design.Question) bool {
	if v == nil || !v.takes(t.words[1:]) {
		return false
	}
	value, quoted := valueOf(t.message.Body)
	if q.Kind == design.AskText || q.Kind == design.AskLines {
		return !quoted
	}
	return !slices.ContainsFunc(q.Choices, func(c design.Choice) bool { return strings.EqualFold(c.Value, value) })
}

func (t *turn) says(phrases ...string) bool {
	return slices.Contains(phrases, strings.Join(t.words, " "))
}

func (t *turn) answer(ctx context.Context, q *design.Question) (string, error) {
	if q.Kind == design.AskSecret {
		if t.says(entered, "ok") {
			return t.show(ctx, "I do not have it yet.")
		}
		return t.show(ctx, "I take no secret in a message, and have not kept that one. Your chat history may have.")
	}
	value, quoted := valueOf(t.message.Body)
	_, unfit := q.Accept(value)
	isChoice := len(q.Choices) > 0 && unfit == nil
	switch {
	case !isChoice && !quoted && t.says(forDefault...):
		value = q.Default
	case q.Kind == design.AskLines && !quoted:
		value = t.message.Body
	case q.Kind == design.AskMany:
		value = listOf(strings.Join(strings.Fields(value), " "))
	case q.Kind == design.AskOne:
		value = strings.Join(strings.Fields(value), " ")
	}
	if err := t.dialogue.Answer(ctx, value); err != nil {
		return t.show(ctx, wording.Problem(err))
	}
	return t.show(ctx, "")
}

// decide takes the answer to a review.
func (t *turn) decide(ctx context.Context) (string, error) {
	switch {
	case t.says(refusals...):
		return t.cancel(ctx, nil)
	case t.dialogue.Reviewed == "" || t.says(entered):
		return t.show(ctx, "")
	case !t.says(consents...):
		return "I did not understand that" + t.suggestion() + ` The plan awaits "yes" or "no"; "review" shows it again.`, nil
	}
	consent := dialogue.Consent{Given: t.message.at, DataLoss: t.says(consentToLoss)}
	if t.dialogue.Stop != 0 {
		if err := t.dialogue.StopRun(ctx, consent); err != nil {
			return t.show(ctx, wording.Problem(err))
		}
		return "Stopping the run. What is done stays.", nil
	}
	run, err := t.dialogue.Start(ctx, consent)
	if run == nil {
		return t.show(ctx, wording.Problem(err))
	}
	t.watch(state.Watch{JID: t.message.From, Run: run.ID})
	return "", err
}
