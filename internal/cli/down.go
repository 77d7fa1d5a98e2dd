package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
)

type downOptions struct {
	run      assistant.RunOptions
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
		RunE:              s.anywhere(func(ctx context.Context, args []string) error { return runDown(ctx, s, o, args[0]) }),
	}
	addYesFlag(cmd, &o.yes)
	addForceRemovalFlag(cmd, &o.run)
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
	plan, err := s.controller.PlanRemoval(ctx, name)
	done()
	if err != nil {
		return err
	}
	if plan, err = o.noBackup.apply(ctx, s, plan); err != nil {
		return err
	}
	s.review(plan)
	if !o.yes {
		if err := s.confirm(ctx, "Remove "+plan.Report.Name+" and all its data?", false); err != nil {
			return err
		}
	}
	return s.execute(ctx, plan, o.run, s.command("down", plan.Report.Name))
}
