package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/tosca"
)

func newToscaCheckCommand(s *session) *cobra.Command {
	var o tosca.Options
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Check a TOSCA template or CSAR against the standard",
		Long: `Reads the Simple Profile in YAML 1.0 to 1.3, TOSCA 2.0, Winery's XML, and a CSAR of
any of them, packed or as a folder. The exit status is 0 if it is valid, and 2 with
every error at its line if not. "lipari plan" says whether it can also be deployed.`,
		Example: "  lipari tosca check shop.csar\n  lipari tosca check service.yaml --type-path radon-particles",
		Args:    arguments(1, "FILE"),
		RunE:    s.offline(func(ctx context.Context, args []string) error { return runToscaCheck(ctx, s, o, args[0]) }),
	}
	addImportFlags(cmd, &o.TypePath, &o.RemoteImports)
	s.addJSONFlag(cmd, "the result as JSON")
	return cmd
}

func runToscaCheck(ctx context.Context, s *session, o tosca.Options, file string) error {
	o.Profiles = s.assistant.TOSCAProfile()
	template, err := tosca.Load(ctx, file, o)
	if err != nil {
		return err
	}
	if s.json {
		terminal.PrintJSON(s.Out, struct {
			Dialect  string         `json:"dialect"`
			Nodes    int            `json:"nodes"`
			Warnings []diag.Problem `json:"warnings"`
		}{template.Dialect, len(template.Nodes), append([]diag.Problem{}, template.Warnings...)})
		return nil
	}
	s.Err.Print(view.FileWarnings(template.Warnings)...)
	s.Out.Print(view.ValidTemplate(file, template.Dialect, len(template.Nodes)))
	return nil
}
