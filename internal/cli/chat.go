package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/chat"
)

func newChatCommand(*session) *cobra.Command { return &cobra.Command{Use: "chat", Hidden: true} }

// chatOptions are the flags of "serve" that concern chat.
type chatOptions struct {
	enabled bool
}

func (o *chatOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.enabled, "chat", false, "also take commands over XMPP")
}

// start returns once chat is ready, or at once if it was not asked for. Chat stops when ctx ends,
// and wait returns when it has.
func (o *chatOptions) start(ctx context.Context, s *session, links chat.Links) (wait func() error, err error) {
	return func() error { return nil }, nil
}
