package cli

import "github.com/spf13/cobra"

func newGraphCommand(*session) *cobra.Command { return &cobra.Command{Use: "graph", Hidden: true} }
