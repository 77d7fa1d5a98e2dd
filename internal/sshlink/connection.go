package sshlink

import (
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	keepaliveInterval = 10 * time.Second
	keepaliveDeadline = 45 * time.Second
)

// A connection closes itself when the machine falls silent, so that nothing hangs on it.
type connection struct {
	*ssh.Client
	deadline time.Duration
	silent   atomic.Bool
}

func watch(client *ssh.Client, interval, deadline time.Duration) *connection {
	c := &connection{Client: client, deadline: deadline}
	closed := make(chan struct{})
	go func() {
		_ = client.Wait() // Whoever uses the connection meets the cause.
		close(closed)
	}()
	go func() {
		for {
			select {
			case <-closed:
				return
			case <-time.After(interval):
				c.ping()
			}
		}
	}()
	return c
}

func (c *connection) ping() {
	timer := time.AfterFunc(c.deadline, func() {
		c.silent.Store(true)
		_ = c.Close()
	})
	defer timer.Stop()
	// A refusal is as good a sign of life as any, and an error means that the connection is closed.
	_, _, _ = c.SendRequest("keepalive@openssh.com", true, nil)
}

// Close succeeds on a connection that has already ended.
func (c *connection) Close() error {
	if err := c.Client.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// explain replaces the bare end of file that follows a missed keepalive.
func (c *connection) explain(err error) error {
	if err != nil && c.silent.Load() {
		return fmt.Errorf("the machine has not answered for %s", c.deadline)
	}
	return err
}
