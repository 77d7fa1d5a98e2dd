// Package xmpp keeps one connection to an XMPP server, as an account or as a component, and speaks
// the extensions that Lipari needs over it.
//
// The stream is negotiated with the stanza types and parser of gosrc.io/xmpp, on a socket that this
// package holds: the library's Client offers no deadline or size limit, reorders stanzas, and ends
// the stream on a payload that it does not know.
package xmpp

import (
	"context"
	"crypto/x509"
	"errors"
	"math/rand/v2"
	"sync"
	"time"
)

// A Login says how to reach a server, and as whom.
type Login struct {
	// JID is an account, with the resource to ask for, or an address at a component's domain.
	JID JID
	// Password is the account's, or the component's secret.
	Password string
	// Server is HOST:PORT. An account may leave it empty, to look its domain up in the DNS.
	Server string
	// RootCAs vouch for the certificate, which must name the JID's domain. Nil means the system's.
	RootCAs *x509.CertPool
	// Component attaches by XEP-0114. That has no TLS, so Server must be a loopback address.
	Component bool
}

// Handlers receive what arrives. Any may be nil.
type Handlers struct {
	// Connected runs in a goroutine of its own after each login, with a context that ends with that
	// connection. The server has forgotten presence and rooms by then: this is where to send them.
	Connected func(ctx context.Context)
	// Disconnected is told why a connection ended, and why each attempt at another failed.
	Disconnected func(err error)
	// Message and Presence are called in order of arrival. They may send, but hold up all reading
	// until they return, so they must not wait for an answer.
	Message  func(Message)
	Presence func(Presence)
	// Command answers an ad-hoc command, in a goroutine of its own. Its context outlasts a lost
	// connection. An *Error goes to the caller as it is, and any other as InternalError with its text.
	Command func(ctx context.Context, from JID, request Command) (Command, error)
	// Describe answers service discovery. On false, the caller gets what it would if nobody were here.
	Describe func(from JID) (Description, bool)
}

// A Conn is a connection that is made again whenever it is lost. It is safe for concurrent use.
type Conn struct {
	// Quiet is how long the server may stay silent, in spite of pings, before it is given up for
	// lost. It may be changed before Connect or Run.
	Quiet time.Duration

	login    Login
	handlers Handlers
	replies  replyTable
	// answering holds a token for each request that a handler is working on.
	answering chan struct{}
	working   sync.WaitGroup

	mu      sync.Mutex
	current *stream
	// up is closed while there is a current stream.
	up chan struct{}
}

const (
	maxAnswering = 1024
	firstRetry   = 200 * time.Millisecond
	longestRetry = 5 * time.Second
)

// New returns a connection that is not yet made.
func New(login Login, handlers Handlers) *Conn {
	login.JID = normal(string(login.JID))
	return &Conn{
		Quiet:     45 * time.Second,
		login:     login,
		handlers:  handlers,
		answering: make(chan struct{}, maxAnswering),
		up:        make(chan struct{}),
	}
}

// Connect logs in once, for a caller that wants a wrong address or password reported rather than
// retried. If it succeeds, Run must follow: nothing is read until then.
func (c *Conn) Connect(ctx context.Context) error {
	s, err := open(ctx, c.login, c.Quiet)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.current = s
	close(c.up)
	return nil
}

// Run serves the connection, logging in whenever there is none, until ctx ends. It then logs out,
// and waits for the handlers to return.
func (c *Conn) Run(ctx context.Context) {
	defer c.working.Wait()
	for pause := firstRetry; ; pause = min(2*pause, longestRetry) {
		began := time.Now()
		err := c.runOnce(ctx)
		if ctx.Err() != nil {
			return
		}
		if c.handlers.Disconnected != nil {
			c.handlers.Disconnected(err)
		}
		if time.Since(began) > longestRetry {
			pause = firstRetry
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause/2 + rand.N(pause/2)): //nolint:gosec // It only spreads the logins out.
		}
	}
}

func (c *Conn) runOnce(ctx context.Context) error {
	if c.stream() == nil {
		if err := c.Connect(ctx); err != nil {
			return err
		}
	}
	s := c.stream()
	defer c.forget(s)
	defer context.AfterFunc(ctx, s.close)()
	connected, cancel := context.WithCancel(ctx)
	defer cancel()
	c.working.Go(func() { c.keepAlive(connected) })
	if c.handlers.Connected != nil {
		c.working.Go(func() { c.handlers.Connected(connected) })
	}
	for {
		if err := c.receive(ctx, s); err != nil {
			return err
		}
	}
}

func (c *Conn) forget(s *stream) {
	c.mu.Lock()
	c.current, c.up = nil, make(chan struct{})
	c.mu.Unlock()
	s.close()
}

func (c *Conn) stream() *stream {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current
}

// keepAlive gives a living server something to say before the stream's read deadline.
func (c *Conn) keepAlive(ctx context.Context) {
	ticker := time.NewTicker(c.Quiet / 3)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			wait, cancel := context.WithTimeout(ctx, c.Quiet/3)
			_ = c.Flush(wait)
			cancel()
		}
	}
}

// Await returns once there is a connection.
func (c *Conn) Await(ctx context.Context) error {
	c.mu.Lock()
	up := c.up
	c.mu.Unlock()
	select {
	case <-up:
		return nil
	case <-ctx.Done():
		return errors.Join(ErrDisconnected, context.Cause(ctx))
	}
}

// JID is the connection's own address, with the resource that the server gave it.
func (c *Conn) JID() JID {
	if s := c.stream(); s != nil {
		return s.jid
	}
	return c.login.JID
}

// sender is what goes in a stanza's "from". The server fills in an account's.
func (c *Conn) sender() JID {
	if c.login.Component {
		return c.login.JID
	}
	return ""
}

func (c *Conn) write(stanza any) error {
	s := c.stream()
	if s == nil {
		return ErrDisconnected
	}
	return s.write(stanza)
}
