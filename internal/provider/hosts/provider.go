// Package hosts provides the machines that the user already has. It reaches them through the system's
// ssh, and never makes, starts or stops one.
package hosts

import (
	"context"
	"net"
	"strconv"
	"sync"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/systemssh"
	"github.com/lipari-deploy/lipari/internal/systemssh/ownhost"
)

// Options list the hosts.
type Options struct {
	Hosts []Host
	// Register records which hosts each deployment has.
	Register Register
}

// A Host is one machine of the user's.
type Host struct {
	// SSH is the destination as ssh takes it, and the name of the host's offer.
	SSH string
	// Address is the IP address at which the other hosts reach it, or empty for the one at which ssh does.
	Address string
	// Zone names what it can fail together with, or is empty.
	Zone string
	// Cents is what using it costs a month, in hundredths.
	Cents int64
}

// A Provider lends hosts to deployments.
type Provider struct {
	options Options

	// mutex guards measured, which has the facts of every host, in order, once they are all usable.
	mutex    sync.Mutex
	measured []ownhost.Facts
}

var _ launcher.Provider = (*Provider)(nil)

// New returns a provider. It touches nothing until it is used.
func New(options Options) *Provider { return &Provider{options: options} }

// Diagnose looks for ssh. The hosts are tried when they are measured.
func (*Provider) Diagnose(context.Context) []launcher.Finding {
	path, err := systemssh.Find()
	if err != nil {
		return []launcher.Finding{{Subject: "ssh", Detail: "ssh is not installed", Remedy: "install OpenSSH's client (the package openssh-client)"}}
	}
	return []launcher.Finding{{Subject: "ssh", OK: true, Detail: path}}
}

// Scope is empty: hosts belong to no account.
func (*Provider) Scope(context.Context) (string, error) { return "", nil }

// Prepare has nothing to ask for: ssh and sudo must work without a question.
func (*Provider) Prepare(context.Context, string) error { return nil }

// Secure does nothing: a host's firewall is its owner's.
func (*Provider) Secure(context.Context, string, []launcher.Group) error { return nil }

// Dial connects to the machine's address from the machine itself, so it works behind a jump host.
func (p *Provider) Dial(ctx context.Context, machine launcher.Machine, port int) (net.Conn, error) {
	r, err := p.read(ctx, machine.Deployment, machine.Name)
	if err != nil {
		return nil, err
	}
	return systemssh.Dial(ctx, r.SSH, net.JoinHostPort(r.Address, strconv.Itoa(port)))
}

// Expose opens nothing. It returns the name by which ssh reaches the host, or for a host behind a jump
// host its address.
func (p *Provider) Expose(ctx context.Context, machine launcher.Machine, port int) (string, error) {
	r, err := p.read(ctx, machine.Deployment, machine.Name)
	if err != nil {
		return "", err
	}
	return net.JoinHostPort(r.Front, strconv.Itoa(port)), nil
}

// Conceal has nothing to undo.
func (*Provider) Conceal(context.Context, launcher.Machine, int) error { return nil }
