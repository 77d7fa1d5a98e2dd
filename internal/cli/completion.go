package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, zsh or fish",
		Long: `The script completes commands and flags, and the names of deployments, machines,
secrets and components. Load it from your shell's start-up file.`,
		Example:   "  source <(lipari completion bash)\n  source <(lipari completion zsh)\n  lipari completion fish | source",
		Args:      arguments(1, "SHELL"),
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root, out := cmd.Root(), cmd.OutOrStdout(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			}
			return fmt.Errorf("there is no script for %q; choose bash, zsh or fish", args[0])
		},
	}
}

// A nameSource lists the words that may follow the arguments so far.
type nameSource func(ctx context.Context, c controller, args []string) ([]string, error)

func deploymentNames(ctx context.Context, c controller, _ []string) ([]string, error) {
	return c.Names(ctx)
}

func machineNames(ctx context.Context, c controller, args []string) ([]string, error) {
	if len(args) == 0 {
		return nil, nil
	}
	status, err := c.Recorded(ctx, args[0])
	if err != nil {
		return nil, err
	}
	var names []string
	for _, m := range status.Machines {
		names = append(names, m.Name)
	}
	return names, nil
}

func secretNames(ctx context.Context, c controller, args []string) ([]string, error) {
	return c.SecretNames(ctx, args[0])
}

func componentNames(ctx context.Context, c controller, _ []string) ([]string, error) {
	components, err := c.Components(ctx)
	return namesOf(components), err
}

func serviceNames(ctx context.Context, c controller, args []string) ([]string, error) {
	status, err := c.Recorded(ctx, args[0])
	if err != nil {
		return nil, err
	}
	var names []string
	for _, m := range status.Machines {
		for _, i := range m.Instances {
			names = append(names, i.Service)
		}
	}
	return names, nil
}

// operationWords completes a service that has operations, and then one of those.
func operationWords(ctx context.Context, c controller, args []string) ([]string, error) {
	operations, err := c.Operations(ctx, args[0], "")
	var words []string
	for _, o := range operations {
		if len(args) == 1 {
			words = append(words, o.Service)
		} else if o.Service == args[1] {
			words = append(words, o.Name)
		}
	}
	return slices.Compact(words), err
}

func backupNames(ctx context.Context, c controller, _ []string) ([]string, error) {
	backups, err := c.Backups(ctx, "")
	var names []string
	for _, b := range backups {
		names = append(names, b.Name)
	}
	return names, err
}

// completeWith offers the values that a flag takes.
func completeWith(cmd *cobra.Command, flag string, values []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// argumentCompleter completes each argument from its own source.
func (s *session) argumentCompleter(sources ...nameSource) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(sources) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return s.completer(sources[len(args)])(cmd, args, prefix)
	}
}

func (s *session) completer(source nameSource) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		s.catalogs = uniqueInOrder(s.catalogs) // cobra parses the flags twice when it completes
		var names []string
		err := s.withController(cmd.Context(), func() (err error) {
			names, err = source(cmd.Context(), s.controller, args)
			return err
		})
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) }), cobra.ShellCompDirectiveNoFileComp
	}
}

func uniqueInOrder(words []string) []string {
	var unique []string
	for _, word := range words {
		if !slices.Contains(unique, word) {
			unique = append(unique, word)
		}
	}
	return unique
}

func completeDesignFile(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return []string{"yaml", "yml", "csar"}, cobra.ShellCompDirectiveFilterFileExt
}
