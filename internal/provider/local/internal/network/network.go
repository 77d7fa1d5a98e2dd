//go:build linux

// Package network builds a deployment's private network: a bridge in a namespace of its own, with
// no link to the host. The namespaces have no names, and end with the last process that holds them.
package network

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"runtime"
	"slices"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// HubAddress is where machines reach what the supervisor serves. It is the same in every
// deployment, so one image suits them all.
const HubAddress = "10.88.0.1"

// MaxMachines is how many addresses a network has for machines.
const MaxMachines = 240

const bridgeName = "hub"

// FreeAddress returns the lowest address for a machine that is not taken.
func FreeAddress(taken []string) (string, error) {
	for i := range MaxMachines {
		if address := fmt.Sprintf("10.88.0.%d", 11+i); !slices.Contains(taken, address) {
			return address, nil
		}
	}
	return "", fmt.Errorf("a local deployment holds at most %d machines", MaxMachines)
}

// A Hub is the namespace of the bridge.
type Hub struct{ Namespace *os.File }

// NewHub makes a network with no machines on it.
func NewHub() (*Hub, error) {
	namespace, err := newNamespace()
	if err != nil {
		return nil, err
	}
	address := netip.MustParseAddr(HubAddress)
	err = within(namespace, func() error {
		if err := netlink.LinkAdd(&netlink.Bridge{LinkAttrs: attributes(bridgeName, hardwareAddress(address))}); err != nil {
			return err
		}
		return raise(bridgeName, address)
	})
	if err != nil {
		namespace.Close()
		return nil, fmt.Errorf("cannot make the machines' bridge: %w", err)
	}
	return &Hub{namespace}, nil
}

// Plug returns a new namespace whose eth0 has an address and is joined to the bridge.
func (h *Hub) Plug(address netip.Addr) (*os.File, error) {
	namespace, err := newNamespace()
	if err != nil {
		return nil, err
	}
	err = within(h.Namespace, func() error {
		bridge, err := netlink.LinkByName(bridgeName)
		if err != nil {
			return err
		}
		cable := netlink.NewVeth(attributes(cableName(address), nil))
		cable.MasterIndex, cable.Flags = bridge.Attrs().Index, net.FlagUp
		cable.PeerName, cable.PeerHardwareAddr = "eth0", hardwareAddress(address)
		cable.PeerNamespace = netlink.NsFd(namespace.Fd())
		return netlink.LinkAdd(cable)
	})
	if err == nil {
		err = within(namespace, func() error { return raise("eth0", address) })
	}
	if err != nil {
		namespace.Close()
		return nil, fmt.Errorf("cannot join %s to the bridge: %w", address, err)
	}
	return namespace, nil
}

// Unplug frees an address at once; the kernel takes its time over a namespace that has ended.
func (h *Hub) Unplug(address netip.Addr) error {
	return within(h.Namespace, func() error {
		cable, err := netlink.LinkByName(cableName(address))
		if err == nil {
			err = netlink.LinkDel(cable)
		}
		if errors.As(err, &netlink.LinkNotFoundError{}) || errors.Is(err, unix.ENODEV) {
			return nil
		}
		return err
	})
}

// Dial connects to a machine.
func (h *Hub) Dial(ctx context.Context, to netip.AddrPort) (conn *net.TCPConn, err error) {
	err = within(h.Namespace, func() error {
		conn, err = new(net.Dialer).DialTCP(ctx, "tcp4", netip.AddrPort{}, to)
		return err
	})
	return conn, err
}

// Listen opens a port of HubAddress to the machines.
func (h *Hub) Listen(port int) (listener net.Listener, err error) {
	err = within(h.Namespace, func() error {
		listener, err = net.Listen("tcp4", fmt.Sprintf("%s:%d", HubAddress, port))
		return err
	})
	return listener, err
}

func cableName(address netip.Addr) string { return fmt.Sprintf("cable%d", address.As4()[3]) }

// hardwareAddress follows from the IP address, so what neighbours remember holds across a reboot.
func hardwareAddress(address netip.Addr) net.HardwareAddr {
	return append(net.HardwareAddr{0x02, 0}, address.AsSlice()...)
}

func attributes(name string, hardware net.HardwareAddr) netlink.LinkAttrs {
	attributes := netlink.NewLinkAttrs()
	attributes.Name, attributes.HardwareAddr = name, hardware
	return attributes
}

// raise gives an address to a link of the current namespace, and brings it and loopback up.
func raise(name string, address netip.Addr) error {
	link, err := netlink.LinkByName(name)
	if err != nil {
		return err
	}
	loopback, err := netlink.LinkByName("lo")
	if err != nil {
		return err
	}
	subnet := &net.IPNet{IP: address.AsSlice(), Mask: net.CIDRMask(24, 32)}
	return errors.Join(netlink.AddrAdd(link, &netlink.Addr{IPNet: subnet}), netlink.LinkSetUp(link), netlink.LinkSetUp(loopback))
}

const currentNamespace = "/proc/thread-self/ns/net"

func newNamespace() (namespace *os.File, err error) {
	err = away(func() error {
		if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return fmt.Errorf("cannot make a network namespace: %w", err)
		}
		namespace, err = os.Open(currentNamespace)
		return err
	})
	return namespace, err
}

// within runs work in a namespace. Sockets that it opens stay there; goroutines that it starts do not.
func within(namespace *os.File, work func() error) error {
	return away(func() error {
		if err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET); err != nil {
			return fmt.Errorf("cannot enter a network namespace: %w", err)
		}
		return work()
	})
}

// away runs work on a thread that it may move to another namespace, and brings the thread back.
func away(work func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		home, err := os.Open(currentNamespace)
		if err != nil {
			done <- err
			return
		}
		defer home.Close()
		done <- work()
		// A thread that cannot return stays locked, and so ends with this goroutine.
		if unix.Setns(int(home.Fd()), unix.CLONE_NEWNET) == nil {
			runtime.UnlockOSThread()
		}
	}()
	return <-done
}
