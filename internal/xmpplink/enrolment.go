package xmpplink

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/xmpp"
)

// An Enrolment is all that a new machine is told.
type Enrolment struct {
	// Machine is the machine's account, and Controller the only one that it obeys.
	Machine    xmpp.JID `json:"machine"`
	Controller xmpp.JID `json:"controller"`
	// Server is HOST:PORT, or empty to look the domain up.
	Server string `json:"server,omitempty"`
	// Authority is the certificates to trust, in PEM, or empty for the system's.
	Authority string `json:"authority,omitempty"`
	// Token is the account's first password, which the agent replaces with one that only it knows.
	// So the exchange needs nothing but a standard server, and no controller has to be connected.
	Token string `json:"token,omitempty"`
}

// Login returns the way into an account, on a server whose certificate an authority in PEM vouches for.
func Login(account xmpp.JID, password, server, authority string) (xmpp.Login, error) {
	login := xmpp.Login{JID: account, Password: password, Server: server}
	if authority != "" {
		login.RootCAs = x509.NewCertPool()
		if !login.RootCAs.AppendCertsFromPEM([]byte(authority)) {
			return login, errors.New("the certificate authority holds no certificate in PEM")
		}
	}
	return login, nil
}

// Visit logs in once, does some work and logs out.
func Visit(ctx context.Context, login xmpp.Login, work func(context.Context, *xmpp.Conn) error) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	conn := xmpp.New(login, xmpp.Handlers{})
	if err := conn.Connect(ctx); err != nil {
		return fmt.Errorf("cannot log in as %s: %w", login.JID.Bare(), err)
	}
	outcome := make(chan error, 1)
	go func() {
		defer cancel()
		outcome <- work(ctx, conn)
	}()
	conn.Run(ctx)
	return <-outcome
}

// Try returns nil if the server accepts a login, and xmpp.ErrRefused if it does not.
func Try(ctx context.Context, login xmpp.Login) error {
	return Visit(ctx, login, func(context.Context, *xmpp.Conn) error { return nil })
}

// Exchange makes a password the machine's credential, in place of the token. The caller has stored it
// first, so after a crash at any point a call with the same password succeeds.
func (e Enrolment) Exchange(ctx context.Context, password string) error {
	login, err := Login(e.Machine, password, e.Server, e.Authority)
	if err != nil {
		return err
	}
	first := login
	first.Password = e.Token
	err = Visit(ctx, first, func(ctx context.Context, conn *xmpp.Conn) error { return conn.ChangePassword(ctx, password) })
	if err != nil && Try(ctx, login) != nil {
		return fmt.Errorf("cannot exchange the one-time token: %w", err)
	}
	return nil
}
