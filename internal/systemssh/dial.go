package systemssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"
)

// Dial connects to a TCP port by way of a jump host. It returns before the connection is made: if
// that fails, reading gives a *Failure. The connection outlives ctx.
func Dial(ctx context.Context, jumpDestination, hostPort string) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if _, _, err := net.SplitHostPort(hostPort); err != nil {
		return nil, fmt.Errorf("cannot connect through %s: %w", jumpDestination, err)
	}
	p, err := start([]string{"-W", hostPort}, jumpDestination)
	if err != nil {
		return nil, err
	}
	return tunnel{p}, nil
}

// A tunnel gives ssh's reason in place of the bare end of its stream.
type tunnel struct{ *Process }

func (t tunnel) Read(p []byte) (int, error) {
	n, err := t.Process.Read(p)
	return n, t.explain(err)
}

func (t tunnel) Write(p []byte) (int, error) {
	n, err := t.Process.Write(p)
	return n, t.explain(err)
}

func (t tunnel) explain(err error) error {
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, net.ErrClosed) {
		return err
	}
	// Ssh lives on while only one direction is closed.
	select {
	case <-t.ended:
		return cmp.Or(t.err, err)
	case <-time.After(2 * time.Second):
		return err
	}
}
