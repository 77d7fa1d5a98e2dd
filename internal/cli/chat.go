package cli

import "github.com/spf13/cobra"

func newChatCommand(*session) *cobra.Command { return &cobra.Command{Use: "chat", Hidden: true} }
