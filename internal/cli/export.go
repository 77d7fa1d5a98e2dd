package cli

import "github.com/spf13/cobra"

func newExportCommand(*session) *cobra.Command { return &cobra.Command{Use: "export", Hidden: true} }
