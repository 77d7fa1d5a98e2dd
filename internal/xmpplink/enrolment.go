package xmpplink

import (
	"context"
	"fmt"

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
