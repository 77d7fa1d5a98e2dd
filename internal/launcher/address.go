package launcher

import (
	"context"
	"errors"
)

// An Addresser supplies public addresses that outlive machines. Its methods are idempotent and safe
// for concurrent use. Either change may give other public addresses to the machines concerned, which
// List shows when it returns. The provider's Release also removes the deployment's addresses.
type Addresser interface {
	// AddressOffer says on what terms an address is to be had. It changes nothing.
	AddressOffer(ctx context.Context) (AddressOffer, error)
	// Attach puts the address with the order's name on a machine, and returns its IP address. It makes
	// the address if there is none, and takes it from any other machine.
	Attach(ctx context.Context, order AddressOrder, waiting func(cause string)) (string, error)
	// Relinquish gives an address up. A machine that had it can still be reached.
	Relinquish(ctx context.Context, deployment, name string, waiting func(cause string)) error
}

// An AddressOffer is the terms of a stable address.
type AddressOffer struct {
	// Kind is what the target calls it, such as "Elastic IP". It is empty if there is none to be had.
	Kind string
	// Cents is the price of a month. Included means that it takes the place of the address in the
	// price of its machine.
	Cents               int64
	Included, Estimated bool
	// Forwarded means that it is the ports which Expose gives out, so Expose must follow Attach.
	Forwarded bool
}

// An AddressOrder asks for an address. Name is unique within the deployment, and is no machine's.
type AddressOrder struct {
	Deployment, Name, Machine string
	// From is another machine that may have it or, after an interrupted move, have just lost it.
	From string
}

// Zones keeps DNS records. It changes only those that it wrote for the same deployment and that nobody
// has edited since, unless it is told which other one to replace.
type Zones interface {
	// Find returns the id of the public zone that a name belongs to. Its error is an ErrNoZone if there
	// is none, and an ErrDenied if the credentials may not look.
	Find(ctx context.Context, name string) (string, error)
	// Read says where a name leads. Its error is an ErrNoZone if the zone is gone.
	Read(ctx context.Context, record Record) (Destination, error)
	// Write makes the name lead to an IP address, and waits until the zone's servers say so. It refuses
	// a foreign destination unless replaces is its Text, or it is that address already.
	Write(ctx context.Context, record Record, address, replaces string, waiting func(cause string)) error
	// Erase removes what Write wrote.
	Erase(ctx context.Context, record Record) error
}

// The errors of Zones.
var (
	ErrNoZone = errors.New("there is no public hosted zone")
	ErrDenied = errors.New("the credentials may not list the hosted zones")
)

// RecordTTL is for how many seconds a record may be cached.
const RecordTTL = 300

// A Record identifies a deployment's DNS record. Name has no final dot.
type Record struct {
	Deployment, Zone, Name string
}

// A Destination is where a name leads. The zero value is nowhere.
type Destination struct {
	// Text describes its records, as in "A 192.0.2.1".
	Text string
	// Target is the one address or name that they lead to, or is empty.
	Target string
	// Own means that the deployment wrote them.
	Own bool
	// IPv6 means that the name also has an AAAA record.
	IPv6 bool
}
