package xmpp

import (
	"context"
	"encoding/xml"
	"fmt"
	"slices"
)

// A Command is one stage of an ad-hoc command (XEP-0050), in either direction.
type Command struct {
	XMLName xml.Name `xml:"http://jabber.org/protocol/commands command"`
	Node    string   `xml:"node,attr"`
	Session string   `xml:"sessionid,attr,omitempty"`
	// Action is in a request. Empty means Execute.
	Action Action `xml:"action,attr,omitempty"`
	// Status, Actions and Notes are in an answer.
	Status  Status   `xml:"status,attr,omitempty"`
	Actions *Actions `xml:"actions"`
	Notes   []Note   `xml:"note"`
	Form    *Form    `xml:"jabber:x:data x"`
}

// An Action is what the requester wants done with a stage.
type Action string

// The actions. Execute begins a command, or takes a stage's default action.
const (
	Execute  Action = "execute"
	Next     Action = "next"
	Previous Action = "prev"
	Complete Action = "complete"
	Cancel   Action = "cancel"
)

// A Status says whether a command has more stages.
type Status string

// The statuses.
const (
	Executing Status = "executing"
	Completed Status = "completed"
	Canceled  Status = "canceled"
)

// Actions are those that a stage allows besides Cancel.
type Actions struct {
	Default Action    `xml:"execute,attr,omitempty"`
	Allowed []element `xml:",any"`
}

// Allow lists a stage's actions, the default first.
func Allow(first Action, others ...Action) *Actions {
	actions := &Actions{Default: first}
	// The schema fixes the order.
	for _, action := range []Action{Previous, Next, Complete} {
		if action == first || slices.Contains(others, action) {
			actions.Allowed = append(actions.Allowed, element{XMLName: xml.Name{Local: string(action)}})
		}
	}
	return actions
}

// A Note is a remark beside a stage.
type Note struct {
	// Type is "info", "warn" or "error".
	Type string `xml:"type,attr,omitempty"`
	Text string `xml:",chardata"`
}

// Execute sends one stage of a command and waits for the answer, which only that address can give.
// A refusal is an *Error. Nothing tells of a peer that vanishes in between, so ctx needs a deadline.
func (c *Conn) Execute(ctx context.Context, to JID, request Command) (Command, error) {
	answer, err := c.ask(ctx, to, "set", request)
	if err != nil {
		return Command{}, err
	}
	if answer.Command == nil {
		return Command{}, fmt.Errorf("%s answered the command %q with something else", to, request.Node)
	}
	return *answer.Command, nil
}
