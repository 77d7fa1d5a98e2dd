// Package cli is the terminal front end: the lipari command and its subcommands.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/programs"
)

// Main runs a command line on the standard streams, and returns the exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process

	s := &session{Streams: terminal.Standard()}
	root := newRootCommand(s)
	root.SetArgs(args)
	if s.Out.IsTerminal() {
		root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", fmt.Sprint(".FlagUsagesWrapped ", s.Out.Width())))
	}
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		if failure := s.Out.Failure(); failure != nil && !s.changing {
			err = fmt.Errorf("cannot write the result: %w", failure)
		}
	case !s.begun:
		s.json = s.json || slices.Contains(args, "--json") // parsing may have stopped before the flag
		err = usagef("%v\nUsage: %s\nSee \"%s --help\".", err, usageLine(cmd), cmd.CommandPath())
	}
	return s.exit(err)
}

// Command returns the tree of commands, to be read rather than run.
func Command() *cobra.Command {
	root := newRootCommand(&session{})
	root.InitDefaultVersionFlag()
	return root
}

func stopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) { // as under nohup
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

func newRootCommand(s *session) *cobra.Command {
	root := &cobra.Command{
		Use:   "lipari",
		Short: "Turn a few answers into a running deployment",
		Long: `Lipari asks what you want to run, finds the cheapest machines that can run it,
and deploys it while you watch. Start with "lipari new".`,
		Version:           programs.Version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	s.addSharedFlags(root)
	addGroup(root, "Deploy:", newNewCommand(s), newPlanCommand(s), newUpCommand(s), newRollbackCommand(s), newDownCommand(s))
	addGroup(root, "Operate:", newStatusCommand(s), newLogsCommand(s), newAlertsCommand(s), newHistoryCommand(s), newGraphCommand(s), newSSHCommand(s),
		newSecretCommand(s), newRunCommand(s), newUpgradeCommand(s), newBackupCommand(s), newRestoreCommand(s), newImportCommand(s))
	addGroup(root, "Serve:", newServeCommand(s), newTokenCommand(s), newChatCommand(s), newCopyHomeCommand(s))
	addGroup(root, "Other formats:", newToscaCommand(s), newAeolusCommand(s), newPolicyCommand(s), newExportCommand(s))
	root.AddCommand(newCatalogCommand(s), newCacheCommand(s), newDoctorCommand(s), newCompletionCommand(), newVersionCommand(s))
	return asParent(root)
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// asParent makes a misspelt subcommand an error, where cobra would print the help and succeed.
func asParent(cmd *cobra.Command) *cobra.Command {
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		var names []string
		for _, child := range cmd.Commands() {
			if child.IsAvailableCommand() {
				names = append(names, child.Name())
			}
		}
		return fmt.Errorf("there is no command %q; %s", args[0], diag.Suggest(args[0], names))
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return cmd
}

// arguments accepts the named arguments, of which the first few are required.
func arguments(required int, names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < required:
			return fmt.Errorf("%s is missing", names[len(args)])
		case len(args) > len(names):
			return fmt.Errorf("%q is one argument too many", args[len(names)])
		}
		return nil
	}
}

func usageLine(cmd *cobra.Command) string {
	if cmd.HasSubCommands() {
		return cmd.CommandPath() + " COMMAND"
	}
	return cmd.UseLine()
}
