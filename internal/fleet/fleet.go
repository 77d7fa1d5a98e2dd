// Package fleet gives machines their accounts on an XMPP server, and reaches their agents through it.
package fleet

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"sync"

	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/xmpp"
	"github.com/lipari-deploy/lipari/internal/xmpplink"
)

// A Fleet is the agents of one deployment. It is safe for concurrent use, and several processes may
// reach the same agents at once.
type Fleet struct {
	Home, Deployment string
	// Secret is one of the deployment's. Tokens derive from it, so that none is stored.
	Secret secret.Text
	// Forward is set if machines have no way out of their network. It opens one to an address that
	// this host reaches, and returns the address for machines.
	Forward func(ctx context.Context, address string) (string, error)

	// mu guards the controller, which is connected while it has users.
	mu         sync.Mutex
	users      int
	controller *xmpplink.Controller
	release    func() error
}

// A server is the bundled one, or the user's own.
type server interface {
	// hold keeps the server running, if that is Lipari's job.
	hold(ctx context.Context) (release func() error, err error)
	// controller is how this host logs in, and authority what machines are to trust, in PEM.
	controller() xmpp.Login
	authority() string
	// join readies the server for the deployment, and leave undoes that.
	join(ctx context.Context) error
	leave(ctx context.Context) error
	// setAccount makes an account, or replaces its password and ends its connections.
	setAccount(ctx context.Context, account xmpp.JID, password secret.Text) error
	removeAccount(ctx context.Context, account xmpp.JID) error
	// directions says where a machine connects and fetches its agent: as this host would, if the
	// machine's connections are forwarded through it.
	directions(agent Program, forwarded bool) (address, url string, err error)
}

func (f *Fleet) server(ctx context.Context) (server, error) {
	settings, err := readSettings(f.Home)
	if err != nil {
		return nil, err
	}
	if settings != nil {
		return newOwnServer(*settings)
	}
	return newBundledServer(ctx, f.Home, f.Deployment, f.derive("controller"))
}

func (f *Fleet) derive(purpose string) secret.Text {
	mac := hmac.New(sha256.New, []byte(f.Secret.Reveal()))
	mac.Write([]byte("lipari xmpp " + purpose))
	return secret.New(hex.EncodeToString(mac.Sum(nil)[:20]))
}

// A Link is a transport to one agent. The server is kept running while any is open.
type Link struct {
	*xmpplink.Link
	close func() error
}

// Close may be called more than once.
func (l *Link) Close() error { return l.close() }

// Dial returns a link once a machine's agent is present, and calls waiting with the cause of each wait.
func (f *Fleet) Dial(ctx context.Context, machine string, waiting func(cause string)) (*Link, error) {
	r, err := f.readRecord(machine)
	if err != nil {
		return nil, fmt.Errorf("cannot find the account of %s: %w", machine, err)
	}
	controller, err := f.acquire(ctx, r)
	if err != nil {
		return nil, err
	}
	link, err := controller.Dial(ctx, r.Account, waiting)
	if err != nil {
		return nil, errors.Join(err, f.letGo())
	}
	return &Link{link, sync.OnceValue(func() error { return errors.Join(link.Close(), f.letGo()) })}, nil
}

func (f *Fleet) acquire(ctx context.Context, r record) (*xmpplink.Controller, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.users == 0 {
		s, err := f.server(ctx)
		if err != nil {
			return nil, err
		}
		if err := f.check(r, s); err != nil {
			return nil, err
		}
		if f.release, err = s.hold(ctx); err != nil {
			return nil, err
		}
		f.controller = xmpplink.NewController(s.controller())
	}
	f.users++
	return f.controller, nil
}

func (f *Fleet) letGo() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.users--; f.users > 0 {
		return nil
	}
	f.controller.Close()
	return f.release()
}
