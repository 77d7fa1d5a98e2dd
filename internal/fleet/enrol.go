package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"

	"github.com/lipari-deploy/lipari/internal/xmpp"
	"github.com/lipari-deploy/lipari/internal/xmpplink"
)

// An Invitation is what a machine needs in order to join.
type Invitation struct {
	Enrolment xmpplink.Enrolment
	// URL is where to fetch the agent, and Hash its SHA-256.
	URL, Hash string
}

// Enrol gives a machine an account, and returns the same invitation every time for the same machine.
// If the token has been used and exists says that its machine has gone, the next one gets a new token.
func (f *Fleet) Enrol(ctx context.Context, machine string, agent Program, exists func() (bool, error)) (Invitation, error) {
	s, err := f.server(ctx)
	if err != nil {
		return Invitation{}, err
	}
	address, source, err := s.directions(agent, f.Forward != nil)
	if err == nil && f.Forward != nil {
		address, source, err = f.forward(ctx, address, source)
	}
	if err != nil {
		return Invitation{}, err
	}
	r, err := f.admit(ctx, s, machine, exists)
	if err != nil {
		return Invitation{}, fmt.Errorf("cannot enrol %s: %w", machine, err)
	}
	enrolment := xmpplink.Enrolment{
		Machine: r.Account, Controller: r.Controller, Server: address, Authority: s.authority(), Token: f.derive(r.Nonce).Reveal(),
	}
	return Invitation{Enrolment: enrolment, URL: source, Hash: agent.hash()}, nil
}

// forward turns the server's address and the agent's URL, as this host reaches them, into those for machines.
func (f *Fleet) forward(ctx context.Context, address, source string) (string, string, error) {
	parsed, err := url.Parse(source)
	if err != nil {
		return "", "", err
	}
	if parsed.Port() == "" {
		parsed.Host = net.JoinHostPort(parsed.Hostname(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme])
	}
	if parsed.Host, err = f.Forward(ctx, parsed.Host); err != nil {
		return "", "", err
	}
	address, err = f.Forward(ctx, address)
	return address, parsed.String(), err
}

func (f *Fleet) admit(ctx context.Context, s server, machine string, exists func() (bool, error)) (_ record, err error) {
	r, err := f.readRecord(machine)
	if errors.Is(err, fs.ErrNotExist) {
		controller := s.controller().JID
		r = record{Controller: controller, Account: xmpp.JID(machine+"."+f.Deployment+"@") + controller.Domain()}
		err = f.writeRecord(machine, r)
	}
	if err := cmp.Or(err, f.check(r, s)); err != nil {
		return r, err
	}
	if err := s.join(ctx); err != nil {
		return r, err
	}
	release, err := s.hold(ctx)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, release()) }()
	if r.Issued {
		if valid, err := f.stillValid(ctx, s, r, exists); valid || err != nil {
			return r, err
		}
	}
	r.Nonce, r.Issued = rand.Text(), true
	if err := s.setAccount(ctx, r.Account, f.derive(r.Nonce)); err != nil {
		return r, err
	}
	return r, f.writeRecord(machine, r)
}

// stillValid keeps an unused token even if there is no machine, since a cloud may not list one that
// it is still making. The token is tried first: a machine that has used it is listed by then.
func (f *Fleet) stillValid(ctx context.Context, s server, r record, exists func() (bool, error)) (bool, error) {
	login := s.controller()
	login.JID, login.Password = r.Account, f.derive(r.Nonce).Reveal()
	if err := xmpplink.Try(ctx, login); !errors.Is(err, xmpp.ErrRefused) {
		return err == nil, err
	}
	return exists()
}

// Revoke removes a machine's account, which ends its connection. An empty name stands for every
// machine, and for the deployment's claim on the server.
func (f *Fleet) Revoke(ctx context.Context, machine string) error {
	if _, err := os.Stat(f.folder()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	s, err := f.server(ctx)
	if err != nil {
		return err
	}
	if machine != "" {
		return f.expel(ctx, s, machine)
	}
	machines, err := f.enrolled()
	for _, machine := range machines {
		err = errors.Join(err, f.expel(ctx, s, machine))
	}
	if err != nil {
		return err
	}
	if err := s.leave(ctx); err != nil {
		return err
	}
	return os.RemoveAll(f.folder())
}

func (f *Fleet) expel(ctx context.Context, s server, machine string) error {
	r, err := f.readRecord(machine)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = f.check(r, s)
	}
	if err == nil {
		err = s.removeAccount(ctx, r.Account)
	}
	if err != nil {
		return fmt.Errorf("cannot revoke the credential of %s: %w", machine, err)
	}
	return os.Remove(f.recordPath(machine))
}
