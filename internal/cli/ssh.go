package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

func newSSHCommand(s *session) *cobra.Command {
	var stdio bool
	cmd := &cobra.Command{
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
			if stdio {
				return runTunnel(ctx, s, args[0], args[1])
			}
			return runSSH(ctx, s, args[0], args[1], strings.Join(args[2:], " "))
		}),
	}
	cmd.Flags().BoolVar(&stdio, "stdio", false, "join standard input and output to the machine's SSH port, as a ProxyCommand")
	return cmd
}

func runTunnel(ctx context.Context, s *session, name, machine string) error {
	connection, err := s.assistant.DialSSH(ctx, name, machine)
	if err != nil {
		return err
	}
	defer connection.Close()
	// Either end's closing ends the tunnel, and ssh reports any that came too early.
	ended := make(chan struct{}, 2)
	relay := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from)
		ended <- struct{}{}
	}
	go relay(connection, s.In)
	go relay(s.Out.File, connection)
	select {
	case <-ended:
	case <-ctx.Done():
	}
	return nil
}

func runSSH(ctx context.Context, s *session, name, machine, command string) error {
	status, err := s.assistant.Shell(ctx, name, machine, command, s.In, s.Out.File, s.Err.File)
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}
