package xmpplink

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/xmpp"
)

const firstGreeting, longestGreeting = 50 * time.Millisecond, time.Second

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
		return "", c.trouble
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
