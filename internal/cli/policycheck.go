package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/policy"
	"github.com/lipari-deploy/lipari/internal/report"
)

type policyCheckOptions struct {
	policyOptions
	junit string
	full  bool
}

func newPolicyCheckCommand(s *session) *cobra.Command {
	var o policyCheckOptions
	cmd := &cobra.Command{
		Use:   "check SCRIPT --scenario FILE",
		Short: "Prove each property of a script, or show the steps that break it",
		Long: `Decides each property for every order in which functions can arrive and finish.
The exit status is 3 if one is violated, and otherwise 4 if one is undecided.`,
		Example: "  lipari policy check examples/bank/first.yaml --scenario examples/bank/scenario.yaml",
	}
	o.searching(s, cmd, func(ctx context.Context, in policyInput) error { return runPolicyCheck(ctx, s, o, in) })
	cmd.Flags().StringVar(&o.junit, "junit", "", "also write a JUnit report to `FILE`")
	cmd.Flags().BoolVar(&o.full, "full", false, "explain the properties that hold, too")
	s.addJSONFlag(cmd, "the verdicts and traces as JSON")
	return cmd
}

func runPolicyCheck(ctx context.Context, s *session, o policyCheckOptions, in policyInput) error {
	if o.junit != "" && (isSameFile(o.junit, in.path) || isSameFile(o.junit, o.scenario)) {
		return usagef("--junit would replace %s, which is an input\nName another file for the report.", o.junit)
	}
	r, err := policy.Check(ctx, in.script, in.scenario, in.semantics)
	if err != nil {
		return err
	}
	if o.junit != "" {
		if err := writeJUnit(o.junit, in.path, r); err != nil {
			return fmt.Errorf("cannot write the JUnit report: %w", err)
		}
	}
	s.Err.Print(view.FileWarnings(r.Warnings)...)
	if s.json {
		terminal.PrintJSON(s.Out, r)
	} else {
		s.Out.Print(view.Verdicts(r, s.Out.Width(), o.full)...)
	}
	switch r.Verdict {
	case policy.Violated:
		return exitStatus(exitNo)
	case policy.Undecided:
		return exitStatus(report.ExitUndecided)
	}
	return nil
}

func writeJUnit(path, suite string, r *policy.Report) error {
	content, err := r.JUnit(suite)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}
