package xmpp

import (
	"context"
	"encoding/xml"
)

type passwordChange struct {
	XMLName  xml.Name `xml:"jabber:iq:register query"`
	Username string   `xml:"username"`
	Password string   `xml:"password"`
}

// ChangePassword gives the account another password (XEP-0077). The connection cannot log in again
// afterwards, and some servers end it before they answer.
func (c *Conn) ChangePassword(ctx context.Context, password string) error {
	_, err := c.ask(ctx, c.login.JID.Domain(), "set", passwordChange{Username: c.login.JID.Local(), Password: password})
	return err
}
