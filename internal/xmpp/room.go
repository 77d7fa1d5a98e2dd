package xmpp

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
)

type join struct {
	History struct {
		MaxStanzas int `xml:"maxstanzas,attr"`
	} `xml:"history"`
}

type roomConfiguration struct {
	XMLName xml.Name `xml:"http://jabber.org/protocol/muc#owner query"`
	Form    Form     `xml:"jabber:x:data x"`
}

// Join enters a room (XEP-0045) as ROOM/NICKNAME, without its history, unless it is inside already.
// A room that does not exist is made with the server's defaults.
func (c *Conn) Join(ctx context.Context, occupant JID) error {
	if inside, err := c.inside(ctx, occupant); inside || err != nil {
		return err
	}
	if err := c.write(outgoingPresence{head: head{From: c.sender(), To: occupant}, Join: &join{}}); err != nil {
		return err
	}
	// A new room is locked until its owner submits a form, which changes nothing when it is empty.
	// Any other room refuses this, and has by then dealt with the presence.
	_, _ = c.ask(ctx, occupant.Bare(), "set", roomConfiguration{Form: Form{Type: "submit"}})
	if inside, err := c.inside(ctx, occupant); inside || err != nil {
		return err
	}
	return fmt.Errorf("there is no such room, or it does not let %s in as %s", c.JID().Bare(), occupant.Resource())
}

// inside pings the connection's own place in a room (XEP-0410).
func (c *Conn) inside(ctx context.Context, occupant JID) (bool, error) {
	err := c.Ping(ctx, occupant)
	if _, refused := errors.AsType[*Error](err); !refused {
		return err == nil, err
	}
	// A room may pass the ping on, and so bring back this side's own refusal.
	return Is(err, ServiceUnavailable) && c.offers(ctx, occupant.Bare(), "http://jabber.org/protocol/muc"), nil
}
