package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/metis"
	"github.com/lipari-deploy/lipari/internal/report"
)

type aeolusPlanOptions struct {
	metis.Request
	timeLimit time.Duration
}

func newAeolusPlanCommand(s *session) *cobra.Command {
	var o aeolusPlanOptions
	cmd := &cobra.Command{
		Use:   "plan --universe FILE (--target TYPE:STATE | --configuration FILE)",
		Short: "Find the steps to a state or a configuration, for the files of Metis",
		Long: `Prints the steps as JSON, each with those that it waits for. The universe is in
the format of Metis or of Zephyrus, and any input may be gzipped. The exit status
is 3 if it is proved that no plan exists, and 4 if none was found.`,
		Example: "  lipari aeolus plan --universe u.json --target Shop:Active\n" +
			"  lipari aeolus plan --universe u.json --configuration wanted.json --from running.json",
		Args: arguments(0),
		RunE: s.standalone(func(ctx context.Context, _ []string) error { return runAeolusPlan(ctx, s, o) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Universe, "universe", "", "read the component types from `FILE`")
	flags.StringVar(&o.Target, "target", "", "bring one instance to `TYPE:STATE`")
	flags.StringVar(&o.Wanted, "configuration", "", "reach the whole configuration in `FILE`")
	flags.StringVar(&o.Current, "from", "", "start from the configuration in `FILE` instead of an empty system")
	flags.DurationVar(&o.timeLimit, "time-limit", 10*time.Second, "search for at most `DURATION`")
	s.addJSONFlag(cmd, "an error as JSON too")
	return cmd
}

func runAeolusPlan(ctx context.Context, s *session, o aeolusPlanOptions) error {
	if o.Universe == "" || (o.Target == "") == (o.Wanted == "") {
		return usagef("plan needs --universe, and one of --target and --configuration")
	}
	if err := checkTimeLimit(o.timeLimit); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, o.timeLimit)
	defer cancel()
	steps, err := metis.Plan(limited, o.Request)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if none, ok := errors.AsType[*metis.NoPlan](err); ok {
		return o.failure(none, limited.Err() != nil)
	} else if err != nil {
		return asInputFault(err)
	}
	if err := metis.Write(s.Out.File, steps); err != nil {
		return fmt.Errorf("cannot write the plan: %w", err)
	}
	return nil
}

func (o aeolusPlanOptions) failure(none *metis.NoPlan, timedOut bool) *failure {
	const mostCauses = 12
	goal := o.Target
	if goal == "" {
		goal = "the configuration in " + o.Wanted
	}
	f := &failure{Code: "undecided", Exit: report.ExitUndecided}
	switch {
	case none.Proved:
		f.Code, f.Exit, f.Message = "no-plan", exitNo, "no plan exists that reaches "+goal
	case timedOut:
		f.Message = fmt.Sprintf("no plan that reaches %s was found in %s, and none was ruled out", goal, o.timeLimit)
		f.Advice = []string{"Allow more with --time-limit."}
	default:
		f.Message = fmt.Sprintf("no plan that reaches %s was found within the bounds of the search, and none was ruled out", goal)
	}
	for _, wait := range none.Waits[:min(len(none.Waits), mostCauses)] {
		f.Causes = append(f.Causes, wait.Reason)
	}
	if more := len(none.Waits) - mostCauses; more > 0 {
		f.Causes = append(f.Causes, fmt.Sprintf("and %d more", more))
	}
	return f
}
