package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
)

func newToscaCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tosca",
		Short: "Check and write TOSCA templates",
		Long:  `To deploy a template or a CSAR, give it to "lipari plan" and "lipari up" as you would a design.`,
	}
	cmd.AddCommand(newToscaCheckCommand(s), newToscaExportCommand(s), newToscaProfileCommand(s))
	return asParent(cmd)
}

func newToscaProfileCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:   "profile",
		Short: "Print the TOSCA types of Lipari's components, events and targets",
		Long: `A template gets these types by importing lipari-profile.yaml, which Lipari has
built in. Save this output under that name for the sake of other tools.`,
		Example: "  lipari tosca profile > lipari-profile.yaml",
		Args:    arguments(0),
		RunE: s.offline(func(context.Context, []string) error {
			for _, profile := range s.assistant.TOSCAProfile() {
				for line := range strings.Lines(string(profile)) {
					s.Out.Value(strings.TrimSuffix(line, "\n"))
				}
			}
			return nil
		}),
	}
}
