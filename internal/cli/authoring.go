package cli

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/scaffold"
)

func newCatalogNewCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "new DIR",
		Short:   "Start a component, from one that works",
		Long:    "The component is named after its folder, which must not exist yet.",
		Example: "  lipari catalog new components/greeter",
		Args:    arguments(1, "DIR"),
		RunE:    s.standalone(func(_ context.Context, args []string) error { return runCatalogNew(s, filepath.Clean(args[0])) }),
	}
	s.addJSONFlag(cmd, "the files' names as JSON")
	return cmd
}

func runCatalogNew(s *session, folder string) error {
	if err := design.CheckName(filepath.Base(folder)); err != nil {
		return usagef("cannot name a component after %s: %v", folder, err)
	}
	written, err := scaffold.Write(folder)
	if err != nil {
		return usagef("cannot make the component: %v", err)
	}
	s.printWritten(written...)
	s.Err.Say(text.Join(text.Plain("To deploy it as it is: "), text.Accent(view.Command("catalog", "test", folder))))
	return nil
}

func newCatalogCheckCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [DIR...]",
		Short: "Find the mistakes in components, without deploying them",
		Long: `Reports, each at its line: unknown keys and ports, template errors, variables
that are undefined or unused, and states that no instance can reach. DIR is a
component's folder, or a folder of them.`,
		Example: "  lipari catalog check components",
		RunE: s.standalone(func(_ context.Context, args []string) error {
			return runCatalogCheck(s, slices.Concat(s.catalogs, args))
		}),
	}
	s.addJSONFlag(cmd, "the result as JSON")
	return cmd
}

func runCatalogCheck(s *session, folders []string) error {
	if len(folders) == 0 && hasContent("component.yaml") {
		folders = []string{"."}
	}
	catalog, err := assistant.CheckCatalogs(assistant.Options{Catalogs: folders})
	switch {
	case err != nil:
		return err
	case s.json:
		terminal.PrintJSON(s.Out, struct {
			Components []string `json:"components"`
		}{namesOf(report.DescribeCatalog(catalog))})
	default:
		s.Out.Say(text.Join(text.Good("✓ "), text.Plainf("No mistakes in %d components, the built-in ones included", len(catalog.Components()))))
	}
	return nil
}
