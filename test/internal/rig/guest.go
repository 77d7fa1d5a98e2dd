//go:build linux

package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"
	"testing"
)

// A Server is what a cloud knows of one machine.
type Server struct {
	ID, Hostname string
	// Private is on the guest's eth0, and no other guest may have it. Public, if valid, is translated
	// to it, and is the source of what the guest sends to other public addresses.
	Private, Public netip.Addr
	UserData        []byte
	// Stopped means powered off, with its disk kept.
	Stopped bool
	// Hidden means that only other guests can reach Private.
	Hidden bool
	// Filtered means that only what Rules allow gets in.
	Filtered bool
	Rules    []Rule
}

// A Rule lets TCP connections in to the ports from First to Last.
type Rule struct {
	First, Last int
	From        netip.Prefix
}

// A Guest is the running system behind a server.
type Guest struct{ machine *machine }

var guestsMade atomic.Int64

// Boot returns a guest whose cloud-init has finished. It lasts until the test ends.
func Boot(t *testing.T, server Server) *Guest {
	t.Helper()
	return Follow(t, func(context.Context) ([]Server, error) { return []Server{server}, nil }).Guest(t, server.ID)
}

// Try runs a script as root, by a way in that neither user data nor rules affect, and returns its
// standard output.
func (g *Guest) Try(ctx context.Context, script string) (string, error) {
	return g.machine.output(ctx, consolePort, script, nil)
}

// Run is Try for a script that must succeed.
func (g *Guest) Run(t *testing.T, script string) string {
	t.Helper()
	output, err := g.Try(context.Background(), script)
	if err != nil {
		t.Fatalf("cannot run %q in a guest: %v\n%s", script, err, tail(output))
	}
	return output
}

// firstBoot takes the host name, the instance's id and its address, and reads the user data. It
// leaves no key that cloud-init did not make, apart from the console's.
const firstBoot = `set -eu
mkdir -p /etc/rig /var/lib/cloud/seed/nocloud
cd /var/lib/cloud/seed/nocloud
cat >user-data
printf 'local-hostname: "%s"\ninstance-id: "%s"\n' "$1" "$2" >meta-data
printf 'address add %s/32 dev eth0\nroute add default via %s src %s\n' "$3" "$4" "$3" >/etc/rig/network
printf '127.0.0.1 localhost\n::1 localhost\n127.0.1.1 %s\n' "$1" >/etc/hosts
mv /etc/ssh/ssh_host_ed25519_key /etc/rig/host_key
mv /root/.ssh/authorized_keys /etc/rig/
rm /etc/ssh/ssh_host_* /etc/ssh/sshd_config.d/*
`

// install makes a new local machine into a cloud's, and starts it again.
func (g *Guest) install(ctx context.Context, server Server) error {
	if strings.ContainsAny(server.Hostname+server.ID, `'"\`) {
		return errors.New("its name or id holds a quote")
	}
	image, err := os.Open(os.Getenv(imageVariable))
	if err != nil {
		return err
	}
	defer image.Close()
	m := g.machine
	if err := m.powerOn(ctx); err != nil {
		return err
	}
	if err := m.run(ctx, sshPort, "tar --extract --directory=/", image, io.Discard); err != nil {
		return err
	}
	arguments := fmt.Sprintf("set -- '%s' '%s' %s %s\n", server.Hostname, server.ID, server.Private, routerAddress)
	restart := "echo ready; systemctl --force reboot"
	if output, err := m.output(ctx, sshPort, arguments+firstBoot+restart, bytes.NewReader(server.UserData)); !strings.Contains(output, "ready") {
		return fmt.Errorf("cannot plant the user data: %w", err)
	}
	return g.awaitConsole(ctx)
}

func (g *Guest) awaitConsole(ctx context.Context) error {
	return await(ctx, "the guest to boot", func() error {
		_, err := g.Try(ctx, "true")
		return err
	})
}
