package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/report"
)

func newCatalogCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "catalog", Short: "Look at the components that can be deployed, and write your own"}
	cmd.AddCommand(newCatalogListCommand(s), newCatalogShowCommand(s), newCatalogNewCommand(s), newCatalogCheckCommand(s), newCatalogTestCommand(s))
	return asParent(cmd)
}

func newCatalogListCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "list",
		Short:             "List the components",
		Args:              arguments(0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              s.anywhere(func(ctx context.Context, _ []string) error { return runCatalogList(ctx, s) }),
	}
	s.addJSONFlag(cmd, "the components as JSON")
	return cmd
}

func runCatalogList(ctx context.Context, s *session) error {
	all, err := s.controller.Components(ctx)
	switch {
	case err != nil:
	case s.json:
		terminal.PrintJSON(s.Out, all)
	default:
		s.Out.Print(view.Catalog(all, s.Out.Width())...)
	}
	return err
}

func newCatalogShowCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "show COMPONENT",
		Short:             "Show what a component needs, provides and can be told",
		Args:              arguments(1, "COMPONENT"),
		ValidArgsFunction: s.argumentCompleter(componentNames),
		RunE:              s.anywhere(func(ctx context.Context, args []string) error { return runCatalogShow(ctx, s, args[0]) }),
	}
	s.addJSONFlag(cmd, "the component as JSON")
	return cmd
}

func runCatalogShow(ctx context.Context, s *session, name string) error {
	all, err := s.controller.Components(ctx)
	switch at := slices.Index(namesOf(all), strings.ToLower(name)); {
	case err != nil:
	case at < 0:
		return usagef("there is no component %q; %s", name, diag.Suggest(name, namesOf(all)))
	case s.json:
		terminal.PrintJSON(s.Out, all[at])
	default:
		s.Out.Print(view.Component(all[at], s.Out.Width())...)
	}
	return err
}

func namesOf(components []report.Component) []string {
	names := make([]string, len(components))
	for i, c := range components {
		names[i] = c.Name
	}
	return names
}
