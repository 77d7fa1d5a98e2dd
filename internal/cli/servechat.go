package cli

import (
	"context"
	"crypto/x509"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/chat"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/prosody"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

const chatPasswordVariable = "LIPARI_CHAT_PASSWORD"

// chatOptions are the flags of "serve" that concern chat.
type chatOptions struct {
	enabled bool
	bundled prosody.Options
	// These are for a user's own server.
	account, component, server, caFile, passwordFile string

	operators, viewers []string
	room               string
}

func (o *chatOptions) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.BoolVar(&o.enabled, "chat", false, "also take commands over XMPP, on a private server unless you name your own")
	f.StringVar(&o.bundled.Listen, "chat-listen", "", "accept chat clients on this `IP` address; at first 127.0.0.1, and then remembered")
	f.StringVar(&o.bundled.Address, "chat-address", "", "the `HOST` name or address at which clients reach the private server")
	addChatDomainFlag(cmd, &o.bundled)
	f.StringVar(&o.account, "chat-account", "", "log in to your own server as `JID`")
	f.StringVar(&o.component, "chat-component", "", "attach to your own server as the component `DOMAIN`")
	f.StringVar(&o.server, "chat-server", "", "your own server's `HOST:PORT`; an account's is otherwise found in the DNS")
	f.StringVar(&o.caFile, "chat-ca", "", "trust the authority in this PEM `FILE` for your own server")
	f.StringVar(&o.passwordFile, "chat-password-file", "", "read the password from `FILE`, and not from "+chatPasswordVariable)
	f.StringSliceVar(&o.operators, "chat-operator", nil, "let `JID` deploy and remove; may be repeated")
	f.StringSliceVar(&o.viewers, "chat-viewer", nil, "let `JID` look; may be repeated")
	f.StringVar(&o.room, "chat-room", "", "report every run to the room `JID`")
	cmd.MarkFlagsMutuallyExclusive("chat-account", "chat-component")
}

func addChatDomainFlag(cmd *cobra.Command, o *prosody.Options) {
	cmd.Flags().StringVar(&o.Domain, "chat-domain", "", "the `DOMAIN` of the private server's addresses, which is set once")
}

func (o *chatOptions) ownServer() bool { return o.account != "" || o.component != "" }

func (o *chatOptions) check() error {
	switch {
	case !o.ownServer() && o.server+o.caFile+o.passwordFile != "":
		return usagef("--chat-server, --chat-ca and --chat-password-file are for your own server; add --chat-account or --chat-component")
	case o.ownServer() && o.bundled != prosody.Options{}:
		return usagef("--chat-listen, --chat-address and --chat-domain are for the private server; leave them out with your own")
	case !o.enabled && (o.ownServer() || o.room != "" || o.bundled != prosody.Options{} || len(o.operators)+len(o.viewers) > 0):
		return usagef("the --chat-… flags do nothing without --chat; add it")
	}
	return nil
}

// start returns once chat is ready, or at once if it was not asked for. Chat stops when ctx ends,
// and wait returns when it has.
func (o *chatOptions) start(ctx context.Context, s *session, links chat.Links) (wait func() error, err error) {
	release := func() error { return nil }
	if err := o.check(); err != nil || !o.enabled {
		return release, err
	}
	options := chat.Options{Assistant: s.assistant, Links: links, Log: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	if err := o.audience(&options); err != nil {
		return nil, usagef("%v", err)
	}
	if o.ownServer() {
		options.Login, err = o.ownLogin()
	} else {
		options.Login, release, err = o.holdServer(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	stopped, err := chat.Start(ctx, options)
	if err != nil {
		return nil, errors.Join(err, release())
	}
	s.Err.Say(text.Plainf("Chat is at %s. To let someone in: lipari chat add-user NAME", options.Login.JID))
	return func() error {
		stopped()
		return release()
	}, nil
}

func (o *chatOptions) audience(options *chat.Options) error {
	// Viewers come first, so that an address that is given as both gets the lesser role.
	for i, address := range slices.Concat(o.viewers, o.operators) {
		jid, err := xmpp.ParseJID(address)
		if err != nil {
			return err
		}
		options.Users = append(options.Users, chat.User{JID: jid.Bare(), Viewer: i < len(o.viewers)})
	}
	if o.room == "" {
		return nil
	}
	room, err := xmpp.ParseJID(o.room)
	options.Room = room.Bare()
	return err
}

func (o *chatOptions) holdServer(ctx context.Context, s *session) (login xmpp.Login, release func() error, err error) {
	server, err := prosody.Open(ctx, s.assistant.Home(), o.bundled)
	if err != nil {
		return login, nil, err
	}
	login = xmpp.Login{
		JID: xmpp.JID(server.Assistant()), Password: server.ComponentSecret().Reveal(), Server: server.ComponentAddress(), Component: true,
	}
	if login.RootCAs, err = server.Roots(); err != nil {
		return login, nil, err
	}
	defer s.Meanwhile("Starting the chat server")()
	release, err = server.Hold(ctx)
	return login, release, err
}

func (o *chatOptions) ownLogin() (login xmpp.Login, err error) {
	login = xmpp.Login{Server: o.server, Component: o.component != ""}
	if login.JID, err = xmpp.ParseJID(o.account + o.component); err != nil {
		return login, usagef("%v", err)
	}
	if !login.Component && login.JID.Resource() == "" {
		login.JID = login.JID.With("lipari") // Commands go to a full address, which must not change.
	}
	if login.Password, err = o.password(); err != nil || o.caFile == "" {
		return login, err
	}
	authority, err := os.ReadFile(o.caFile)
	if err != nil {
		return login, usagef("cannot read --chat-ca: %v", err)
	}
	if login.RootCAs = x509.NewCertPool(); !login.RootCAs.AppendCertsFromPEM(authority) {
		return login, usagef("%s holds no certificate in PEM", o.caFile)
	}
	return login, nil
}

func (o *chatOptions) password() (string, error) {
	password := os.Getenv(chatPasswordVariable)
	if o.passwordFile != "" {
		data, err := os.ReadFile(o.passwordFile)
		if err != nil {
			return "", usagef("cannot read --chat-password-file: %v", err)
		}
		password = strings.TrimRight(strings.TrimPrefix(string(data), "\ufeff"), "\r\n")
	}
	if password == "" {
		return "", usagef("there is no password for your chat server; set %s, or give --chat-password-file", chatPasswordVariable)
	}
	return password, nil
}
