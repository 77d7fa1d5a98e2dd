package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
)

// A subject is an argument NAME|FILE, and the command that took it.
type subject struct {
	word string
	cmd  *cobra.Command
}

// takeSubject makes a command of work on one, whose name is completed from deployments and files alike.
func (s *session) takeSubject(cmd *cobra.Command, where func(work) commandFunc, run func(context.Context, subject) error) {
	cmd.Args = arguments(1, "NAME|FILE")
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		names, _ := s.argumentCompleter(deploymentNames)(cmd, args, typed)
		return names, cobra.ShellCompDirectiveDefault
	}
	cmd.RunE = where(func(ctx context.Context, args []string) error { return run(ctx, subject{args[0], cmd}) })
}

// isFile tells a design file from a deployment, which wins if there are both.
func (sub subject) isFile(ctx context.Context, s *session) (bool, error) {
	names, err := s.controller.Names(ctx)
	if err != nil {
		return false, err
	}
	if !slices.Contains(names, sub.word) && (strings.ContainsAny(sub.word, "./") || hasContent(sub.word)) {
		return true, nil
	}
	return false, sub.refuseDesignFlags()
}

func (sub subject) refuseDesignFlags() error {
	for _, flag := range []string{"target", "set", "inputs", "type-path", "remote-imports", "rotate", "repack", "update-components"} {
		if sub.cmd.Flags().Changed(flag) {
			return usagef("--%s is for a design file, and not for a deployment", flag)
		}
	}
	return nil
}

// request reads the file, or the design that the deployment was last given.
func (sub subject) request(ctx context.Context, s *session, o designOptions) (assistant.Request, error) {
	switch file, err := sub.isFile(ctx, s); {
	case err != nil:
		return assistant.Request{}, err
	case file:
		return o.request(ctx, s, sub.word)
	}
	return s.assistant.Design(ctx, sub.word)
}
