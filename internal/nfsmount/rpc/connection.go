package rpc

import (
	"bufio"
	"errors"
	"io"
	"net"
	"sync"

	"github.com/lipari-deploy/lipari/internal/nfsmount/xdr"
)

// connection carries many calls at once over one socket, until its first error.
type connection struct {
	socket   net.Conn
	outgoing chan []byte
	broken   chan struct{}
	cause    error // Set before broken is closed.
	once     sync.Once

	mu      sync.Mutex
	pending map[uint32]chan []byte
}

func newConnection(socket net.Conn) *connection {
	c := &connection{
		socket:   socket,
		outgoing: make(chan []byte),
		broken:   make(chan struct{}),
		pending:  map[uint32]chan []byte{},
	}
	go c.send()
	go c.receive()
	return c
}

func (c *connection) fail(cause error) {
	c.once.Do(func() {
		if errors.Is(cause, io.EOF) {
			cause = errors.New("the server closed the connection")
		}
		c.cause = cause
		c.socket.Close()
		close(c.broken)
	})
}

func (c *connection) alive() bool {
	select {
	case <-c.broken:
		return false
	default:
		return true
	}
}

// expect returns the channel on which the reply to xid will come. The caller must forget xid afterwards.
func (c *connection) expect(xid uint32) <-chan []byte {
	reply := make(chan []byte, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending[xid] = reply
	return reply
}

func (c *connection) forget(xid uint32) chan<- []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := c.pending[xid]
	delete(c.pending, xid)
	return reply
}

// send runs apart from the callers, so that they stay interruptible when the socket is full.
func (c *connection) send() {
	for {
		select {
		case record := <-c.outgoing:
			if _, err := c.socket.Write(record); err != nil {
				c.fail(err)
			}
		case <-c.broken:
			return
		}
	}
}

func (c *connection) receive() {
	stream := bufio.NewReader(c.socket)
	for {
		record, err := ReadRecord(stream)
		if err != nil {
			c.fail(err)
			return
		}
		if reply := c.forget(xdr.NewReader(record).Uint32()); reply != nil {
			reply <- record
		}
	}
}
