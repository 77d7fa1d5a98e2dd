package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
)

func newCacheCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "cache", Short: "Look at the layers that machines are cloned from, or remove them"}
	cmd.AddCommand(newCacheListCommand(s), newCachePruneCommand(s))
	return asParent(cmd)
}

func newCacheListCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the layers",
		Long: `A layer holds what was installed once for all the machines that need it. New
machines get it until it expires, and those that stand on it keep it for life.`,
		Args:              arguments(0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              s.action(func(ctx context.Context, _ []string) error { return runCacheList(ctx, s) }),
	}
	s.addJSONFlag(cmd, "the layers as JSON")
	return cmd
}

func runCacheList(ctx context.Context, s *session) error {
	layers, err := s.assistant.Layers(ctx)
	switch {
	case err != nil:
	case s.json:
		terminal.PrintJSON(s.Out, layers)
	default:
		s.Out.Print(view.Layers(layers, time.Now(), s.Out.Width())...)
	}
	return err
}

func newCachePruneCommand(s *session) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove the layers that have expired",
		Long: `A layer stays for as long as a machine stands on it, even one that is stopped or
belongs to another home. Removing layers of local machines takes root or sudo.`,
		Args:              arguments(0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              s.action(func(ctx context.Context, _ []string) error { return runCachePrune(ctx, s, all) }),
	}
	cmd.Flags().BoolVar(&all, "all", false, "also remove those that have not expired")
	s.addJSONFlag(cmd, "the removed layers as JSON")
	return cmd
}

func runCachePrune(ctx context.Context, s *session, all bool) error {
	removed, err := s.assistant.PruneLayers(ctx, all)
	if err != nil {
		return err
	}
	if s.json {
		terminal.PrintJSON(s.Out, removed)
		return nil
	}
	kept, err := s.assistant.Layers(ctx)
	s.Out.Say(view.Pruned(removed, kept))
	return err
}
