package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

func newSecretCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "secret NAME SERVICE.VARIABLE",
		Short:             "Print one secret of a deployment",
		Long:              "Prints a secret and a line end. No other command shows one. \"status\" names those\nthat you need in order to sign in.",
		Args:              arguments(2, "NAME", "SERVICE.VARIABLE"),
		ValidArgsFunction: s.argumentCompleter(deploymentNames, secretNames),
		RunE:              s.anywhere(func(ctx context.Context, args []string) error { return runSecret(ctx, s, args[0], args[1]) }),
	}
	s.addJSONFlag(cmd, "the name and the value as JSON")
	return cmd
}

func runSecret(ctx context.Context, s *session, name, variable string) error {
	value, err := s.controller.Secret(ctx, name, variable)
	switch {
	case err != nil:
		return err
	case s.json:
		terminal.PrintJSON(s.Out, wire.Secret{Name: variable, Value: value})
	default:
		s.Out.Value(value)
	}
	return nil
}
