package xmpp

import (
	"encoding/xml"
	"errors"
)

var (
	// ErrDisconnected says that there is no connection, or that it was lost before the answer came.
	// The request may have arrived all the same.
	ErrDisconnected = errors.New("not connected to the XMPP server")
	// ErrRefused says that the server did not accept the login.
	ErrRefused = errors.New("the server refused the name or the password")
	// ErrTooLarge says that a stanza is over MaxStanza. Nothing was sent.
	ErrTooLarge = errors.New("too large for one stanza")
)

// A Condition is the standard reason for an Error.
type Condition string

// The conditions of RFC 6120 that Lipari gives or tells apart.
const (
	BadRequest         Condition = "bad-request"
	Forbidden          Condition = "forbidden"
	InternalError      Condition = "internal-server-error"
	ItemNotFound       Condition = "item-not-found"
	NotAuthorized      Condition = "not-authorized"
	ResourceConstraint Condition = "resource-constraint"
	// ServiceUnavailable is also what a server answers for an address that is not connected.
	ServiceUnavailable Condition = "service-unavailable"
)

// An Error is a refusal by the other side or by the server.
type Error struct {
	Condition Condition
	Text      string
	// Specific is a condition of XEP-0050, such as "bad-sessionid".
	Specific string
}

func (e *Error) Error() string {
	if e.Text == "" {
		return string(e.Condition)
	}
	return e.Text + " (" + string(e.Condition) + ")"
}

// Is says whether err is an *Error of the given condition.
func Is(err error, condition Condition) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Condition == condition
}

type wireError struct {
	Type     string    `xml:"type,attr"`
	Children []element `xml:",any"`
}

func (w *wireError) parsed() *Error {
	e := &Error{Condition: "undefined-condition"}
	if w == nil {
		return e
	}
	for _, child := range w.Children {
		switch space := child.XMLName.Space; {
		case space == nsCommands:
			e.Specific = child.XMLName.Local
		case space != nsStanzaErrors && space != nsStreamErrors:
		case child.XMLName.Local == "text":
			e.Text = child.Text
		default:
			e.Condition = Condition(child.XMLName.Local)
		}
	}
	return e
}

func toWire(err error) *wireError {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		e = &Error{Condition: InternalError, Text: err.Error()}
	}
	w := &wireError{Type: "cancel", Children: []element{{XMLName: xml.Name{Space: nsStanzaErrors, Local: string(e.Condition)}}}}
	switch e.Condition {
	case BadRequest:
		w.Type = "modify"
	case ResourceConstraint:
		w.Type = "wait"
	default:
	}
	if e.Text != "" {
		const maxText = 8 << 10
		text := e.Text[:min(len(e.Text), maxText)]
		w.Children = append(w.Children, element{XMLName: xml.Name{Space: nsStanzaErrors, Local: "text"}, Text: text})
	}
	if e.Specific != "" {
		w.Children = append(w.Children, element{XMLName: xml.Name{Space: nsCommands, Local: e.Specific}})
	}
	return w
}
