// Package xmpplink carries the agent's protocol over XMPP. It holds both ends: the controller's, and
// that of an agent which connects outward.
package xmpplink

import (
	"encoding/json"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

const (
	// Node names the ad-hoc command that carries one request. Its form has one field, with the JSON
	// of the request or of the response.
	Node  = "urn:lipari:agent"
	field = "message"
	// Resource completes the address of every agent.
	Resource = "agent"
)

type message interface{ agent.Request | agent.Response }

func encode[M message](formType string, m M) (*xmpp.Form, error) {
	text, err := json.Marshal(m)
	if err == nil {
		err = checkSize(len(text))
	}
	return &xmpp.Form{Type: formType, Fields: []xmpp.Field{{Var: field, Values: []string{string(text)}}}}, err
}

func decode[M message](form *xmpp.Form) (m M, err error) {
	text := form.Value(field)
	if err = checkSize(len(text)); err == nil {
		err = json.Unmarshal([]byte(text), &m)
	}
	return m, err
}

func checkSize(size int) error {
	if size > agent.MaxMessageSize {
		return fmt.Errorf("a message of %d bytes is over the limit of %d", size, agent.MaxMessageSize)
	}
	return nil
}
