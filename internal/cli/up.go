package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
)

type upOptions struct {
	requestOptions
	run      assistant.RunOptions
	yes      bool
	noBackup backupWaiver
}

func newUpCommand(s *session) *cobra.Command {
	var o upOptions
	cmd := &cobra.Command{
		Use:   "up FILE",
		Short: "Make the deployment match a design",
		Long: `Plans, shows the plan, asks, and runs it. The same command deploys for the first
time, applies a change, repairs, and carries on after a failure or Ctrl-C.

The deployment's URLs go to standard output, one a line, and all else to
standard error. Other users of a host can read a command line, so give secrets
in the design as {env: NAME} or {file: PATH} rather than with --set.`,
		Example:           "  lipari up lipari.yaml\n  lipari up lipari.yaml --yes --target simulated",
		Args:              arguments(1, "FILE"),
		ValidArgsFunction: completeDesignFile,
		RunE:              s.anywhere(func(ctx context.Context, args []string) error { return runUp(ctx, s, o, args[0]) }),
	}
	o.addFlags(cmd)
	addYesFlag(cmd, &o.yes)
	cmd.Flags().IntVar(&o.run.Parallel, "parallel", 0, "run at most `N` steps at once; 0 sets no bound")
	cmd.Flags().BoolVar(&o.run.AllowDataLoss, "allow-data-loss", false, "agree that the data which the plan lists is lost")
	addForceRemovalFlag(cmd, &o.run)
	cmd.Flags().BoolVar(&o.run.NoRollback, "no-rollback", false, "leave a failed change as it is, and do not put the previous values back")
	o.noBackup.addFlag(cmd)
	s.addJSONFlag(cmd, "one event a line, as JSON")
	return cmd
}

func addForceRemovalFlag(cmd *cobra.Command, o *assistant.RunOptions) {
	cmd.Flags().BoolVar(&o.ForceRemoval, "force-removal", false, "go on when the actions that remove an instance or a binding fail")
}

func runUp(ctx context.Context, s *session, o upOptions, file string) error {
	s.outliveReaders()
	if o.run.Parallel < 0 {
		return usagef("--parallel cannot be negative; 0 sets no bound")
	}
	request, err := o.request(ctx, s, file)
	if err != nil {
		return err
	}
	if err := s.giveWay(ctx, request.Design.Name, o.yes); err != nil {
		return err
	}
	plan, err := s.planAsking(ctx, request)
	if err != nil {
		return err
	}
	if plan, err = o.noBackup.apply(ctx, s, plan); err != nil {
		return err
	}
	changes := len(plan.Report.Steps) > 0
	if changes || len(plan.Report.Warnings) > 0 || plan.Report.Repack != nil {
		s.review(plan)
	}
	if err := s.checkRunnable(ctx, plan, o.run); err != nil {
		return err
	}
	if changes && !o.yes {
		harmless := len(plan.Report.DataLoss) == 0 && !slices.ContainsFunc(plan.Report.Steps, removes)
		if err := s.confirm(ctx, "Run this plan?", harmless); err != nil {
			return err
		}
	}
	return s.execute(ctx, plan, o.run, s.commandLine(append([]string{"up", file}, o.words()...)...))
}

func removes(step report.Step) bool {
	return step.Do == "delete" || step.Do == "destroy" || step.Do == "discard"
}
