package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/design"
)

type newOptions struct {
	target                       string
	defaults, resume, force, yes bool
}

func newNewCommand(s *session) *cobra.Command {
	var o newOptions
	cmd := &cobra.Command{
		Use:   "new [FILE]",
		Short: "Answer a few questions, write the design and deploy it",
		Long: `Asks what to run, shows the plan, writes the design to FILE (lipari.yaml unless
you name another) and offers to deploy it. Enter takes the default, and Esc goes
back. If FILE exists, its values are the defaults, and it is replaced only if
you change something and agree.

Where TERM is "dumb", the questions come as plain lines, which suits a screen
reader.`,
		Example:           "  lipari new\n  lipari new blog.yaml --defaults --yes",
		Args:              arguments(0, "FILE"),
		ValidArgsFunction: completeDesignFile,
		RunE: s.anywhere(func(ctx context.Context, args []string) error {
			return runNew(ctx, s, o, append(args, "lipari.yaml")[0])
		}),
	}
	addTargetFlag(cmd, &o.target, "design for the target `KIND`")
	cmd.Flags().BoolVar(&o.defaults, "defaults", false, "ask nothing and take every default; deploy only with --yes")
	cmd.Flags().BoolVar(&o.resume, "resume", false, "carry on with the questions that were last interrupted")
	cmd.Flags().BoolVar(&o.force, "force", false, "replace FILE without asking")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "deploy without asking")
	s.addJSONFlag(cmd, "the plan as JSON, then one event a line")
	return cmd
}

func runNew(ctx context.Context, s *session, o newOptions, path string) error {
	s.outliveReaders()
	if !o.defaults && !s.CanAsk() {
		return usagef("there is no terminal on which to ask; add --defaults to take every default, or write a design and run \"lipari up FILE --yes\"")
	}
	file, err := openDesignFile(path)
	if err != nil {
		return err
	}
	draft, err := o.draft(ctx, s, file)
	if err != nil {
		return err
	}
	w := &wizard{session: s, options: o, file: file, dialogue: &draftDialogue{ctx: ctx, designer: s.controller, draft: draft}}
	plan, err := w.run(ctx)
	if err != nil && w.worthResuming() {
		f := s.explain(err)
		f.Advice = append(f.Advice, "Your answers are kept. To carry on: "+s.commandLine("new", w.file.path, "--resume"))
		return f
	}
	if err := errors.Join(err, s.controller.DiscardDraft(context.WithoutCancel(ctx), draft.ID)); err != nil {
		return err
	}
	return w.deploy(ctx, plan)
}

// draft starts the dialogue, or finds the one to resume.
func (o newOptions) draft(ctx context.Context, s *session, file *designFile) (*assistant.Draft, error) {
	if err := checkTargetKind(o.target); err != nil {
		return nil, err
	}
	if o.resume {
		drafts, err := s.controller.Drafts(ctx)
		if err != nil {
			return nil, err
		}
		if len(drafts) == 0 {
			return nil, usagef("there are no interrupted questions to resume; leave out --resume")
		}
		return slices.MaxFunc(drafts, func(a, b *assistant.Draft) int { return a.Updated.Compare(b.Updated) }), nil
	}
	var from design.Design
	if file.holds != nil {
		from = *file.holds
		s.Err.Say(text.Faint("Starting from " + file.path + ": its values are the defaults."))
	}
	if err := retarget(&from, o.target); err != nil {
		return nil, err
	}
	return s.controller.NewDraft(ctx, assistant.DraftOptions{From: &from, Revisit: file.holds != nil})
}
