package xmpplink

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

// callTimeout catches a machine that froze, which the server is slow to notice. An agent answers
// within 20 seconds even when it has nothing to say.
const callTimeout = 90 * time.Second

// A Link is a transport to one agent. Once either end has lost its connection, every call fails: dial again.
type Link struct {
	controller *Controller
	agent      xmpp.JID
	alive      context.Context
	fail       context.CancelCauseFunc
	// present is closed when seen and build have been set, under the controller's mutex.
	present chan struct{}
	seen    bool
	build   string
}

// Build is the SHA-256 of the agent's program.
func (l *Link) Build() string { return l.build }

// Call takes a response only from the address that it asked.
func (l *Link) Call(ctx context.Context, request agent.Request) (agent.Response, error) {
	if err := errors.Join(context.Cause(l.alive), context.Cause(ctx)); err != nil {
		return agent.Response{}, err
	}
	form, err := encode("submit", request)
	if err != nil {
		return agent.Response{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(l.alive, func() { cancel(context.Cause(l.alive)) })()
	defer time.AfterFunc(callTimeout, func() { l.fail(fmt.Errorf("the agent has been silent for %s", callTimeout)) }).Stop()
	answer, err := l.controller.conn.Execute(ctx, l.agent, xmpp.Command{Node: Node, Action: xmpp.Execute, Form: form})
	if err == nil {
		return decode[agent.Response](answer.Form)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return agent.Response{}, err
}

// Close fails the calls that are under way, and leaves the controller connected.
func (l *Link) Close() error {
	l.fail(net.ErrClosed)
	c := l.controller
	c.mu.Lock()
	defer c.mu.Unlock()
	if delete(c.links[l.agent], l); len(c.links[l.agent]) == 0 {
		delete(c.links, l.agent)
	}
	return nil
}
