package xmpp

import (
	"context"
	"encoding/xml"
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

// Join enters a room (XEP-0045) as ROOM/NICKNAME, without its history, and returns once inside.
// A room that does not exist is made with the server's defaults.
func (c *Conn) Join(ctx context.Context, occupant JID) error {
	if c.Inside(ctx, occupant) {
		return nil
	}
	if err := c.write(outgoingPresence{head: head{From: c.sender(), To: occupant}, Join: &join{}}); err != nil {
		return err
	}
	// A new room is locked until its owner submits a form, which changes nothing when it is empty.
	// Any other room refuses this, and has by then dealt with the presence.
	_, _ = c.ask(ctx, occupant.Bare(), "set", roomConfiguration{Form: Form{Type: "submit"}})
	if !c.Inside(ctx, occupant) {
		return &Error{Condition: NotAllowed, Text: "the room does not exist, or does not let " + string(c.JID().Bare()) + " in"}
	}
	return nil
}

// Inside says whether the connection is in a room as ROOM/NICKNAME (XEP-0410).
func (c *Conn) Inside(ctx context.Context, occupant JID) bool {
	err := c.Ping(ctx, occupant)
	return err == nil || Is(err, ServiceUnavailable) && c.isRoom(ctx, occupant.Bare())
}

func (c *Conn) isRoom(ctx context.Context, room JID) bool {
	return c.offers(ctx, room, "http://jabber.org/protocol/muc")
}
