package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
)

func newSSHCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:   "ssh NAME MACHINE [-- COMMAND]",
		Short: "Open a root shell on a machine, or run a command there",
		Long: `MACHINE is a machine's name, or the name of an instance that runs on it. The
words of COMMAND are joined with spaces and given to the machine's shell, as ssh
does, and the command's exit status becomes lipari's.`,
		Example: "  lipari ssh blog m1\n  lipari ssh blog m1 -- systemctl --failed",
		Args: func(cmd *cobra.Command, args []string) error {
			before := min(len(args), 2)
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				before = dash
			}
			return arguments(2, "NAME", "MACHINE")(cmd, args[:before])
		},
		ValidArgsFunction: s.argumentCompleter(deploymentNames, machineNames),
		RunE: s.action(func(ctx context.Context, args []string) error {
			return runSSH(ctx, s, args[0], args[1], strings.Join(args[2:], " "))
		}),
	}
}

func runSSH(ctx context.Context, s *session, name, machine, command string) error {
	status, err := s.assistant.Shell(ctx, name, machine, command, s.In, s.Out.File, s.Err.File)
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}
