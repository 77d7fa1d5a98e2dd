//go:build linux

package rig

import (
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

const ownNamespace = "/proc/self/ns/net"

// namespaceOf returns the network namespace in which a connection was opened.
func namespaceOf(conn net.Conn) (*os.File, error) {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return nil, errors.New("the connection to a guest is not a socket")
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	var namespace int
	if failure := raw.Control(func(fd uintptr) { namespace, err = unix.IoctlRetInt(int(fd), unix.SIOCGSKNS) }); failure != nil || err != nil {
		return nil, fmt.Errorf("cannot find the guests' namespace: %w", errors.Join(failure, err))
	}
	return os.NewFile(uintptr(namespace), "namespace"), nil
}

// proveSealed sends nothing. It reads that this is not the namespace outside, that all that is up
// is loopback and a bridge with nothing plugged in, and that no route has a gateway.
func proveSealed(outside string) error {
	if own, err := os.Readlink(ownNamespace); err != nil || outside == "" || own == outside {
		return errors.Join(errors.New("the suite is not in a network namespace of its own"), err)
	}
	links, err := netlink.LinkList()
	if err != nil {
		return err
	}
	for _, link := range links {
		attributes := link.Attrs()
		if attributes.Flags&net.FlagUp != 0 && attributes.Flags&net.FlagLoopback == 0 && link.Type() != "bridge" {
			return fmt.Errorf("the namespace has the interface %s, which may lead out", attributes.Name)
		}
	}
	routes, err := netlink.RouteList(nil, netlink.FAMILY_ALL)
	if err != nil {
		return err
	}
	for _, route := range routes {
		if route.Gw != nil || route.Dst == nil || route.Dst.IP.IsUnspecified() {
			return fmt.Errorf("the namespace has the route %s, which may lead out", route)
		}
	}
	return nil
}
