package fleet

import (
	"context"
	"errors"
	"net"
	"os"
	"strconv"
	"sync"

	"github.com/lipari-deploy/lipari/internal/prosody"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/xmpp"
	"github.com/lipari-deploy/lipari/internal/xmpplink"
)

// joining keeps machines that are enrolled side by side from each making the controller's account,
// which would end its connection. Only one process at a time changes a deployment.
var joining sync.Mutex

// A bundledServer is the home's Prosody, on which each deployment has a controller of its own.
type bundledServer struct {
	prosody    *prosody.Server
	deployment string
	login      xmpp.Login
	pem        string
}

func newBundledServer(ctx context.Context, home, deployment string, password secret.Text) (server, error) {
	p, err := prosody.Open(ctx, home, prosody.Options{})
	if err != nil {
		return nil, err
	}
	pem, err := os.ReadFile(p.CAFile())
	if err != nil {
		return nil, err
	}
	login, err := xmpplink.Login(xmpp.JID(deployment+"@"+p.MachineDomain()), password.Reveal(), p.ClientAddress(), string(pem))
	return &bundledServer{p, deployment, login, string(pem)}, err
}

func (s *bundledServer) controller() xmpp.Login { return s.login }
func (s *bundledServer) authority() string      { return s.pem }

func (s *bundledServer) hold(ctx context.Context) (func() error, error) { return s.prosody.Hold(ctx) }

func (s *bundledServer) join(ctx context.Context) error {
	joining.Lock()
	defer joining.Unlock()
	if err := s.prosody.Pin(s.deployment); err != nil || s.prosody.HasAccount(string(s.login.JID)) {
		return err
	}
	return s.setAccount(ctx, s.login.JID, secret.New(s.login.Password))
}

func (s *bundledServer) leave(ctx context.Context) error {
	return errors.Join(s.removeAccount(ctx, s.login.JID), s.prosody.Unpin(s.deployment))
}

func (s *bundledServer) setAccount(ctx context.Context, account xmpp.JID, password secret.Text) error {
	return s.prosody.SetAccount(ctx, string(account), password)
}

func (s *bundledServer) removeAccount(ctx context.Context, account xmpp.JID) error {
	return s.prosody.RemoveAccount(ctx, string(account))
}

func (s *bundledServer) directions(agent Program, forwarded bool) (address, url string, err error) {
	p := s.prosody
	address, web := p.ClientAddress(), p.WebAddress()
	if !forwarded {
		if net.ParseIP(p.Host()).IsLoopback() || p.Private() {
			return "", "", errors.New("the machines cannot reach this host's XMPP server; set LIPARI_XMPP_LISTEN to 0.0.0.0, " +
				"and LIPARI_XMPP_ADDRESS to the name or IP address at which they reach this host")
		}
		address, web = net.JoinHostPort(p.Host(), strconv.Itoa(p.Port())), net.JoinHostPort(p.Host(), strconv.Itoa(p.WebPort()))
	}
	path, err := p.Publish("lipari-agent-"+agent.hash(), agent.Content)
	return address, "https://" + web + path, err
}
