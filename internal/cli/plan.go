package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
)

type planOptions struct {
	requestOptions
	full, why bool
}

func newPlanCommand(s *session) *cobra.Command {
	var o planOptions
	cmd := &cobra.Command{
		Use:   "plan FILE",
		Short: "Show the machines, cost, public ports and steps of a design",
		Long: `Works out what "up" would do with a design file, and changes nothing. If the
deployment exists, the plan starts from what its machines are really doing.
FILE may also be a TOSCA template, a CSAR, or the folder of one.`,
		Example:           "  lipari plan lipari.yaml",
		Args:              arguments(1, "FILE"),
		ValidArgsFunction: completeDesignFile,
		RunE:              s.anywhere(func(ctx context.Context, args []string) error { return runPlan(ctx, s, o, args[0]) }),
	}
	o.addFlags(cmd)
	cmd.Flags().BoolVar(&o.full, "full", false, "list every machine, resource and step, with what each step comes after")
	cmd.Flags().BoolVar(&o.why, "why", false, "say what each rule and replica count of the design costs")
	s.addJSONFlag(cmd, "the plan as JSON")
	return cmd
}

func runPlan(ctx context.Context, s *session, o planOptions, file string) error {
	request, err := o.request(ctx, s, file)
	if err != nil {
		return err
	}
	request.Why = o.why
	plan, err := s.plan(ctx, request)
	switch {
	case err != nil:
		return err
	case s.json:
		terminal.PrintJSON(s.Out, plan.Report)
	case o.full:
		s.Out.Print(view.Plan(plan.Report, s.Out.Width(), view.Full)...)
	default:
		s.Out.Print(view.Plan(plan.Report, s.Out.Width(), view.Normal)...)
	}
	return nil
}
