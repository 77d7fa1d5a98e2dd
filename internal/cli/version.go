package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/programs"
)

func newVersionCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "version",
		Short:             "Print Lipari's version",
		Args:              arguments(0),
		ValidArgsFunction: cobra.NoFileCompletions,
		Run: func(*cobra.Command, []string) {
			v := struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
			}{programs.Version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			if s.json {
				terminal.PrintJSON(s.Out, v)
			} else {
				s.Out.Print(text.Plainf("lipari %s (%s, %s)", v.Version, v.Go, v.Platform))
			}
		},
	}
	s.addJSONFlag(cmd, "the version as JSON")
	return cmd
}
