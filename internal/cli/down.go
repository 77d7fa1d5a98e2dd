package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/view"
)

type downOptions struct {
	yes      bool
	noBackup backupWaiver
}

func newDownCommand(s *session) *cobra.Command {
	var o downOptions
	cmd := &cobra.Command{
		Use:               "down NAME",
		Short:             "Remove a deployment, with its machines and their data",
		Long:              "Removes everything that a deployment created, data included. The design file stays.",
		Args:              arguments(1, "NAME"),
		ValidArgsFunction: s.argumentCompleter(deploymentNames),
		RunE:              s.action(func(ctx context.Context, args []string) error { return runDown(ctx, s, o, args[0]) }),
	}
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask for confirmation")
	o.noBackup.addFlag(cmd)
	s.addJSONFlag(cmd, "one event a line, as JSON")
	return cmd
}

func runDown(ctx context.Context, s *session, o downOptions, name string) error {
	s.outliveReaders()
	if err := s.giveWay(ctx, name, o.yes); err != nil {
		return err
	}
	done := s.Meanwhile("Looking at the machines")
	plan, err := s.assistant.PlanRemoval(ctx, name)
	done()
	if err != nil {
		return err
	}
	plan = o.noBackup.apply(plan)
	s.review(plan)
	if !o.yes {
		if err := s.confirm(ctx, "Remove "+plan.Report.Name+" and all its data?", false); err != nil {
			return err
		}
	}
	return s.execute(ctx, plan, assistant.RunOptions{}, view.Command("down", plan.Report.Name))
}
