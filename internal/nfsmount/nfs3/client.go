// Package nfs3 speaks NFS version 3 and its mount protocol (RFC 1813).
//
// What the server refuses comes back as a syscall.Errno. Any other error is the context's, or a fault of the protocol.
package nfs3

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc"
	"github.com/lipari-deploy/lipari/internal/nfsmount/xdr"
)

const (
	procGetAttr     = 1
	procSetAttr     = 2
	procLookup      = 3
	procReadlink    = 5
	procRead        = 6
	procWrite       = 7
	procCreate      = 8
	procMkdir       = 9
	procSymlink     = 10
	procRemove      = 12
	procRmdir       = 13
	procRename      = 14
	procLink        = 15
	procReadDirPlus = 17
	procFSStat      = 18
	procFSInfo      = 19

	// MaxTransfer is the most that one call reads or writes, whatever the server allows.
	MaxTransfer = 1 << 20

	busyInterval = 500 * time.Millisecond
)

// Handle is the server's name for a file. It survives renames and restarts of the server.
type Handle string

// Place is a name in a directory.
type Place struct {
	Dir  Handle
	Name string
}

// Client is a connection to one export. It is safe for concurrent use.
type Client struct {
	rpc                 *rpc.Client
	report              func(string)
	root                Handle
	readSize, writeSize int
}

// Root returns the export's top directory.
func (c *Client) Root() Handle { return c.root }

// Close drops the connection. Calls in progress must have ended or been cancelled.
func (c *Client) Close() { c.rpc.Close() }

// As returns the procedures, to be run for one user.
func (c *Client) As(who rpc.Credentials) Caller { return Caller{client: c, who: who} }

// Caller runs procedures for one user.
type Caller struct {
	client *Client
	who    rpc.Credentials
}

// call returns the results after the status, waiting for as long as the server asks to try later.
func (c Caller) call(ctx context.Context, procedure uint32, args *xdr.Writer) (rpc.Reply, error) {
	resent := false
	for try := 0; ; try++ {
		reply, err := c.client.rpc.Call(ctx, procedure, c.who, args.Bytes())
		if err != nil {
			return rpc.Reply{}, err
		}
		resent = resent || reply.Resent
		reply.Resent = resent
		err = readStatus(reply.Reader)
		if !errors.Is(err, errBusy) {
			return reply, err
		}
		if try == 0 {
			c.client.report(fmt.Sprintf("waiting for NFS: %v", err))
		}
		select {
		case <-time.After(busyInterval):
		case <-ctx.Done():
			return rpc.Reply{}, ctx.Err()
		}
	}
}

func (h Handle) args() *xdr.Writer { return new(xdr.Writer).Text(string(h)) }

func (p Place) args() *xdr.Writer { return p.appendTo(new(xdr.Writer)) }

func (p Place) appendTo(w *xdr.Writer) *xdr.Writer { return w.Text(string(p.Dir)).Text(p.Name) }
