package xmpp

import (
	"fmt"
	"strings"
	"unicode"

	"gosrc.io/xmpp/stanza"
)

// A JID is an address, LOCAL@DOMAIN/RESOURCE. Those that this package returns are in lower case up
// to the resource, so == compares them.
type JID string

const maxAddress = 3071 // RFC 7622: three parts of 1023 bytes, and two separators

// ParseJID checks an address that a person typed.
func ParseJID(text string) (JID, error) {
	jid := normal(strings.TrimPrefix(strings.TrimSpace(text), "xmpp:"))
	_, err := stanza.NewJid(string(jid.Bare()))
	if err != nil || len(jid) > maxAddress || strings.ContainsFunc(text, unicode.IsControl) {
		return "", fmt.Errorf("%q is not a chat address, such as name@example.org", text)
	}
	return jid, nil
}

func normal(text string) JID {
	bare, resource, _ := strings.Cut(text, "/")
	return JID(strings.TrimSuffix(strings.ToLower(bare), ".")).With(resource)
}

// Bare is the address without its resource.
func (j JID) Bare() JID {
	bare, _, _ := strings.Cut(string(j), "/")
	return JID(bare)
}

// Local is the part before the @, which a server or a component does not have.
func (j JID) Local() string {
	if local, _, found := strings.Cut(string(j.Bare()), "@"); found {
		return local
	}
	return ""
}

// Domain is the address of the server.
func (j JID) Domain() JID {
	bare := j.Bare()
	return bare[strings.IndexByte(string(bare), '@')+1:]
}

// Resource names one connection of an account, or an occupant of a room.
func (j JID) Resource() string {
	_, resource, _ := strings.Cut(string(j), "/")
	return resource
}

// With is the address with another resource, or none.
func (j JID) With(resource string) JID {
	if resource == "" {
		return j.Bare()
	}
	return j.Bare() + "/" + JID(resource)
}
