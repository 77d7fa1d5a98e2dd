package cli

import "github.com/spf13/cobra"

func newToscaCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tosca",
		Short: "Check and write TOSCA templates",
		Long:  `To deploy a template or a CSAR, give it to "lipari plan" and "lipari up" as you would a design.`,
	}
	cmd.AddCommand(newToscaCheckCommand(s), newToscaExportCommand(s), newToscaProfileCommand(s))
	return asParent(cmd)
}
