package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/chat"
	"github.com/lipari-deploy/lipari/internal/cli/terminal"
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/cli/view"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/prosody"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

func newChatCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "chat", Short: "Say who may use Lipari from a chat client"}
	list := &cobra.Command{
		Use: "list-users", Short: "List those who were added", Args: arguments(0),
		RunE: s.action(func(context.Context, []string) error { return s.listChatUsers() }),
	}
	s.addJSONFlag(list, "the users as JSON")
	remove := &cobra.Command{
		Use: "remove-user NAME", Short: "Stop serving someone, and remove their account", Args: arguments(1, "NAME"),
		RunE: s.action(func(ctx context.Context, args []string) error { return s.removeChatUser(ctx, args[0]) }),
	}
	s.addJSONFlag(remove, "the address as JSON")
	cmd.AddCommand(newAddUserCommand(s), list, remove)
	return asParent(cmd)
}

type addUserOptions struct {
	server prosody.Options
	role   string
	viewer bool
}

func newAddUserCommand(s *session) *cobra.Command {
	var o addUserOptions
	cmd := &cobra.Command{
		Use:   "add-user NAME",
		Short: "Make an account, and print what a chat client needs",
		Long: `Makes an account on the private server of "lipari serve --chat", whether or not
that is running. Adding a name again gives it a new password and role.

A whole address on your own server, such as ops@example.org, is only listed as
one to serve.`,
		Example: "  lipari chat add-user admin\n  lipari chat add-user support --role viewer",
		Args:    arguments(1, "NAME"),
		RunE:    s.action(func(ctx context.Context, args []string) error { return s.addChatUser(ctx, o, args[0]) }),
	}
	cmd.Flags().StringVar(&o.role, "role", string(report.Operator), "their `ROLE`: viewer or operator")
	completeWith(cmd, "role", roles)
	cmd.Flags().BoolVar(&o.viewer, "viewer", false, "the same as --role viewer")
	cmd.MarkFlagsMutuallyExclusive("role", "viewer")
	addChatDomainFlag(cmd, &o.server)
	s.addJSONFlag(cmd, "the account as JSON")
	return cmd
}

// A ChatAccount is what the chat commands print. It has more than an address and a role only when it
// has just been made on the private server.
type ChatAccount struct {
	JID       xmpp.JID    `json:"jid"`
	Role      report.Role `json:"role"`
	Password  string      `json:"password,omitempty"`
	Host      string      `json:"host,omitempty"`
	Port      int         `json:"port,omitempty"`
	CAFile    string      `json:"ca_file,omitempty"`
	Assistant string      `json:"assistant,omitempty"`
	Rooms     string      `json:"rooms,omitempty"`
}

func accountOf(user chat.User) ChatAccount {
	if user.Viewer {
		return ChatAccount{JID: user.JID, Role: report.Viewer}
	}
	return ChatAccount{JID: user.JID, Role: report.Operator}
}

var chatName = lazy.Regexp(`^[a-z0-9][a-z0-9._-]{0,63}$`)

// chatAddress returns a user's address, and the private server if the address is there.
func (s *session) chatAddress(ctx context.Context, name string, options prosody.Options) (xmpp.JID, *prosody.Server, error) {
	name, domain, whole := strings.Cut(strings.ToLower(strings.TrimSpace(name)), "@")
	jid, err := xmpp.ParseJID(name + "@" + domain)
	switch {
	case whole && err != nil:
		return "", nil, usagef("%v", err)
	case whole && !prosody.Exists(s.assistant.Home()):
		return jid.Bare(), nil, nil
	case !whole && !chatName().MatchString(name):
		return "", nil, usagef("%q cannot name an account; use up to 64 letters, digits, dots and dashes", name)
	}
	server, err := prosody.Open(ctx, s.assistant.Home(), options)
	if err != nil || whole && string(jid.Domain()) != server.Domain() {
		return jid.Bare(), nil, err
	}
	return xmpp.JID(name + "@" + server.Domain()), server, nil
}

func (s *session) addChatUser(ctx context.Context, o addUserOptions, name string) error {
	role := report.Role(strings.ToLower(o.role))
	if !role.Known() {
		return usagef("there is no role %q; use viewer or operator", o.role)
	}
	jid, server, err := s.chatAddress(ctx, name, o.server)
	if err != nil {
		return err
	}
	user := chat.User{JID: jid, Viewer: o.viewer || role == report.Viewer}
	account := accountOf(user)
	if server != nil {
		password := secret.Generate(24)
		if err := server.SetAccount(ctx, string(jid), password); err != nil {
			return err
		}
		account.Password, account.Host, account.Port = password.Reveal(), server.Host(), server.Port()
		account.CAFile, account.Assistant, account.Rooms = server.CAFile(), server.Assistant(), server.Rooms()
	}
	if err := chat.SetUser(s.assistant.Home(), user); err != nil {
		return err
	}
	s.printChatAccount(account)
	return nil
}

func (s *session) printChatAccount(a ChatAccount) {
	if s.json {
		terminal.PrintJSON(s.Out, a)
		return
	}
	s.Out.Print(text.Plainf("Address    %s (%s)", a.JID, a.Role))
	if a.Password == "" {
		return
	}
	s.Out.Print(
		text.Plainf("Password   %s", a.Password),
		text.Plainf("Server     %s, port %d", a.Host, a.Port),
		text.Plainf("Authority  %s", a.CAFile),
		text.Plainf("Assistant  %s", a.Assistant),
		text.Plainf("Rooms      NAME@%s", a.Rooms),
	)
	s.Err.Say(text.Faint(`The password is not shown again. With "lipari serve --chat" running, say "help" to the assistant.`))
}

func (s *session) listChatUsers() error {
	users, err := chat.Users(s.assistant.Home())
	if err != nil {
		return err
	}
	accounts := []ChatAccount{}
	for _, user := range users {
		accounts = append(accounts, accountOf(user))
	}
	switch {
	case s.json:
		terminal.PrintJSON(s.Out, accounts)
	case len(accounts) == 0:
		s.Out.Say(text.Plain("There are no users. To add one: " + view.Command("chat", "add-user", "NAME")))
	default:
		rows := [][]text.Line{{text.Faint("Address"), text.Faint("Role")}}
		for _, account := range accounts {
			rows = append(rows, []text.Line{text.Plain(string(account.JID)), text.Plain(string(account.Role))})
		}
		s.Out.Print(text.Table(s.Out.Width(), 0, rows)...)
	}
	return nil
}

func (s *session) removeChatUser(ctx context.Context, name string) error {
	jid, server, err := s.chatAddress(ctx, name, prosody.Options{})
	if err != nil {
		return err
	}
	users, err := chat.Users(s.assistant.Home())
	if err != nil {
		return err
	}
	hasAccount := server != nil && server.HasAccount(string(jid))
	if !hasAccount && !slices.ContainsFunc(users, func(u chat.User) bool { return u.JID == jid }) {
		return usagef("%s is not a user; \"lipari chat list-users\" lists them", jid)
	}
	if err = chat.RemoveUser(s.assistant.Home(), jid); err == nil && hasAccount {
		err = server.RemoveAccount(ctx, string(jid))
	}
	switch {
	case err != nil:
	case s.json:
		terminal.PrintJSON(s.Out, map[string]xmpp.JID{"jid": jid})
	default:
		s.Out.Say(text.Plainf("%s is removed.", jid))
	}
	return err
}
