// Package launcher runs plans: it decides when each step starts, and defines the providers that
// supply the machines.
package launcher

import (
	"context"
	"net"
)

// A Provider supplies machines. Everything that it creates carries the id of a deployment, and it
// touches nothing else. Every method is idempotent and safe for concurrent use.
type Provider interface {
	// Diagnose tells what the provider needs of this host or account, and what is lacking.
	// It changes nothing and asks for no password.
	Diagnose(ctx context.Context) []Finding
	// Offers lists the kinds of machine for sale.
	Offers(ctx context.Context) ([]Offer, error)
	// Prepare is called once before a run changes anything, while the user can still be asked for
	// a password.
	Prepare(ctx context.Context, deployment string) error
	// Boot returns a running machine: a new one, or the one that already has the deployment and
	// name, started again if it had stopped. It calls waiting with the cause of each wait.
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
	// Cents is the price of a month, in hundredths.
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
	// Zone names the machines that can fail together with this one, or is empty.
	Zone string
	// Owned marks one machine that the user already has: it can be ordered once, and Destroy only
	// hands it back, so what was put on it must be undone first.
	Owned bool
}

// An Order asks for one machine.
type Order struct {
	// Deployment is an id of lower-case letters and digits; Name is a host name unique within it.
	Deployment, Name string
	Offer, System    string
	Features         []string
	// AuthorizedKey, in the form of an authorized_keys line, may log in over SSH.
	AuthorizedKey string
}

// A Machine is one that a provider made.
type Machine struct {
	Deployment, Name string
	// Address is the IP address at which the deployment's other machines reach it. It does not
	// change while the machine exists.
	Address string
	// User is the account that AuthorizedKey opens.
	User string
	// HostKey is the machine's public SSH key, in the form of an authorized_keys line, learnt by
	// some way other than SSH.
	HostKey string
	Running bool
}
