package cli

import (
	"context"
	"errors"
	"maps"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/prompt"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/design"
)

// A wizard leads from the first question to a design on disk and a decision to deploy it or not.
type wizard struct {
	*session
	options  newOptions
	dialogue *draftDialogue
	file     *designFile
}

// run returns the plan to deploy, or nil if the user only wants the file.
func (w *wizard) run(ctx context.Context) (*assistant.Plan, error) {
	for {
		if err := w.ask(ctx); err != nil {
			return nil, err
		}
		plan, err := w.finish(ctx)
		if _, impossible := errors.AsType[*assistant.NoPlacement](err); impossible && w.canGoBack() {
			f := w.explain(err)
			f.Advice = []string{"Change this answer, or go further back."}
			w.Err.Print(append([]text.Line{{}}, f.lines(w.Err.Width())...)...)
		} else if !errors.Is(err, prompt.ErrBack) {
			return plan, err
		}
		w.Err.Print(text.Line{})
		if err := w.dialogue.Back(); err != nil {
			return nil, err
		}
	}
}

func (w *wizard) canGoBack() bool { return !w.options.defaults && w.dialogue.CanGoBack() }

func (w *wizard) worthResuming() bool {
	return w.options.resume || w.canGoBack()
}

func (w *wizard) ask(ctx context.Context) error {
	if !w.options.defaults {
		return prompt.Hold(ctx, w.Streams, w.dialogue)
	}
	for q := w.dialogue.Question(); q != nil; q = w.dialogue.Question() {
		err := w.dialogue.Answer(q.Default)
		if rejection, ok := errors.AsType[*prompt.Rejection](err); ok {
			return usagef("--defaults cannot answer %q: %s; set %s in %s, or leave out --defaults", q.Text, rejection.Reason, q.ID, w.file.path)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// finish shows the plan, saves the design and offers to deploy it.
func (w *wizard) finish(ctx context.Context) (*assistant.Plan, error) {
	d, err := design.Parse(w.file.path, w.dialogue.draft.Design.Marshal())
	if err != nil {
		return nil, err
	}
	request := assistant.Request{Design: d, Answers: map[string]string{}, Local: true}
	maps.Copy(request.Answers, w.dialogue.draft.Answers)
	plan, err := w.planAsking(ctx, request)
	if err != nil {
		return nil, err
	}
	if !w.options.defaults {
		w.Err.Print(text.Line{})
	}
	w.review(plan)
	if err := w.save(ctx, d); err != nil {
		return nil, err
	}
	if w.json {
		terminal.PrintJSON(w.Out, plan.Report)
	}
	if wanted, err := w.offer(ctx, plan); err != nil || !wanted {
		return nil, err
	}
	return plan, nil
}

func (w *wizard) save(ctx context.Context, d *design.Design) error {
	if w.file.says(d) {
		w.Err.Say(text.Join(text.Good("✓ "), text.Plain(w.file.path+" says this already, and is left as it is.")))
		return nil
	}
	for w.file.isUsers() && !w.options.force {
		if w.options.defaults {
			return usagef("%s exists, and the defaults would change it; add --force to replace it, or name another file", w.file.path)
		}
		answer, err := prompt.Ask(ctx, w.Streams, replaceQuestion(w.file.path), w.canGoBack())
		if err != nil {
			return err
		}
		if answer == yes {
			break
		}
		if err := w.chooseAnotherFile(ctx); err != nil && !errors.Is(err, prompt.ErrBack) {
			return err
		}
	}
	if err := w.file.write(d); err != nil {
		return err
	}
	w.Err.Say(text.Join(text.Good("✓ "), text.Plain("Wrote "+w.file.path+".")))
	return nil
}

func replaceQuestion(path string) design.Question {
	return design.Question{Kind: design.AskOne, Text: "Replace " + path + "?", Default: yes, Choices: []design.Choice{
		{Value: yes, Label: "Yes", Help: "Write the new design over it. Its comments are not kept."},
		{Value: no, Label: "No", Help: "Save the new design under another name."},
	}}
}

func (w *wizard) chooseAnotherFile(ctx context.Context) error {
	q := design.Question{Kind: design.AskText, Text: "Which file should it go in?", Parse: unusedPath}
	path, err := prompt.Ask(ctx, w.Streams, q, true)
	if err == nil {
		w.file = &designFile{path: path}
	}
	return err
}

// offer reports whether to deploy.
func (w *wizard) offer(ctx context.Context, plan *assistant.Plan) (bool, error) {
	if w.options.yes || w.options.defaults {
		return w.options.yes, nil
	}
	if len(plan.Report.Steps) == 0 {
		return true, nil
	}
	const back = "back"
	q := design.Question{Kind: design.AskOne, Text: "Deploy it now?", Default: yes, Choices: []design.Choice{
		{Value: yes, Label: "Yes", Help: "Run the plan."},
		{Value: no, Label: "Not now", Help: "Keep the file, to deploy later."},
	}}
	if len(plan.Report.DataLoss) > 0 {
		q.Help = "This plan destroys data, so only up with --allow-data-loss runs it."
		q.Default, q.Choices = no, q.Choices[1:]
	}
	if w.canGoBack() {
		q.Choices = append(q.Choices, design.Choice{Value: back, Label: "Go back", Help: "Change an answer."})
	}
	answer, err := prompt.Ask(ctx, w.Streams, q, w.canGoBack())
	if answer == back {
		return false, prompt.ErrBack
	}
	return answer == yes, err
}

// deploy runs the plan, or says how to later if there is none.
func (w *wizard) deploy(ctx context.Context, plan *assistant.Plan) error {
	up := w.commandLine("up", w.file.path)
	if plan == nil {
		w.Err.Say(text.Join(text.Plain("To deploy it: "), text.Accent(up)))
		if len(w.dialogue.draft.Answers) > 0 {
			w.Err.Say(text.Caution("The secrets that you typed are not in the file, and were not kept."))
		}
		return nil
	}
	w.Err.Print(text.Line{})
	if err := w.checkRunnable(ctx, plan, assistant.RunOptions{}); err != nil {
		return err
	}
	return w.execute(ctx, plan, assistant.RunOptions{}, up)
}
