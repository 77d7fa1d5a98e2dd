package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/policy"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

func newPolicyCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Verify, fix and export scheduling policies for functions",
		Long: `These commands read a script in APP, which says on which workers each kind of
serverless function may run. Lipari verifies the script; the function platform
enforces it.`,
	}
	cmd.AddCommand(newPolicyCheckCommand(s), newPolicyFixCommand(s), newPolicyExportCommand(s))
	return asParent(cmd)
}

// policyOptions are the flags that all policy commands have.
type policyOptions struct {
	scenario, semantics string
	timeLimit           time.Duration
}

// A policyInput is what those flags name. The scenario is nil if none was given.
type policyInput struct {
	path      string
	source    []byte
	script    *policy.Script
	scenario  *policy.Scenario
	semantics policy.Semantics
}

func (o *policyOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.scenario, "scenario", "", "read the workers, functions and properties from `FILE`")
	cmd.Flags().StringVar(&o.semantics, "semantics", string(policy.Formal), "take the defaults of `NAME`: formal, funless or openwhisk")
	completeWith(cmd, "semantics", []string{string(policy.Formal), string(policy.FunLess), string(policy.OpenWhisk)})
}

// searching makes a command of a function that needs a scenario and a time limit.
func (o *policyOptions) searching(s *session, cmd *cobra.Command, run func(context.Context, policyInput) error) {
	o.addFlags(cmd)
	cmd.Flags().DurationVar(&o.timeLimit, "time-limit", 30*time.Second, "search for at most `DURATION`")
	cmd.Args = arguments(1, "SCRIPT")
	cmd.RunE = s.standalone(func(ctx context.Context, args []string) error {
		if o.scenario == "" {
			return usagef("%s needs --scenario FILE, with the workers, functions and properties", cmd.Name())
		}
		if err := checkTimeLimit(o.timeLimit); err != nil {
			return err
		}
		in, err := o.read(args[0])
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, o.timeLimit)
		defer cancel()
		return run(ctx, in)
	})
}

// read reports the faults of both files at once.
func (o *policyOptions) read(path string) (in policyInput, err error) {
	if in.semantics, err = policy.ParseSemantics(o.semantics); err != nil {
		return in, usagef("%v", err)
	}
	in.path = path
	if in.source, err = yamlfile.ReadFile(path, policy.MaxScriptSize); err == nil {
		in.script, err = policy.ParseScript(path, in.source)
	}
	if o.scenario == "" {
		return in, err
	}
	data, other := yamlfile.ReadFile(o.scenario, policy.MaxScenarioSize)
	if other == nil {
		in.scenario, other = policy.ParseScenario(o.scenario, data)
	}
	first, _ := errors.AsType[diag.List](err)
	second, _ := errors.AsType[diag.List](other)
	return in, slices.Concat(first, second).Err()
}
