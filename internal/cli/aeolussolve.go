package cli

import "github.com/spf13/cobra"

func newAeolusSolveCommand(*session) *cobra.Command { return &cobra.Command{Use: "solve", Hidden: true} }
