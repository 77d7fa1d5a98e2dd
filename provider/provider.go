// Package provider is what a program implements to give Lipari machines from a source of its own.
// The program lists its [Kind] in lipari.Options, and a design then names it as its target.
//
// A provider supplies machines with a kernel of their own that run Debian, with an SSH server on
// port 22. Lipari logs in, installs its agent and does the rest.
package provider

import (
	"context"
	"fmt"
	"net"
)

// A Kind is a kind of target that a program adds.
type Kind struct {
	// Name is what a design calls it. It starts with "custom-", as no built-in kind ever will, and has
	// lower-case letters, digits and "-".
	Name string
	// Settings lists the keys, in lower case, that a design may give it. Lipari refuses others, but
	// for "admin_from" and "transport", which are its own.
	Settings []string
	// Open returns the provider of one target. It is called often, and should use no network.
	Open func(Target) (Provider, error)
}

// A Target is one use of a Kind in a design.
type Target struct {
	// Name is the one that the design gives it, or else that of its kind. Two targets of one deployment
	// that share an account must keep their machines and groups apart by it.
	Name string
	// Settings holds those that the design gives. The items of a list are separated by commas. They
	// are stored in clear text, so credentials must come from elsewhere.
	Settings map[string]string
}

// A Provider supplies machines. All that it creates carries the id of a deployment, and it touches
// nothing else. Lipari may stop at any moment and call again from a new process, so every method is
// idempotent, and finds what exists by asking. All are safe for concurrent use, return soon after
// their context ends, and leave their arguments as they are.
//
// No method will be added. A new ability will be a new field of [Kind].
type Provider interface {
	// Scope names the account and region that the settings and credentials lead to, or is empty if
	// there is only one. A deployment is refused under another scope than its own, where its machines
	// would seem to be gone.
	Scope(ctx context.Context) (string, error)
	// Offers lists the kinds of machine for sale.
	Offers(ctx context.Context) ([]Offer, error)
	// Secure makes the deployment's firewall exactly this: it makes the groups and their rules, moves
	// the machines that exist into their groups, and removes all other rules and groups. It is called
	// before the first Boot. Lipari sets up no firewall on the machines themselves.
	Secure(ctx context.Context, deployment string, groups []Group) error
	// Boot returns a running machine: a new one, or the one that already has the deployment and name,
	// started again if it had stopped. It need not wait for SSH. It calls waiting with the cause of each
	// wait. Its error is a *NoCapacity, with nothing left behind, if the zone has no such machine to spare.
	Boot(ctx context.Context, order Order, waiting func(cause string)) (Machine, error)
	// List returns the deployment's machines as they are now, each with its Name and whether it is
	// Running. One that is left out counts as lost, and is replaced.
	List(ctx context.Context, deployment string) ([]Machine, error)
	// Dial connects to a TCP port of a machine, of which it is given the names and addresses. The
	// context bounds the dialling, not the connection.
	Dial(ctx context.Context, machine Machine, port int) (net.Conn, error)
	// Destroy removes one machine and its disks, whatever state it is in.
	Destroy(ctx context.Context, deployment, name string) error
	// Release removes all that is left of a deployment, machines and groups included.
	Release(ctx context.Context, deployment string) error
}

// An Offer is a kind of machine.
type Offer struct {
	Name string
	// Cents is the price of a month, in hundredths, with the machine's disk and address.
	Cents int64
	// MilliCores counts thousandths of a core. Memory and Disk are in bytes.
	MilliCores, Memory, Disk int64
	// Architecture is spelt as GOARCH.
	Architecture string
	// Systems are those that the machine can boot, such as "debian-12".
	Systems []string
	// Zones are where it can be had: each names machines that can fail together. It may be empty.
	Zones []string
}

// An Order asks for one machine.
type Order struct {
	// Deployment is an id of lower-case letters and digits; Name is a host name unique within it.
	Deployment, Name string
	Offer, System    string
	// Zone is one of the offer's, or empty if it has none. Group is one that Secure made.
	Zone, Group string
	// UserData, given to cloud-init as it is, is all that a new machine needs for Lipari to reach it.
	// It holds a key that is replaced at first contact. It is nil for a machine that Lipari has already
	// reached, which is only to be started again.
	UserData []byte
	// AuthorizedKey is for a machine without cloud-init: a line for the authorized_keys of its User.
	AuthorizedKey string
}

// A Machine is one that a provider made.
type Machine struct {
	Deployment, Name string
	// Address is the IP address at which the deployment's other machines reach it. It does not
	// change while the machine exists.
	Address string
	// PublicAddress is the IP address at which visitors reach it, or is empty if that is Address.
	PublicAddress string
	Running       bool
	// User and HostKey are set by Boot, and only for a machine that was not given the order's UserData.
	// User is root, or may use sudo without a password. HostKey is the content of the machine's
	// /etc/ssh/ssh_host_ed25519_key.pub, learnt by some way other than SSH.
	User, HostKey string

	_ [0]func() // not comparable, so that it can gain a field of any type
}

// A Group is machines that let the same connections in. All others are refused.
type Group struct {
	// Name has lower-case letters, digits and "-", and is unique within a deployment.
	Name     string
	Machines []string
	Rules    []Rule
}

// A Rule lets TCP connections in to the ports from First to Last. It sets one of its sources.
type Rule struct {
	First, Last int
	// FromGroup is a group of the same deployment, and FromRange an address range in CIDR form.
	FromGroup, FromRange string
}

// NoCapacity says that a zone has no machine of an offer to spare.
type NoCapacity struct {
	Offer, Zone string
	// Cause is in the cloud's own words.
	Cause string
}

func (e *NoCapacity) Error() string {
	if e.Zone == "" {
		return fmt.Sprintf("there is no %s to be had: %s", e.Offer, e.Cause)
	}
	return fmt.Sprintf("there is no %s to be had in zone %s: %s", e.Offer, e.Zone, e.Cause)
}
