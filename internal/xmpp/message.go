package xmpp

import (
	"cmp"
	"crypto/rand"
	"encoding/xml"

	"gosrc.io/xmpp/stanza"
)

// A Message is text for a person or a room.
type Message struct {
	// From is set on arrival.
	From, To JID
	ID       string
	Type     MessageType
	Body     string
	// Replaces is the id of the message that this one corrects (XEP-0308).
	Replaces string
	// URL is a file to show in place of the body, which must be the same URL (XEP-0066).
	URL string

	// Delayed says that a server kept the message, or gave it from a room's history (XEP-0203).
	Delayed bool
	// Forwarded says that it wraps another message, which is not read (XEP-0297, -0280, -0313).
	Forwarded bool
	// ThroughRoom says that a room passed it on, so From is a nickname.
	ThroughRoom bool
}

// A MessageType says whom a message is for.
type MessageType string

// The types. A message of another type, or none, may arrive too.
const (
	Chat      MessageType = "chat"
	GroupChat MessageType = "groupchat"
	Normal    MessageType = "normal"
)

type wireMessage struct {
	Replace  *reference `xml:"urn:xmpp:message-correct:0 replace"`
	File     *file      `xml:"jabber:x:oob x"`
	Children []element  `xml:",any"`
}

type reference struct {
	ID string `xml:"id,attr"`
}

type file struct {
	URL string `xml:"url"`
}

func (w *wireMessage) parsed(h head) Message {
	m := Message{From: h.From, To: h.To, ID: h.ID, Type: MessageType(cmp.Or(h.Type, string(Normal)))}
	if w.Replace != nil {
		m.Replaces = w.Replace.ID
	}
	if w.File != nil {
		m.URL = w.File.URL
	}
	for _, child := range w.Children {
		switch child.XMLName.Space {
		case stanza.NSClient, stanza.NSComponent:
			if child.XMLName.Local == "body" && m.Body == "" {
				m.Body = child.Text
			}
		case "urn:xmpp:delay", "jabber:x:delay":
			m.Delayed = true
		case "urn:xmpp:forward:0", "urn:xmpp:carbons:2", "urn:xmpp:mam:2":
			// Carbons also has <private/>, which only asks the server not to copy the message.
			m.Forwarded = m.Forwarded || child.XMLName.Local != "private"
		case "http://jabber.org/protocol/muc#user":
			m.ThroughRoom = true
		}
	}
	return m
}

// Send sends a message, and returns its id. The type defaults to Chat.
func (c *Conn) Send(m Message) (id string, err error) {
	out := struct {
		XMLName xml.Name `xml:"message"`
		head
		Body string `xml:"body"`
		wireMessage
	}{head: head{From: c.sender(), To: m.To, ID: cmp.Or(m.ID, rand.Text()), Type: string(cmp.Or(m.Type, Chat))}, Body: m.Body}
	if m.Replaces != "" {
		out.Replace = &reference{m.Replaces}
	}
	if m.URL != "" {
		out.File = &file{m.URL}
	}
	return out.ID, c.write(out)
}
