package fleet

import (
	"cmp"
	"context"
	"encoding/pem"
	"fmt"
	"net"
	"net/url"
	"os"

	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/xmpp"
	"github.com/lipari-deploy/lipari/internal/xmpplink"
)

const adminCommands = "http://jabber.org/protocol/admin"

// An ownServer is one that the user runs, on which the controller is an administrator (XEP-0133).
type ownServer struct {
	settings settings
	login    xmpp.Login
	pem      string
}

func newOwnServer(given settings) (server, error) {
	s := &ownServer{settings: given}
	var err error
	if given.caFile != "" {
		var file []byte
		if file, err = os.ReadFile(given.caFile); err != nil {
			return nil, fmt.Errorf("cannot read the XMPP server's certificate authority: %w", err)
		}
		s.pem = certificatesOf(file)
		if s.pem == "" {
			return nil, fmt.Errorf("%s holds no certificate in PEM", given.caFile)
		}
	}
	s.login, err = xmpplink.Login(given.account, given.password.Reveal(), given.server, s.pem)
	return s, err
}

// certificatesOf leaves out any key that a file holds too, since the result goes to machines.
func certificatesOf(file []byte) (certificates string) {
	for block, rest := pem.Decode(file); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			certificates += string(pem.EncodeToMemory(block))
		}
	}
	return certificates
}

func (s *ownServer) controller() xmpp.Login    { return s.login }
func (s *ownServer) authority() string         { return s.pem }
func (*ownServer) join(context.Context) error  { return nil }
func (*ownServer) leave(context.Context) error { return nil }

func (*ownServer) hold(context.Context) (func() error, error) {
	return func() error { return nil }, nil
}

func (s *ownServer) directions(agent Program, forwarded bool) (address, source string, err error) {
	address = cmp.Or(s.settings.machineServer, s.settings.server)
	if forwarded {
		address = cmp.Or(s.settings.server, net.JoinHostPort(string(s.login.JID.Domain()), clientPort))
	}
	source, err = url.JoinPath(s.settings.programsURL, "lipari-agent-linux-"+agent.Architecture)
	return address, source, err
}

func (s *ownServer) setAccount(ctx context.Context, account xmpp.JID, password secret.Text) error {
	if err := s.removeAccount(ctx, account); err != nil {
		return err
	}
	return s.administer(ctx, "add-user",
		field("accountjid", string(account)), field("password", password.Reveal()), field("password-verify", password.Reveal()))
}

func (s *ownServer) removeAccount(ctx context.Context, account xmpp.JID) error {
	return s.administer(ctx, "delete-user", field("accountjids", string(account)))
}

func field(name, value string) xmpp.Field { return xmpp.Field{Var: name, Values: []string{value}} }

func (s *ownServer) administer(ctx context.Context, command string, fields ...xmpp.Field) error {
	domain := s.login.JID.Domain()
	return xmpplink.Visit(ctx, s.login, func(ctx context.Context, conn *xmpp.Conn) error {
		request := xmpp.Command{Node: adminCommands + "#" + command, Action: xmpp.Execute}
		stage, err := conn.Execute(ctx, domain, request)
		if err != nil {
			return fmt.Errorf("cannot run %s on %s: %w; make %s an administrator there, and enable the commands of XEP-0133",
				command, domain, err, s.login.JID)
		}
		kind := xmpp.Field{Var: "FORM_TYPE", Type: xmpp.Hidden, Values: []string{adminCommands}}
		request.Session, request.Action = stage.Session, xmpp.Complete
		request.Form = &xmpp.Form{Type: "submit", Fields: append([]xmpp.Field{kind}, fields...)}
		if stage, err = conn.Execute(ctx, domain, request); err == nil {
			err = verdict(stage)
		}
		if err != nil {
			return fmt.Errorf("cannot run %s on %s: %w", command, domain, err)
		}
		return nil
	})
}

func verdict(last xmpp.Command) error {
	for _, note := range last.Notes {
		if note.Type == "error" {
			return fmt.Errorf("the server says %q", note.Text)
		}
	}
	if last.Status != xmpp.Completed {
		return fmt.Errorf("the command is %s, not completed", last.Status)
	}
	return nil
}
