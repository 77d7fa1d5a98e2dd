package xmpplink

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/xmpp"
)

const (
	firstGreeting, longestGreeting = 50 * time.Millisecond, time.Second
	// callTimeout catches a machine that froze, which the server is slow to notice. An agent answers
	// within 20 seconds even when it has nothing to say.
	callTimeout = 90 * time.Second
)

// A Controller is one connection, over which any number of agents are reached.
type Controller struct {
	conn *xmpp.Conn
	stop func()

	mu    sync.Mutex
	links map[xmpp.JID]map[*Link]bool
	// trouble is why there is no connection.
	trouble error
}

// NewController logs in, and again whenever the connection is lost, until it is closed.
func NewController(login xmpp.Login) *Controller {
	c := &Controller{links: map[xmpp.JID]map[*Link]bool{}}
	login.JID = login.JID.With("lipari-" + rand.Text())
	c.conn = xmpp.New(login, xmpp.Handlers{Presence: c.notice, Disconnected: c.disconnected})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { c.conn.Run(ctx) })
	c.stop = func() {
		cancel()
		running.Wait()
	}
	return c
}

// Close logs out.
func (c *Controller) Close() { c.stop() }

// Dial returns a link once a machine's agent is present, and calls waiting with each new cause of delay.
func (c *Controller) Dial(ctx context.Context, machine xmpp.JID, waiting func(cause string)) (*Link, error) {
	link := c.add(machine.With(Resource))
	told := ""
	for pause := firstGreeting; ; pause = min(2*pause, longestGreeting) {
		cause, err := c.greet(link.agent)
		if err != nil {
			return nil, errors.Join(err, link.Close())
		}
		if cause != told && pause == longestGreeting {
			told = cause
			waiting(cause)
		}
		select {
		case <-link.present:
			return link, nil
		case <-ctx.Done():
			return nil, errors.Join(fmt.Errorf("gave up %s: %w", cause, context.Cause(ctx)), link.Close())
		case <-time.After(pause):
		}
	}
}

// greet asks for an agent's presence, and says what stands in its way. An error is one that waiting
// will not mend.
func (c *Controller) greet(to xmpp.JID) (cause string, err error) {
	if c.conn.SendPresence(xmpp.Presence{To: to}) == nil {
		return fmt.Sprintf("waiting for the agent to connect as %s", to.Bare()), nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case errors.Is(c.trouble, xmpp.ErrRefused):
		return "", fmt.Errorf("cannot log in as %s: %w", c.conn.JID().Bare(), c.trouble)
	case c.trouble != nil:
		return fmt.Sprintf("waiting for the XMPP server (%v)", c.trouble), nil
	}
	return "waiting for the XMPP server", nil
}

func (c *Controller) add(address xmpp.JID) *Link {
	link := &Link{controller: c, agent: address, present: make(chan struct{})}
	link.alive, link.fail = context.WithCancelCause(context.Background())
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.links[address] == nil {
		c.links[address] = map[*Link]bool{}
	}
	c.links[address][link] = true
	return link
}

func (c *Controller) notice(p xmpp.Presence) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for link := range c.links[p.From] {
		switch {
		case p.Type == xmpp.Available && !link.seen:
			link.seen, link.build = true, p.Status
			close(link.present)
		case p.Type == xmpp.Unavailable && link.seen:
			link.fail(errors.New("the agent has left the XMPP server"))
		}
	}
}

func (c *Controller) disconnected(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trouble = cause
	for _, links := range c.links {
		for link := range links {
			if link.seen {
				link.fail(fmt.Errorf("the connection to the XMPP server was lost: %w", cause))
			}
		}
	}
}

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
