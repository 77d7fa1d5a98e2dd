package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
)

func newRunCommand(s *session) *cobra.Command {
	var instance string
	cmd := &cobra.Command{
		Use:   "run NAME [SERVICE [OPERATION]]",
		Short: "Run one of a service's operations, or list them",
		Long: `Runs an operation on each instance of a service in turn, oldest first, and stops
at the first failure. It uses the components and values of the last "up".

What the operation prints goes to standard output, after the instance's name if
it runs on several. Without OPERATION, lists the operations.`,
		Example:           "  lipari run blog\n  lipari run blog varnish purge",
		Args:              arguments(1, "NAME", "SERVICE", "OPERATION"),
		ValidArgsFunction: s.argumentCompleter(deploymentNames, operationWords, operationWords),
		RunE: s.anywhere(func(ctx context.Context, args []string) error {
			args = append(args, "", "")
			r := assistant.OperationRequest{Deployment: args[0], Service: args[1], Operation: args[2], Instance: instance}
			if r.Operation == "" {
				return listOperations(ctx, s, r)
			}
			return runOperation(ctx, s, r)
		}),
	}
	cmd.Flags().StringVar(&instance, "instance", "", "run it only on `INSTANCE`")
	s.addJSONFlag(cmd, "the list, or one event a line, as JSON")
	return cmd
}

func listOperations(ctx context.Context, s *session, r assistant.OperationRequest) error {
	if r.Instance != "" {
		return usagef("OPERATION is missing\nTo list them: %s", s.command("run", r.Deployment))
	}
	operations, err := s.controller.Operations(ctx, r.Deployment, r.Service)
	switch {
	case err != nil:
		return err
	case s.json:
		terminal.PrintJSON(s.Out, operations)
	case len(operations) == 0:
		s.Out.Say(text.Plain("There are no operations."))
	default:
		s.Out.Print(view.Operations(operations, s.Out.Width())...)
	}
	return nil
}

func runOperation(ctx context.Context, s *session, r assistant.OperationRequest) error {
	s.outliveReaders()
	done := s.Meanwhile("Looking at the machines")
	plan, err := s.controller.PlanOperation(ctx, r)
	done()
	if err != nil {
		return err
	}
	run, err := s.controller.Start(ctx, plan, assistant.RunOptions{})
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, run.Cancel)()
	var state progress.Run
	for event, err := range s.controller.Follow(context.WithoutCancel(ctx), run.ID, 0) {
		if err != nil {
			return err
		}
		state.Apply(event)
		s.relay(plan.Report, event)
	}
	outcome := run.Wait()
	if _, failed := errors.AsType[*assistant.RunFailed](outcome); failed {
		again := []string{"run", r.Deployment, r.Service, r.Operation}
		if r.Instance != "" {
			again = append(again, "--instance", r.Instance)
		}
		return s.conclude(&state, outcome, s.command(again...))
	}
	if outcome == nil && !s.json {
		s.Err.Print(view.Success(&state, s.Err.Width())...)
	}
	return outcome
}

// relay shows an operation's output as it comes, since that is its result.
func (s *session) relay(plan *report.Plan, e report.Event) {
	switch {
	case s.json:
		terminal.PrintJSON(s.Out, e)
	case e.Kind == report.StepOutput && len(plan.Steps) > 1:
		s.Out.Value(plan.Steps[e.Step-1].Instance + ": " + e.Text)
	case e.Kind == report.StepOutput:
		s.Out.Value(e.Text)
	case e.Kind == report.StepWaiting:
		s.Err.Print(text.Faint(plan.Steps[e.Step-1].Instance + ": " + e.Text))
	}
}
