package xmpp

import "encoding/xml"

// A Presence says that an address has come or gone, or asks to be told.
type Presence struct {
	// From is set on arrival. An empty To tells the server, which an account must do to be sent
	// messages for its bare address. Whoever is told directly is also told when the connection ends.
	From, To JID
	Type     PresenceType
	Status   string
	// Error is why a presence of type Failed came back.
	Error *Error
}

// A PresenceType says what a Presence means.
type PresenceType string

// The types.
const (
	Available   PresenceType = ""
	Unavailable PresenceType = "unavailable"
	Subscribe   PresenceType = "subscribe"
	Subscribed  PresenceType = "subscribed"
	Probe       PresenceType = "probe"
	Failed      PresenceType = "error"
)

type wirePresence struct {
	Status string     `xml:"status,omitempty"`
	Error  *wireError `xml:"error"`
}

type outgoingPresence struct {
	XMLName xml.Name `xml:"presence"`
	head
	wirePresence
	Join *join `xml:"http://jabber.org/protocol/muc x"`
}

func (w *wirePresence) parsed(h head) Presence {
	p := Presence{From: h.From, To: h.To, Type: PresenceType(h.Type), Status: w.Status}
	if p.Type == Failed {
		p.Error = w.Error.parsed()
	}
	return p
}

// SendPresence sends a presence.
func (c *Conn) SendPresence(p Presence) error {
	return c.write(outgoingPresence{
		head: head{From: c.sender(), To: p.To, Type: string(p.Type)}, wirePresence: wirePresence{Status: p.Status},
	})
}
