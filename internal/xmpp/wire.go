package xmpp

import (
	"context"
	"encoding/xml"
	"strings"
)

const (
	nsCommands     = "http://jabber.org/protocol/commands"
	nsCorrection   = "urn:xmpp:message-correct:0"
	nsForms        = "jabber:x:data"
	nsInfo         = "http://jabber.org/protocol/disco#info"
	nsItems        = "http://jabber.org/protocol/disco#items"
	nsPing         = "urn:xmpp:ping"
	nsStanzaErrors = "urn:ietf:params:xml:ns:xmpp-stanzas"
	nsStreamErrors = "urn:ietf:params:xml:ns:xmpp-streams"
	nsUpload       = "urn:xmpp:http:upload:0"
)

// An element is a child of any name, without its own children. Incoming stanzas are decoded into
// strings and elements alone, so no content can make decoding fail and end the stream.
type element struct {
	XMLName xml.Name
	Text    string `xml:",chardata"`
}

// A head is the attributes that all stanzas have.
type head struct {
	From JID    `xml:"from,attr,omitempty"`
	To   JID    `xml:"to,attr,omitempty"`
	ID   string `xml:"id,attr,omitempty"`
	Type string `xml:"type,attr,omitempty"`
}

// headOf does not leave the attributes to encoding/xml, which would also take a "from" of another
// namespace: one that the sender chose, and the server did not check.
func headOf(start xml.StartElement) head {
	var h head
	for _, attribute := range start.Attr {
		switch attribute.Name {
		case xml.Name{Local: "from"}:
			h.From = normal(attribute.Value)
		case xml.Name{Local: "to"}:
			h.To = normal(attribute.Value)
		case xml.Name{Local: "id"}:
			h.ID = attribute.Value
		case xml.Name{Local: "type"}:
			h.Type = attribute.Value
		}
	}
	return h
}

// receive reads one stanza and hands it on.
func (c *Conn) receive(ctx context.Context, s *stream) error {
	start, err := s.next()
	if err != nil {
		return err
	}
	h := headOf(start)
	if h.From == "" {
		h.From = s.jid.Bare()
	}
	switch {
	case start.Name.Local == "iq":
		iq := &incomingIQ{}
		if err = s.decoder.DecodeElement(iq, &start); err == nil {
			c.route(ctx, h, iq)
		}
	case start.Name.Local == "message" && c.handlers.Message != nil:
		var message wireMessage
		if err = s.decoder.DecodeElement(&message, &start); err == nil {
			c.handlers.Message(message.parsed(h))
		}
	case start.Name.Local == "presence" && c.handlers.Presence != nil:
		var presence wirePresence
		if err = s.decoder.DecodeElement(&presence, &start); err == nil {
			c.handlers.Presence(presence.parsed(h))
		}
	default:
		err = s.decoder.Skip()
	}
	return err
}

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text))
	return escaped.String()
}
