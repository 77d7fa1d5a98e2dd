// Package rpc makes ONC RPC calls (RFC 5531) over TCP as a hard mount does: a call outlasts any number of
// lost connections, and ends only with a reply or with its context.
package rpc

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"

	"github.com/lipari-deploy/lipari/internal/nfsmount/xdr"
)

const (
	redialInterval = 250 * time.Millisecond
	// A call without a reply is reported after slowReply, and sent again on a new connection after lostReply.
	slowReply = 5 * time.Second
	lostReply = 60 * time.Second
)

// Program identifies a remote service. Its name is for messages.
type Program struct {
	Name            string
	Number, Version uint32
}

// Reply holds a procedure's results.
type Reply struct {
	*xdr.Reader
	// Resent is true if the call went out more than once, so that the server may have run it twice.
	Resent bool
}

// Client calls one program at one address. It is safe for concurrent use.
type Client struct {
	program   Program
	lostReply time.Duration
	xid       atomic.Uint32
	outage    outage

	turn     chan struct{} // An interruptible lock over the fields below.
	dialer   dialer
	lastDial time.Time
	current  *connection
}

// NewClient returns a client that connects when first called. It tells report what it is waiting for.
func NewClient(address string, program Program, report func(string)) *Client {
	c := &Client{
		program:   program,
		lostReply: lostReply,
		outage:    outage{server: program.Name + " at " + address, report: report},
		turn:      make(chan struct{}, 1),
		dialer:    newDialer(address),
	}
	// A server must not take this process's calls for repeats of its predecessor's.
	c.xid.Store(rand.Uint32())
	return c
}

// Close drops the connection. Calls in progress must have ended or been cancelled.
func (c *Client) Close() {
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	if c.current != nil {
		c.current.fail(net.ErrClosed)
	}
}

// Call runs a procedure. If ctx ends first, the procedure may or may not have run.
func (c *Client) Call(ctx context.Context, procedure uint32, who Credentials, args []byte) (Reply, error) {
	xid := c.xid.Add(1)
	call := &call{xid: xid, record: encodeCall(xid, c.program, procedure, who, args)}
	for {
		record, err := c.attempt(ctx, call)
		if err == nil {
			c.outage.end()
			results, err := decodeReply(record, c.program)
			return Reply{Reader: results, Resent: call.sent > 1}, err
		}
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		c.outage.note(err)
	}
}

type call struct {
	xid    uint32
	record []byte
	sent   int
}

func (c *Client) attempt(ctx context.Context, call *call) ([]byte, error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	reply := conn.expect(call.xid)
	defer conn.forget(call.xid)
	outgoing, slow, lost := conn.outgoing, time.After(slowReply), time.After(c.lostReply)
	for {
		select {
		case outgoing <- call.record:
			outgoing = nil
			call.sent++
		case record := <-reply:
			return record, nil
		case <-slow:
			c.outage.note(errors.New("connected, but no reply yet"))
		case <-lost:
			conn.fail(fmt.Errorf("no reply in %v", c.lostReply))
		case <-conn.broken:
			if len(reply) > 0 {
				return <-reply, nil
			}
			return nil, conn.cause
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// connect returns the live connection, or makes one paced attempt at a new one.
func (c *Client) connect(ctx context.Context) (*connection, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c.current != nil && c.current.alive() {
		return c.current, nil
	}
	select {
	case <-time.After(redialInterval - time.Since(c.lastDial)):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	c.lastDial = time.Now()
	socket, err := c.dialer.dial(ctx)
	if err != nil {
		return nil, err
	}
	c.current = newConnection(socket)
	return c.current, nil
}
