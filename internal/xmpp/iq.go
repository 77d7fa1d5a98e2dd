package xmpp

import (
	"context"
	"crypto/rand"
	"encoding/xml"
	"errors"
	"fmt"
	"sync"
)

type outgoingIQ struct {
	XMLName xml.Name `xml:"iq"`
	head
	// Payload is any value that names its own element.
	Payload any
	Error   *wireError `xml:"error"`
}

type incomingIQ struct {
	Command *Command    `xml:"http://jabber.org/protocol/commands command"`
	Info    *infoQuery  `xml:"http://jabber.org/protocol/disco#info query"`
	Items   *itemsQuery `xml:"http://jabber.org/protocol/disco#items query"`
	Ping    *element    `xml:"urn:xmpp:ping ping"`
	Slot    *slot       `xml:"urn:xmpp:http:upload:0 slot"`
	Error   *wireError  `xml:"error"`
}

// A replyTable holds the requests that await an answer. Only the address that was asked can give it.
type replyTable struct {
	mu      sync.Mutex
	waiting map[replyKey]chan *incomingIQ
}

type replyKey struct {
	from JID
	id   string
}

func (t *replyTable) expect(key replyKey) <-chan *incomingIQ {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiting == nil {
		t.waiting = map[replyKey]chan *incomingIQ{}
	}
	t.waiting[key] = make(chan *incomingIQ, 1)
	return t.waiting[key]
}

// take removes a request, and returns where its answer goes, or nil.
func (t *replyTable) take(key replyKey) chan<- *incomingIQ {
	t.mu.Lock()
	defer t.mu.Unlock()
	reply := t.waiting[key]
	delete(t.waiting, key)
	return reply
}

// ask sends a request and waits for its answer.
func (c *Conn) ask(ctx context.Context, to JID, kind string, payload any) (*incomingIQ, error) {
	s := c.stream()
	if s == nil {
		return nil, ErrDisconnected
	}
	key := replyKey{normal(string(to)), rand.Text()}
	reply := c.replies.expect(key)
	defer c.replies.take(key)
	if err := s.write(outgoingIQ{head: head{From: c.sender(), To: to, ID: key.id, Type: kind}, Payload: payload}); err != nil {
		return nil, err
	}
	var answer *incomingIQ
	select {
	case answer = <-reply:
	case <-ctx.Done():
		return nil, fmt.Errorf("no answer from %s: %w", to, context.Cause(ctx))
	case <-s.closed:
		if len(reply) == 0 {
			return nil, ErrDisconnected
		}
		answer = <-reply
	}
	if answer.Error != nil {
		return nil, answer.Error.parsed()
	}
	return answer, nil
}

// Ping returns nil if an address answers (XEP-0199).
func (c *Conn) Ping(ctx context.Context, to JID) error {
	_, err := c.ask(ctx, to, "get", element{XMLName: xml.Name{Space: nsPing, Local: "ping"}})
	return err
}

// Flush returns once the server has read all that was sent before.
func (c *Conn) Flush(ctx context.Context) error {
	// A component does not know its server's name, but its own stanzas come back through it.
	err := c.Ping(ctx, c.login.JID.Domain())
	if _, answered := errors.AsType[*Error](err); answered {
		return nil
	}
	return err
}

func (c *Conn) route(ctx context.Context, h head, iq *incomingIQ) {
	switch h.Type {
	case "result", "error":
		if h.Type == "error" && iq.Error == nil {
			iq.Error = &wireError{}
		}
		if reply := c.replies.take(replyKey{h.From, h.ID}); reply != nil {
			reply <- iq
		}
	case "get", "set":
		select {
		case c.answering <- struct{}{}:
			c.working.Go(func() {
				defer func() { <-c.answering }()
				payload, err := c.answer(ctx, h, iq)
				c.reply(h, payload, err)
			})
		default:
			c.reply(h, nil, &Error{Condition: ResourceConstraint})
		}
	}
}

var errNobodyHere = &Error{Condition: ServiceUnavailable}

func (c *Conn) answer(ctx context.Context, h head, iq *incomingIQ) (any, error) {
	if iq.Command != nil && h.Type == "set" && c.handlers.Command != nil {
		answer, err := c.handlers.Command(ctx, h.From, *iq.Command)
		answer.Node = iq.Command.Node
		return answer, err
	}
	description, known := Description{}, true
	if c.handlers.Describe != nil {
		description, known = c.handlers.Describe(h.From)
	}
	switch {
	case !known:
	case iq.Ping != nil:
		return nil, nil //nolint:nilnil // The answer to a ping is empty.
	case iq.Info != nil:
		return description.info(iq.Info.Node)
	case iq.Items != nil:
		return description.items(h.To, iq.Items.Node), nil
	}
	return nil, errNobodyHere
}

// reply does not report a lost connection: the caller's own deadline covers that.
func (c *Conn) reply(request head, payload any, err error) {
	iq := outgoingIQ{head: head{To: request.From, ID: request.ID, Type: "result"}, Payload: payload}
	if c.login.Component {
		iq.From = request.To
	}
	if err != nil {
		iq.Type, iq.Payload, iq.Error = "error", nil, toWire(err)
	}
	if failure := c.write(iq); err == nil && errors.Is(failure, ErrTooLarge) {
		c.reply(request, nil, fmt.Errorf("the answer is %w", failure))
	}
}
