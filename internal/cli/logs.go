package cli

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/progress"
	"github.com/lipari-deploy/lipari/internal/report"
)

type logsOptions struct {
	follow  bool
	run     int64
	machine string
	step    int
	lines   int
}

func newLogsCommand(s *session) *cobra.Command {
	var o logsOptions
	cmd := &cobra.Command{
		Use:   "logs NAME [SERVICE]",
		Short: "Show a deployment's runs, or a service's own logs",
		Long: `Prints what happened in each run, oldest first, with all that its steps printed.
Steps are numbered within a run, so --step, like --follow, looks at the latest
run unless --run names another.

With a service, or one instance, it prints what that software itself logs, with
the lines of all replicas merged by time.`,
		Example:           "  lipari logs blog --follow\n  lipari logs blog --run 2 --step 14\n  lipari logs blog wordpress --follow",
		Args:              arguments(1, "NAME", "SERVICE"),
		ValidArgsFunction: s.argumentCompleter(deploymentNames, serviceNames),
	}
	cmd.RunE = s.anywhere(func(ctx context.Context, args []string) error {
		if len(args) > 1 {
			return runServiceLogs(ctx, s, o, args[0], args[1])
		} else if cmd.Flags().Changed("lines") {
			return usagef("--lines is for a service's own logs; name the service after %s", args[0])
		}
		return runLogs(ctx, s, o, args[0])
	})
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "keep printing until the run ends, or for a service until Ctrl-C")
	cmd.Flags().IntVarP(&o.lines, "lines", "n", 100, "start with a service's last `N` lines")
	cmd.Flags().Int64Var(&o.run, "run", 0, "show only the run numbered `N`")
	cmd.Flags().StringVar(&o.machine, "machine", "", "show only what happened on `MACHINE`")
	cmd.Flags().IntVar(&o.step, "step", 0, "show only the step numbered `N`")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("machine", s.completer(machineNames)))
	s.addJSONFlag(cmd, "one event or line of a log a line, as JSON")
	return cmd
}

func runLogs(ctx context.Context, s *session, o logsOptions, name string) error {
	runs, err := s.controller.Runs(ctx, name)
	if err != nil {
		return err
	}
	if runs, err = o.pick(runs, name); err != nil {
		return err
	}
	if err := o.checkFilters(ctx, s, runs); err != nil {
		return err
	}
	for _, run := range runs {
		log := view.Log{Run: &progress.Run{}, Output: true}
		for event, err := range s.events(ctx, run.ID, o.follow) {
			if err != nil {
				return err
			}
			log.Run.Apply(event)
			switch {
			case !o.matches(event):
			case s.json:
				terminal.PrintJSON(s.Out, event)
			default:
				s.Out.Print(log.Lines(event)...)
			}
		}
	}
	return nil
}

func (o logsOptions) pick(runs []report.Run, name string) ([]report.Run, error) {
	if o.run == 0 && len(runs) > 0 && (o.follow || o.step != 0) {
		return runs[len(runs)-1:], nil
	}
	if o.run == 0 {
		return runs, nil
	}
	var known []string
	for _, run := range runs {
		if run.ID == o.run {
			return []report.Run{run}, nil
		}
		known = append(known, strconv.FormatInt(run.ID, 10))
	}
	return nil, usagef("%s has no run %d; its latest are %s", name, o.run, strings.Join(known[max(len(known)-10, 0):], ", "))
}

// checkFilters refuses a machine or a step that none of the runs has, which would show nothing.
func (o logsOptions) checkFilters(ctx context.Context, s *session, runs []report.Run) error {
	if o.machine == "" && o.step == 0 {
		return nil
	}
	var machines []string
	steps := 0
	for _, run := range runs {
		var state progress.Run
		for event, err := range s.events(ctx, run.ID, true) {
			if err != nil {
				return err
			}
			state.Apply(event)
			break // the first event holds the plan
		}
		for _, m := range state.Machines() {
			machines = append(machines, m.Name)
		}
		steps = len(state.Steps)
	}
	slices.Sort(machines)
	machines = slices.DeleteFunc(slices.Compact(machines), func(name string) bool { return name == "" })
	switch {
	case o.machine != "" && !slices.Contains(machines, o.machine):
		return usagef("there is no machine %q in the log; %s", o.machine, diag.Suggest(o.machine, machines))
	case o.step < 0 || o.step > steps:
		return usagef("there is no step %d in that run, which has %d; --run names another", o.step, steps)
	}
	return nil
}

// matches lets the start and the end of a run through any filter, since they frame the rest.
func (o logsOptions) matches(e report.Event) bool {
	return e.Step == 0 || (o.machine == "" || e.Machine == o.machine) && (o.step == 0 || e.Step == o.step)
}

func (s *session) events(ctx context.Context, run int64, follow bool) iter.Seq2[report.Event, error] {
	if follow {
		return s.controller.Follow(ctx, run, 0)
	}
	return func(yield func(report.Event, error) bool) {
		events, err := s.controller.Events(ctx, run, 0)
		if err != nil {
			yield(report.Event{}, err)
			return
		}
		for _, event := range events {
			if !yield(event, nil) {
				return
			}
		}
	}
}
