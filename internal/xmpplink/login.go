package xmpplink

import (
	"context"
	"crypto/x509"
	"errors"
	"time"

	"github.com/lipari-deploy/lipari/internal/xmpp"
)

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
		return err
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
