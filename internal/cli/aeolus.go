package cli

import "github.com/spf13/cobra"

func newAeolusCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "aeolus",
		Short: "Solve and plan the files of Zephyrus and Metis",
		Long:  `These commands read the files of the Aeolus tools, and drive the same solver and planner as "lipari up".`,
	}
	cmd.AddCommand(newAeolusSolveCommand(s), newAeolusPlanCommand(s))
	return asParent(cmd)
}
