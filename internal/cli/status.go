package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/report"
)

type statusOptions struct{ full bool }

func newStatusCommand(s *session) *cobra.Command {
	var o statusOptions
	cmd := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Check the health of a deployment, or list them all",
		Long: `Runs each instance's health check on its machine. Without a name it gives a line
for each deployment. The exit status is 3 if one is degraded or failed.`,
		Args:              arguments(0, "NAME"),
		ValidArgsFunction: s.argumentCompleter(deploymentNames),
		RunE:              s.anywhere(func(ctx context.Context, args []string) error { return runStatus(ctx, s, o, args) }),
	}
	cmd.Flags().BoolVar(&o.full, "full", false, "list every machine and problem, however many there are")
	s.addJSONFlag(cmd, "the status as JSON, or without a name a list of them")
	return cmd
}

func runStatus(ctx context.Context, s *session, o statusOptions, named []string) error {
	all, err := s.statuses(ctx, named)
	switch {
	case err != nil:
		return err
	case s.json && len(named) == 0:
		terminal.PrintJSON(s.Out, all)
	case s.json:
		terminal.PrintJSON(s.Out, all[0])
	case len(named) == 0:
		s.Out.Print(view.Statuses(all, s.Out.Width(), s.command)...)
	default:
		s.Out.Print(view.Status(all[0], s.Out.Width(), o.full, s.command)...)
	}
	if slices.ContainsFunc(all, func(one *report.Status) bool { return one.State == report.Degraded || one.State == report.Failed }) {
		return exitStatus(exitNo)
	}
	return nil
}

// statuses checks the named deployments, or all if none is named.
func (s *session) statuses(ctx context.Context, names []string) ([]*report.Status, error) {
	defer s.Meanwhile("Checking the machines")()
	return s.controller.Statuses(ctx, names...)
}
