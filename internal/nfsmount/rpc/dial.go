package rpc

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"syscall"
	"time"
)

// The reserved ports that Linux's own client takes; lower ones belong to well-known services.
const firstReservedPort, reservedPorts = 665, 1024 - 665

// dialer connects from a reserved port when root, as servers demand by default. It keeps to the same port
// when it can, because a server recognises a repeated call by the client's address and port.
type dialer struct {
	address string
	slot    int
}

func newDialer(address string) dialer {
	return dialer{address: address, slot: rand.IntN(reservedPorts)}
}

func (d *dialer) dial(ctx context.Context) (net.Conn, error) {
	if os.Geteuid() != 0 {
		return d.dialFrom(ctx, 0)
	}
	for range reservedPorts {
		socket, err := d.dialFrom(ctx, firstReservedPort+d.slot)
		if !errors.Is(err, syscall.EADDRINUSE) && !errors.Is(err, syscall.EADDRNOTAVAIL) {
			return socket, err
		}
		d.slot = (d.slot + 1) % reservedPorts
	}
	return nil, errors.New("no reserved source port is free")
}

func (d *dialer) dialFrom(ctx context.Context, port int) (net.Conn, error) {
	tcp := net.Dialer{
		LocalAddr:       &net.TCPAddr{Port: port},
		Timeout:         5 * time.Second,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 4},
	}
	socket, err := tcp.DialContext(ctx, "tcp", d.address)
	if err != nil {
		return nil, err
	}
	// Closing with a reset frees the port at once, and keeps unsent calls from arriving after their repeats.
	if err := socket.(*net.TCPConn).SetLinger(0); err != nil {
		socket.Close()
		return nil, err
	}
	return socket, nil
}
