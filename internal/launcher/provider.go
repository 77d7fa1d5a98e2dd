// Package launcher defines all that the stages ask of the providers that supply machines. It may
// change: programs implement the smaller provider.Provider, which package custom fits to it.
package launcher

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/lipari-deploy/lipari/provider"
)

// A Provider supplies machines. Everything that it creates carries the id of a deployment, and it
// touches nothing else. Every method is idempotent and safe for concurrent use.
type Provider interface {
	// Diagnose tells what the provider needs of this host or account, and what is lacking.
	// It changes nothing, asks for no password and uses no network.
	Diagnose(ctx context.Context) []Finding
	// Scope names the account or project, and the region, that the provider's credentials lead to,
	// or is empty if there is only one. A deployment is refused under any other scope than its own,
	// where its machines would seem to be gone.
	Scope(ctx context.Context) (string, error)
	// Offers lists the kinds of machine for sale. Its error is an *Unclear if a setting is needed.
	Offers(ctx context.Context) ([]Offer, error)
	// Prepare is called once before a run changes anything, while the user can still be asked for
	// a password.
	Prepare(ctx context.Context, deployment string) error
	// Admit returns an error that names the cause if the account has no room for these new machines.
	// It changes nothing.
	Admit(ctx context.Context, orders []Order) error
	// Secure makes the deployment's firewall exactly this: it makes the groups, then their rules,
	// moves the machines that exist into their groups, and removes all other rules and groups.
	Secure(ctx context.Context, deployment string, groups []Group) error
	// Boot returns a running machine: a new one, or the one that already has the deployment and
	// name, started again if it had stopped. It calls waiting with the cause of each wait. Its error
	// is a *NoCapacity, with nothing left behind, if the zone has no such machine to spare.
	Boot(ctx context.Context, order Order, waiting func(cause string)) (Machine, error)
	// List returns the deployment's machines as they are now. It changes nothing.
	List(ctx context.Context, deployment string) ([]Machine, error)
	// Dial connects to a TCP port of a machine.
	Dial(ctx context.Context, machine Machine, port int) (net.Conn, error)
	// Expose makes a TCP port of a machine public, and returns the host and port at which users
	// reach it. That address stays the same for as long as it can.
	Expose(ctx context.Context, machine Machine, port int) (string, error)
	// Conceal undoes Expose.
	Conceal(ctx context.Context, machine Machine, port int) error
	// Destroy removes one machine and its disks, whatever state it is in.
	Destroy(ctx context.Context, deployment, name string) error
	// Release removes all that is left of a deployment, machines included, and confirms it.
	Release(ctx context.Context, deployment string) error
}

// A Finding is one thing that a provider needs.
type Finding struct {
	Subject string
	OK      bool
	// Detail says what was found, and Remedy what to do if that is not OK.
	Detail, Remedy string
}

// An Offer is a kind of machine.
type Offer struct {
	Name string
	// Cents is the price of a month, in hundredths, with the machine's disk and address.
	Cents int64
	// Resources holds "cpu" in thousandths of a core, "memory" and "disk" in bytes, and any other
	// resource in thousandths.
	Resources map[string]int64
	// Architecture is spelt as GOARCH.
	Architecture string
	// Systems are those that the machine can boot, such as "debian-12".
	Systems []string
	// Features are those that an Order can ask for: "fuse" gives /dev/fuse, "volume" mounts a
	// filesystem of the machine's own at /srv, and "file-handles" lets a file server open files
	// by handle.
	Features []string
	// Zones are where it can be had: each names machines that can fail together. It may be empty.
	Zones []string
	// Estimated marks a price that is a guess.
	Estimated bool
	// Owned marks one machine that the user already has: it can be ordered once, and Destroy only
	// hands it back, so what was put on it must be undone first.
	Owned bool
	// Container marks a machine that has no kernel of its own.
	Container bool
}

// AllFeatures are those of a machine that has a kernel and a disk of its own.
func AllFeatures() []string { return []string{"fuse", "volume", "file-handles"} }

// An Order asks for one machine.
type Order struct {
	// Deployment is an id of lower-case letters and digits; Name is a host name unique within it.
	Deployment, Name string
	Offer, System    string
	Features         []string
	// AuthorizedKey, in the form of an authorized_keys line, may log in over SSH.
	AuthorizedKey string
	// Zone is one of the offer's, or empty if it has none. Group is one that Secure made.
	Zone, Group string
	// Image is the one that the machine first booted from, or empty for a new machine.
	Image string
	// OneTimeHostKey is for a provider that cannot learn a machine's host key and has to plant one.
	// It is the same in every order for one machine, and is replaced at first contact.
	OneTimeHostKey KeyPair
	// Setup, if any, is a script for /bin/sh that runs as root once the machine's network is up, at
	// its first boot. It holds no lasting secret.
	Setup string
	// Layers, the lowest first, are what a new machine may start with. A provider is free to use only
	// the lower ones, or none.
	Layers []Layer
}

// A KeyPair is an Ed25519 key for SSH: the private half in OpenSSH's format, and the public half in
// the form of an authorized_keys line.
type KeyPair struct {
	Private, Public string
}

// These are the same for the providers that programs add.
type (
	// A Group is machines that let the same connections in.
	Group = provider.Group
	// A Rule lets connections in.
	Rule = provider.Rule
	// NoCapacity says that a zone has no machine of an offer to spare.
	NoCapacity = provider.NoCapacity
)

// Unclear says that a provider cannot work out one of its settings.
type Unclear struct {
	// Setting is its name in a design's target.
	Setting        string
	Question, Help string
	// Choices are the possible values, the likeliest first, or nil if any text may be one.
	Choices []string
	// Default is the likeliest value, where there are no choices. It may be empty.
	Default string
}

func (e *Unclear) Error() string {
	return fmt.Sprintf("the target's setting %q is needed: %s", e.Setting, e.Question)
}

// A Machine is one that a provider made.
type Machine struct {
	Deployment, Name string
	// Address is the IP address at which the deployment's other machines reach it. It does not
	// change while the machine exists.
	Address string
	// PublicAddress is the IP address at which the world reaches it, or is empty.
	PublicAddress string
	// Image identifies what it booted from, where the provider has more than one.
	Image string
	// User is the account that AuthorizedKey opens.
	User string
	// HostKey is the machine's public SSH key, in the form of an authorized_keys line, learnt by
	// some way other than SSH. Only Boot has to set it, and may give the order's one-time key.
	HostKey string
	Running bool
}

// Endpoint is the host and port at which the world reaches a machine that nothing stands in front of.
func (m Machine) Endpoint(port int) (string, error) {
	host := cmp.Or(m.PublicAddress, m.Address)
	if host == "" {
		return "", fmt.Errorf("cannot reach machine %s: it has no address", m.Name)
	}
	return net.JoinHostPort(host, strconv.Itoa(port)), nil
}

// Dial connects to the machine's Endpoint.
func (m Machine) Dial(ctx context.Context, port int) (net.Conn, error) {
	address, err := m.Endpoint(port)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: 15 * time.Second}
	return dialer.DialContext(ctx, "tcp", address)
}
