package hosts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"slices"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/systemssh"
	"github.com/lipari-deploy/lipari/internal/systemssh/ownhost"
)

// Admit refuses a host that another deployment has.
func (p *Provider) Admit(ctx context.Context, orders []launcher.Order) error {
	return each(len(orders), func(i int) error {
		_, err := p.examine(ctx, orders[i])
		return err
	})
}

// examine returns the present facts of an order's host, if that can be the order's machine.
func (p *Provider) examine(ctx context.Context, order launcher.Order) (ownhost.Facts, error) {
	at := slices.IndexFunc(p.options.Hosts, func(host Host) bool { return host.SSH == order.Offer })
	if at < 0 {
		return ownhost.Facts{}, fmt.Errorf("cannot use %s: it is not among the design's hosts", order.Offer)
	}
	facts, err := measure(ctx, p.options.Hosts[at])
	if err != nil {
		return facts, err
	}
	if facts.Owner != "" && facts.Owner != ownhost.Owner(order.Deployment, order.Name) {
		return facts, &ownhost.TakenError{Destination: order.Offer, Owner: facts.Owner}
	}
	for _, feature := range order.Features {
		if !slices.Contains(facts.Features, feature) {
			return facts, fmt.Errorf("cannot use %s: it lacks the feature %q; plan again", order.Offer, feature)
		}
	}
	return facts, nil
}

// Boot claims the host that the order's offer names. It leaves Machine.HostKey empty, since ssh checks
// that against known_hosts.
func (p *Provider) Boot(ctx context.Context, order launcher.Order, waiting func(cause string)) (launcher.Machine, error) {
	waiting("waiting for " + order.Offer + " to answer")
	facts, err := p.examine(ctx, order)
	if err != nil {
		return launcher.Machine{}, err
	}
	r, err := p.recordOf(ctx, order, facts)
	if err == nil {
		err = p.options.Register.Put(ctx, r)
	}
	if err == nil {
		err = ownhost.Claim(ctx, r.SSH, r.owner(), facts)
	}
	if _, taken := errors.AsType[*ownhost.TakenError](err); taken {
		err = errors.Join(err, p.options.Register.Forget(context.WithoutCancel(ctx), r))
	}
	if err != nil {
		return launcher.Machine{}, err
	}
	return r.machine(true), nil
}

// recordOf keeps the addresses of a machine that exists, and frees a host that it had before.
func (p *Provider) recordOf(ctx context.Context, order launcher.Order, facts ownhost.Facts) (Record, error) {
	r, err := p.read(ctx, order.Deployment, order.Name)
	switch {
	case err == nil && facts.Owner == r.owner():
		r.SSH, r.User = order.Offer, facts.User
		return r, nil
	case err == nil && r.SSH != order.Offer:
		err = p.handBack(ctx, r)
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	}
	if err != nil {
		return r, err
	}
	front, err := systemssh.DirectName(ctx, order.Offer)
	if address, _ := netip.ParseAddr(front); front == "" || front == "localhost" || address.IsLoopback() {
		front = facts.Address
	}
	return Record{Deployment: order.Deployment, Name: order.Name, SSH: order.Offer, User: facts.User, Address: facts.Address, Front: front}, err
}

// List has a host that cannot be entered as not running, and leaves out one that has lost its claim.
func (p *Provider) List(ctx context.Context, deployment string) ([]launcher.Machine, error) {
	records, err := p.options.Register.Records(ctx, deployment)
	if err != nil {
		return nil, err
	}
	machines := make([]launcher.Machine, len(records))
	err = each(len(records), func(i int) error {
		if facts, err := ownhost.Measure(ctx, records[i].SSH); err != nil || facts.Owner == records[i].owner() {
			machines[i] = records[i].machine(err == nil)
		}
		return nil
	})
	return slices.DeleteFunc(machines, func(m launcher.Machine) bool { return m.Name == "" }), errors.Join(err, ctx.Err())
}
