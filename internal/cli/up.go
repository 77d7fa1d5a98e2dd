package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/prompt"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/design"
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
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask for confirmation")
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
	again := []string{"up", file}
	if o.target != "" {
		again = append(again, "--target", o.target)
	}
	return s.execute(ctx, plan, o.run, s.commandLine(again...))
}

func removes(step report.Step) bool {
	return step.Do == "delete" || step.Do == "destroy" || step.Do == "discard"
}

// planAsking plans, and asks for the values that nothing else gives.
func (s *session) planAsking(ctx context.Context, request assistant.Request) (*assistant.Plan, error) {
	for {
		plan, err := s.plan(ctx, request)
		if err != nil || len(plan.Missing) == 0 {
			return plan, err
		}
		if !s.CanAsk() {
			return nil, missingValues("values are missing, and there is no terminal on which to ask", plan.Missing)
		}
		for _, q := range plan.Missing {
			if request.Answers[q.ID], err = prompt.Ask(ctx, s.Streams, q, false); err != nil {
				return nil, err
			}
		}
	}
}

func (s *session) review(plan *assistant.Plan) {
	s.Err.Print(view.Plan(plan.Report, s.Err.Width(), view.Review)...)
	s.Err.Print(text.Line{})
}

// checkRunnable finds what would stop a plan before anyone is asked to confirm it.
func (s *session) checkRunnable(ctx context.Context, plan *assistant.Plan, o assistant.RunOptions) error {
	if len(plan.Report.DataLoss) > 0 && !o.AllowDataLoss {
		return &assistant.DataLoss{What: plan.Report.DataLoss}
	}
	defer s.Meanwhile("Checking the target")()
	return s.controller.CheckTarget(ctx, plan)
}

func missingValues(message string, missing []design.Question) error {
	f := &failure{Code: "usage", Exit: exitUsage, Message: message}
	for _, q := range missing {
		f.Causes = append(f.Causes, fmt.Sprintf("%s: give --set %s=VALUE, or set it in the design", q.Text, q.ID))
	}
	return f
}
