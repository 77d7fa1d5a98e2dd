package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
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
		RunE:              s.action(func(context.Context, []string) error { runCatalogList(s); return nil }),
	}
	s.addJSONFlag(cmd, "the components as JSON")
	return cmd
}

func runCatalogList(s *session) {
	all := report.DescribeCatalog(s.assistant.Catalog())
	if s.json {
		terminal.PrintJSON(s.Out, all)
	} else {
		s.Out.Print(view.Catalog(all, s.Out.Width())...)
	}
}

func newCatalogShowCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "show COMPONENT",
		Short:             "Show what a component needs, provides and can be told",
		Args:              arguments(1, "COMPONENT"),
		ValidArgsFunction: s.argumentCompleter(componentNames),
		RunE:              s.action(func(_ context.Context, args []string) error { return runCatalogShow(s, args[0]) }),
	}
	s.addJSONFlag(cmd, "the component as JSON")
	return cmd
}

func runCatalogShow(s *session, name string) error {
	catalog := s.assistant.Catalog()
	c := catalog.Component(strings.ToLower(name))
	switch {
	case c == nil:
		return usagef("there is no component %q; %s", name, diag.Suggest(name, namesOf(catalog.Components())))
	case s.json:
		terminal.PrintJSON(s.Out, report.DescribeComponent(catalog, c))
	default:
		s.Out.Print(view.Component(report.DescribeComponent(catalog, c), s.Out.Width())...)
	}
	return nil
}

func namesOf(components []*knowledgebase.Component) []string {
	names := make([]string, len(components))
	for i, c := range components {
		names[i] = c.Name
	}
	return names
}
