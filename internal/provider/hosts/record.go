package hosts

import (
	"cmp"
	"context"
	"io/fs"
	"net/netip"
	"slices"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/systemssh/ownhost"
)

// A Record says that a host may carry a machine's claim. It is written before the claim and removed
// after it, so that a host is remembered while it is unreachable, or after the design has dropped it.
type Record struct {
	Deployment, Name   string
	SSH, User, Address string
	// Front is the name or address at which users reach the host.
	Front string
}

func (r Record) owner() string { return ownhost.Owner(r.Deployment, r.Name) }

func (r Record) machine(running bool) launcher.Machine {
	m := launcher.Machine{Deployment: r.Deployment, Name: r.Name, Address: r.Address, User: r.User, Running: running}
	for _, text := range []string{r.Front, r.Address} {
		if address, err := netip.ParseAddr(text); err == nil && address.IsGlobalUnicast() && !address.IsPrivate() {
			m.PublicAddress = text
		}
	}
	return m
}

// A Register keeps the records of one provider.
type Register interface {
	Records(ctx context.Context, deployment string) ([]Record, error)
	Put(context.Context, Record) error
	Forget(context.Context, Record) error
	// ByHand says how a person forgets a record, such as "delete FILE".
	ByHand(Record) string
}

// read fails with fs.ErrNotExist if there is no such machine.
func (p *Provider) read(ctx context.Context, deployment, name string) (Record, error) {
	records, err := p.options.Register.Records(ctx, deployment)
	if at := slices.IndexFunc(records, func(r Record) bool { return r.Name == name }); at >= 0 {
		return records[at], nil
	}
	return Record{}, cmp.Or(err, fs.ErrNotExist)
}
