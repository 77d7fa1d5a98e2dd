package chat

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/chat/internal/dialogue"
	"github.com/lipari-deploy/lipari/internal/chat/internal/state"
	"github.com/lipari-deploy/lipari/internal/chat/internal/wording"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

// proceed takes the form that was filled in, and shows the next one, or the same with its fault.
func (c *call) proceed(ctx context.Context) (xmpp.Command, error) {
	var problem error
	switch d := c.dialogue; {
	case c.request.Action == xmpp.Previous:
		problem = c.back(ctx)
	case d.Reviewed != "":
		return c.confirm(ctx)
	case d.Asked != "":
		problem = c.answer(ctx)
	case d.Variables:
		problem = c.setVariables(ctx)
	}
	return c.show(ctx, problem)
}

func (c *call) back(ctx context.Context) error {
	draft, _, err := c.dialogue.Current(ctx)
	if err != nil {
		return err
	}
	if !c.dialogue.Variables && c.dialogue.Asked == "" && len(draft.Fields) > 0 {
		c.dialogue.Variables = true
		return nil
	}
	return c.dialogue.Back(ctx)
}

func (c *call) answer(ctx context.Context) error {
	_, q, err := c.dialogue.Current(ctx)
	if q == nil {
		return err
	}
	values, given := c.request.Form.Lookup(q.ID)
	switch {
	case !given && c.request.Form != nil && len(c.request.Form.Fields) > 0:
		return errors.New("that form answers another question")
	case !given:
		return c.dialogue.Answer(ctx, q.Default)
	case q.Kind == design.AskMany:
		return c.dialogue.Answer(ctx, strings.Join(values, ","))
	}
	return c.dialogue.Answer(ctx, strings.Join(values, "\n"))
}

// setVariables stores only what was changed, so that a default stays a default.
func (c *call) setVariables(ctx context.Context) error {
	draft, _, err := c.dialogue.Current(ctx)
	if err != nil {
		return err
	}
	changed := map[string]string{}
	for _, f := range draft.Fields {
		values, given := c.request.Form.Lookup(f.Question.ID)
		if value := strings.Join(values, "\n"); given && value != f.Value.Value {
			changed[f.Question.ID] = value
		}
	}
	_, faults, err := c.Assistant.SetValues(ctx, draft.ID, changed)
	for _, id := range slices.Sorted(maps.Keys(faults)) {
		err = errors.Join(err, errors.New(id+": "+faults[id]))
	}
	c.dialogue.Variables = err != nil
	return err
}

func (c *call) confirm(ctx context.Context) (xmpp.Command, error) {
	if !ticked(c.request.Form, confirmField) {
		return c.show(ctx, errors.New("nothing was started; tick the box to go ahead, or cancel"))
	}
	run, err := c.dialogue.Start(ctx, dialogue.Consent{Given: c.at, DataLoss: ticked(c.request.Form, dataLossField)})
	if run == nil {
		return c.show(ctx, err)
	}
	c.note("cannot end a dialogue", err)
	c.watch(state.Watch{JID: c.from, Run: run.ID})
	id := strconv.FormatInt(run.ID, 10)
	return result("Run "+id+" has started. Its progress and result come as messages.", fact(runField, "Run", id)), nil
}

func (c *call) show(ctx context.Context, problem error) (xmpp.Command, error) {
	stage, err := c.dialogue.Show(ctx)
	if err != nil {
		return xmpp.Command{}, err
	}
	return present(stage, problem), nil
}

func present(stage *dialogue.Stage, problem error) xmpp.Command {
	var back []xmpp.Action
	if d := stage.Draft; d != nil && (len(d.Answered) > 0 || stage.Question == nil && !stage.Variables && len(d.Fields) > 0) {
		back = []xmpp.Action{xmpp.Previous}
	}
	switch {
	case stage.Question != nil:
		return asking(questionForm(stage.Question, stage.Prices), xmpp.Allow(xmpp.Next, back...), problem)
	case stage.Variables:
		return asking(variablesForm(stage.Draft.Fields), xmpp.Allow(xmpp.Next, back...), problem)
	case stage.Obstacle != nil:
		form := &xmpp.Form{Title: "This cannot be deployed", Fields: fixed(wording.Problem(stage.Obstacle))}
		return asking(form, xmpp.Allow(xmpp.Next, back...), stage.Obstacle)
	case stage.Idle():
		return result(wording.NothingToDo(stage.Plan.Report.Name, ""))
	}
	return asking(reviewForm(stage), xmpp.Allow(xmpp.Complete, back...), problem)
}
