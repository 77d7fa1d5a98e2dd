package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/cli/client"
	"github.com/lipari-deploy/lipari/internal/cli/text"
)

// serverOptions name the server that a command works against, if any.
type serverOptions struct {
	root *cobra.Command
	flag string
}

func (o *serverOptions) addFlags(root *cobra.Command) {
	o.root = root
	root.PersistentFlags().StringVar(&o.flag, "server", "", "work against the \"lipari serve\" at `URL`, with the token in LIPARI_TOKEN; by default LIPARI_SERVER")
}

func (o *serverOptions) given(flag string) bool { return o.root.PersistentFlags().Changed(flag) }

// url is empty for this host's own home, which an empty flag chooses whatever the environment says.
func (o *serverOptions) url() string {
	if o.given("server") {
		return o.flag
	}
	return strings.TrimSpace(os.Getenv("LIPARI_SERVER"))
}

// origin names what set the server.
func (o *serverOptions) origin() string {
	if o.given("server") {
		return "--server"
	}
	return "LIPARI_SERVER"
}

// refuse returns an error if a server is set, for work that only this host's own home allows.
func (o *serverOptions) refuse(work string) error {
	if o.url() == "" {
		return nil
	}
	return usagef("cannot run %s against a server, and %s names one\nRun it on the server's host, or add --server= to use this host's own home.", work, o.origin())
}

// connect makes the server the session's controller.
func (s *session) connect(ctx context.Context) error {
	for _, flag := range []string{"database", "temporal", "catalog"} {
		if s.server.given(flag) {
			return usagef("cannot use --%s with %s\nThe server has its own; give the flag to \"lipari serve\".", flag, s.server.origin())
		}
	}
	s.notices = make(chan string)
	reader, err := assistant.Open(ctx, assistant.Options{})
	if err != nil {
		return err
	}
	remote, err := client.New(client.Options{
		URL: s.server.url(), Token: strings.TrimSpace(os.Getenv("LIPARI_TOKEN")),
		CAFile: os.Getenv("LIPARI_SERVER_CA"), AllowClearText: os.Getenv("LIPARI_ALLOW_CLEAR_TEXT") == "true",
		Notice: s.notice, PackTemplate: reader.PackTemplate,
	})
	s.controller = remoteController{remote, reader}
	return err
}

// notice goes through the live view while that holds the terminal. Any goroutine may call it.
func (s *session) notice(message string) {
	select {
	case s.notices <- message:
	default:
		s.Err.Say(text.Caution(message))
	}
}
