package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
)

type rollbackOptions struct {
	to        int
	list, yes bool
	noBackup  backupWaiver
}

func newRollbackCommand(s *session) *cobra.Command {
	var o rollbackOptions
	cmd := &cobra.Command{
		Use:   "rollback NAME [SERVICE]",
		Short: "Go back to the release and the values before the last change",
		Long: `Gives a deployment, or one of its services, the values that it had before: its
program or files, its settings and your secrets. Lipari has kept them, so the
old folder is not needed. A second rollback undoes the first.

Services, replicas, components, generated secrets and data stay as they are. So
does the design file: the next "up" deploys what that says.`,
		Example:           "  lipari rollback shop\n  lipari rollback shop --list\n  lipari rollback shop app --to 12",
		Args:              arguments(1, "NAME", "SERVICE"),
		ValidArgsFunction: s.argumentCompleter(deploymentNames, serviceNames),
		RunE: s.anywhere(func(ctx context.Context, args []string) error {
			service := append(args, "")[1]
			if o.list {
				return listRevisions(ctx, s, args[0], service)
			}
			return runRollback(ctx, s, o, args[0], service)
		}),
	}
	cmd.Flags().IntVar(&o.to, "to", 0, "go back to revision `N`")
	cmd.Flags().BoolVar(&o.list, "list", false, "show the revisions to which it can go back")
	addYesFlag(cmd, &o.yes)
	o.noBackup.addFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("to", "list")
	s.addJSONFlag(cmd, "one event a line, or the list, as JSON")
	return cmd
}

func listRevisions(ctx context.Context, s *session, name, service string) error {
	revisions, err := s.controller.Revisions(ctx, name, service)
	switch {
	case err != nil:
	case s.json:
		terminal.PrintJSON(s.Out, revisions)
	default:
		s.Out.Print(view.Revisions(revisions, s.Out.Width())...)
	}
	return err
}

func runRollback(ctx context.Context, s *session, o rollbackOptions, name, service string) error {
	s.outliveReaders()
	if err := s.giveWay(ctx, name, o.yes); err != nil {
		return err
	}
	done := s.Meanwhile("Looking at the machines and planning")
	plan, number, err := s.controller.PlanReturn(ctx, name, service, o.to)
	done()
	if err != nil {
		return err
	}
	s.Err.Print(text.Plainf("Going back to the values of revision %d.", number), text.Line{})
	if plan, err = o.noBackup.apply(ctx, s, plan); err != nil {
		return err
	}
	s.review(plan)
	if err := s.checkRunnable(ctx, plan, assistant.RunOptions{}); err != nil {
		return err
	}
	if len(plan.Report.Steps) > 0 && !o.yes {
		if err := s.confirm(ctx, "Run this plan?", true); err != nil {
			return err
		}
	}
	again := []string{"rollback", plan.Report.Name}
	if service != "" {
		again = append(again, service)
	}
	return s.execute(ctx, plan, assistant.RunOptions{}, s.command(append(again, "--to", strconv.Itoa(number))...))
}
