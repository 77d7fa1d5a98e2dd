package placement

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
)

// NamedEndpoints returns, for each front that has domains, the endpoint to which they lead: the first
// of its oldest replica.
func (l *Layout) NamedEndpoints() []*inventory.Endpoint {
	var named []*inventory.Endpoint
	for _, e := range l.Endpoints {
		if len(e.Domains) > 0 && !slices.ContainsFunc(named, func(other *inventory.Endpoint) bool { return other.Service == e.Service }) {
			named = append(named, e)
		}
	}
	return named
}

// AddressOn returns the stable address of a machine, or nil.
func (l *Layout) AddressOn(machine string) *inventory.Address {
	if at := slices.IndexFunc(l.Addresses, func(a *inventory.Address) bool { return a.Machine == machine }); at >= 0 {
		return l.Addresses[at]
	}
	return nil
}

// AddAddresses gives a stable address to each machine to which a domain leads, if its target has
// one to offer, and adds the price. A machine has only one, which its fronts share.
func (l *Layout) AddAddresses(running *inventory.Inventory, offerOn func(target string) (launcher.AddressOffer, error)) error {
	for _, e := range l.NamedEndpoints() {
		if shared := l.AddressOn(e.Machine); shared != nil {
			shared.Domains = slices.Concat(shared.Domains, e.Domains)
			continue
		}
		target := l.machines[e.Machine].Target
		offer, err := offerOn(target)
		if err != nil {
			return err
		}
		if offer.Kind == "" {
			continue
		}
		a := &inventory.Address{
			Target: target, Machine: e.Machine, Domains: e.Domains,
			Kind: offer.Kind, Cents: offer.Cents, Included: offer.Included, Estimated: offer.Estimated, Forwarded: offer.Forwarded,
		}
		l.Addresses, l.Cents, l.Bound = append(l.Addresses, a), l.Cents+a.Extra(), l.Bound+a.Extra()
	}
	l.nameAddresses(running.AddressList())
	return nil
}

// nameAddresses takes over those that exist. An address follows its domains, whose records then stay
// right, or else stays on its machine, or else serves whoever needs one.
func (l *Layout) nameAddresses(spare []*inventory.Address) {
	last := 0
	for _, a := range spare {
		last = max(last, a.Number)
	}
	for _, suits := range []func(a, old *inventory.Address) bool{
		func(a, old *inventory.Address) bool {
			return slices.ContainsFunc(a.Domains, func(name string) bool { return slices.Contains(old.Domains, name) })
		},
		func(a, old *inventory.Address) bool { return a.Machine == old.Machine },
		func(_, _ *inventory.Address) bool { return true },
	} {
		for _, a := range l.Addresses {
			at := slices.IndexFunc(spare, func(old *inventory.Address) bool { return old.Target == a.Target && suits(a, old) })
			if a.Name == "" && at >= 0 {
				a.Name, a.Number, a.IP = spare[at].Name, spare[at].Number, spare[at].IP
				spare = slices.Delete(spare, at, at+1)
			}
		}
	}
	for _, a := range l.Addresses {
		if a.Name == "" {
			last++
			a.Name, a.Number = fmt.Sprintf("address-%d", last), last
		}
	}
}
