package cli

import "github.com/spf13/cobra"

func newAeolusPlanCommand(*session) *cobra.Command { return &cobra.Command{Use: "plan", Hidden: true} }
