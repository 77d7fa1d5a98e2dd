//go:build linux

package rig

import (
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/sshlink"
)

// A machine answers the rig on sshPort until it becomes a guest, and on consolePort from then on.
const (
	sshPort     = 22
	consolePort = 2222
)

// A machine is the local machine under a guest.
type machine struct {
	order  launcher.Order
	key    ssh.Signer
	handle launcher.Machine
}

func newMachine(name string) (*machine, error) {
	private, public, err := sshlink.NewKey()
	if err != nil {
		return nil, err
	}
	key, err := ssh.ParsePrivateKey(private)
	return &machine{key: key, order: launcher.Order{
		Deployment: deployment, Name: name, Offer: "medium", System: "debian-12", AuthorizedKey: public,
		Features: []string{"fuse", "volume", "file-handles"},
	}}, err
}

func (m *machine) powerOn(ctx context.Context) error {
	handle, err := machines().Boot(ctx, m.order, func(string) {})
	if m.handle.Name == "" {
		m.handle = handle
	}
	return err
}

func (m *machine) powerOff(ctx context.Context) error {
	_, _ = m.output(ctx, consolePort, "systemctl poweroff", nil) // The connection may end before the command.
	return await(ctx, m.order.Name+" to power off", func() error {
		all, err := machines().List(ctx, deployment)
		if slices.ContainsFunc(all, func(other launcher.Machine) bool { return other.Name == m.order.Name && other.Running }) {
			return fmt.Errorf("%s is running", m.order.Name)
		}
		return err
	})
}

func (m *machine) destroy() error {
	return machines().Destroy(context.Background(), deployment, m.order.Name)
}

// run runs a script as root.
func (m *machine) run(ctx context.Context, port int, script string, stdin io.Reader, stdout io.Writer) error {
	host := sshlink.Host{
		Dial: func(ctx context.Context) (net.Conn, error) { return machines().Dial(ctx, m.handle, port) },
		User: m.handle.User, HostKey: m.handle.HostKey, Key: m.key,
	}
	var stderr strings.Builder
	status, err := sshlink.Shell(ctx, host, script, stdin, stdout, &stderr)
	if err == nil && status != 0 {
		err = fmt.Errorf("exit status %d: %s", status, tail(stderr.String()))
	}
	return err
}

func (m *machine) output(ctx context.Context, port int, script string, stdin io.Reader) (string, error) {
	var stdout strings.Builder
	err := m.run(ctx, port, script, stdin, &stdout)
	return stdout.String(), err
}
