package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/zephyrus"
)

type aeolusSolveOptions struct {
	files        zephyrus.Files
	repositories []string
	objective    string
	timeLimit    time.Duration
}

func newAeolusSolveCommand(s *session) *cobra.Command {
	var o aeolusSolveOptions
	cmd := &cobra.Command{
		Use:   "solve --universe FILE --configuration FILE --spec FILE",
		Short: "Find the best configuration for the files of Zephyrus",
		Long: `Prints a version 1 Zephyrus configuration as JSON, with its status, cost and
bound. Any input may be gzipped. At the time limit, the best answer so far has
the status "feasible". The exit status is 3 if no configuration exists, and 4 if
time ran out undecided.`,
		Example: "  lipari aeolus solve --universe u.json --configuration machines.json --spec main.spec",
		Args:    arguments(0),
		RunE:    s.standalone(func(ctx context.Context, _ []string) error { return runAeolusSolve(ctx, s, o) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.files.Universe, "universe", "", "read the component types from `FILE`")
	flags.StringVar(&o.files.Configuration, "configuration", "", "read the machines, and what runs on them, from `FILE`")
	flags.StringVar(&o.files.Spec, "spec", "", "read the specification from `FILE`")
	flags.StringArrayVar(&o.repositories, "repository", nil, "add a package repository, as `NAME=FILE`; may be repeated")
	flags.StringVar(&o.objective, "objective", string(zephyrus.Compact), "optimise for `NAME`: "+strings.Join(zephyrus.Objectives, ", "))
	flags.DurationVar(&o.timeLimit, "time-limit", 10*time.Second, "search for at most `DURATION`")
	s.addJSONFlag(cmd, "an error as JSON too")
	completeWith(cmd, "objective", zephyrus.Objectives)
	return cmd
}

func runAeolusSolve(ctx context.Context, s *session, o aeolusSolveOptions) error {
	problem, err := o.problem()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, o.timeLimit)
	defer cancel()
	answer, err := zephyrus.Solve(ctx, problem)
	if errors.Is(err, context.DeadlineExceeded) {
		return &failure{
			Code: "undecided", Exit: report.ExitUndecided, Advice: []string{"Allow more with --time-limit."},
			Message: fmt.Sprintf("no configuration was found in %s, and none was ruled out", o.timeLimit),
		}
	}
	if err != nil {
		return asInputFault(err)
	}
	if err := answer.Write(s.Out.File); err != nil {
		return fmt.Errorf("cannot write the configuration: %w", err)
	}
	if answer.Status == zephyrus.Infeasible {
		return &failure{Code: "no-placement", Exit: exitNo, Message: "no configuration exists, because these collide", Causes: answer.Causes}
	}
	return nil
}

func (o aeolusSolveOptions) problem() (problem zephyrus.Problem, err error) {
	objective := strings.ToLower(o.objective)
	switch {
	case o.files.Universe == "" || o.files.Configuration == "" || o.files.Spec == "":
		return problem, usagef("solve needs --universe, --configuration and --spec")
	case !slices.Contains(zephyrus.Objectives, objective):
		return problem, usagef("there is no objective %q; %s", o.objective, diag.Suggest(objective, zephyrus.Objectives))
	}
	if err := checkTimeLimit(o.timeLimit); err != nil {
		return problem, err
	}
	o.files.Repositories = map[string]string{}
	for _, repository := range o.repositories {
		name, file, _ := strings.Cut(repository, "=")
		if name == "" || file == "" || o.files.Repositories[name] != "" {
			return problem, usagef("--repository takes NAME=FILE, once for each name, not %q", repository)
		}
		o.files.Repositories[name] = file
	}
	if problem, err = o.files.Read(); err != nil {
		return problem, asInputFault(err)
	}
	problem.Objective = zephyrus.Objective(objective)
	return problem, nil
}

func asInputFault(err error) error {
	if _, placed := errors.AsType[diag.List](err); placed || errors.Is(err, context.Canceled) {
		return err
	}
	return &failure{Code: "input", Exit: exitUsage, Message: err.Error()}
}
