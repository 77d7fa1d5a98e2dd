package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
)

const (
	// addressPrice is the entry of a price table for a floating address, and centsPerAddress the estimate.
	addressPrice    = "floating-ip"
	centsPerAddress = 300
)

var _ launcher.Addresser = (*Provider)(nil)

// stableMark describes a floating address that does not go with its machine.
func (d deployment) stableMark(name string) string { return d.mark() + ", stable " + name }

func (d deployment) isStable(address floatingips.FloatingIP) bool {
	return strings.HasPrefix(address.Description, d.stableMark(""))
}

// AddressOffer has a floating address wherever the machines' network leads to an external one.
func (p *Provider) AddressOffer(ctx context.Context) (launcher.AddressOffer, error) {
	session, err := p.logIn(ctx)
	if err != nil {
		return launcher.AddressOffer{}, err
	}
	if l, err := p.findNetworking(ctx, session); err != nil || l.external == "" {
		return launcher.AddressOffer{}, worded("choose OpenStack's networks", err)
	}
	offer := launcher.AddressOffer{Kind: "floating IP", Cents: p.options.Prices[addressPrice]}
	if len(p.options.Prices) == 0 {
		offer.Cents, offer.Estimated = centsPerAddress, true
	}
	return offer, nil
}

// An addressBook is a deployment's ports and floating addresses, as they were when a change began.
// Only Attach gives it the networking.
type addressBook struct {
	deployment
	networking
	ports     []ports.Port
	addresses []floatingips.FloatingIP
}

// changeAddresses runs the changes to one deployment's stable addresses one at a time.
func (p *Provider) changeAddresses(ctx context.Context, id, action string, change func(addressBook) error) error {
	lock := p.machines.At(id + "/")
	lock.Lock()
	defer lock.Unlock()
	return p.within(ctx, id, action, func(d deployment) (err error) {
		b := addressBook{deployment: d}
		if b.ports, err = d.ports(ctx, ""); err != nil {
			return err
		}
		if b.addresses, err = d.addresses(ctx, ""); err != nil {
			return err
		}
		return change(b)
	})
}

// Attach makes the machine's own floating address the stable one, if there is none yet, so that no
// connection breaks. Otherwise the stable one takes its place.
func (p *Provider) Attach(ctx context.Context, order launcher.AddressOrder, _ func(string)) (ip string, err error) {
	err = p.changeAddresses(ctx, order.Deployment, "give machine "+order.Machine+" its address", func(b addressBook) (err error) {
		if b.networking, err = p.findNetworking(ctx, b.Session); err != nil {
			return err
		}
		at := slices.IndexFunc(b.ports, func(port ports.Port) bool { return port.Name == b.name(order.Machine) })
		if at < 0 {
			return fmt.Errorf("its port %s does not exist", b.name(order.Machine))
		}
		if ip, err = b.attach(ctx, order, b.ports[at]); err != nil {
			return err
		}
		return b.reconnect(ctx, order.From)
	})
	return ip, err
}

func (b addressBook) attach(ctx context.Context, order launcher.AddressOrder, port ports.Port) (string, error) {
	mark := b.stableMark(order.Name)
	stable := slices.IndexFunc(b.addresses, func(f floatingips.FloatingIP) bool { return f.Description == mark })
	if stable >= 0 && b.addresses[stable].PortID == port.ID {
		return b.addresses[stable].FloatingIP, nil
	}
	// A port takes only one address of an external network.
	for _, other := range b.addresses {
		var err error
		switch {
		case other.PortID != port.ID:
		case b.isStable(other):
			err = b.amend(ctx, other, other.Description, "")
		case stable >= 0:
			err = api.Gone(floatingips.Delete(ctx, b.Network, other.ID).Err)
		}
		if err != nil {
			return "", err
		}
	}
	if stable < 0 {
		if _, err := b.ensureFloating(ctx, order.Machine, port, b.external); err != nil {
			return "", err
		}
		own, err := b.deployment.addresses(ctx, order.Machine)
		if err != nil || len(own) == 0 {
			return "", cmp.Or(err, errors.New("its floating address is not listed; try again"))
		}
		return own[0].FloatingIP, b.amend(ctx, own[0], mark, port.ID)
	}
	address := b.addresses[stable]
	if address.PortID != "" {
		if err := b.amend(ctx, address, mark, ""); err != nil {
			return "", err
		}
	}
	return address.FloatingIP, b.amend(ctx, address, mark, port.ID)
}

// amend always names the port, since some releases of Neutron take its absence for a detachment.
func (b addressBook) amend(ctx context.Context, address floatingips.FloatingIP, description, port string) error {
	return api.Repeat(ctx, func() error {
		return floatingips.Update(ctx, b.Network, address.ID, floatingips.UpdateOpts{Description: &description, PortID: &port}).Err
	})
}

// reconnect gives an address of its own to the machine that the stable one has left, if machines are
// reached by theirs.
func (b addressBook) reconnect(ctx context.Context, former string) error {
	at := slices.IndexFunc(b.ports, func(port ports.Port) bool { return port.Name == b.name(former) && port.DeviceID != "" })
	if at < 0 || b.access != byFloating {
		return nil
	}
	_, err := b.ensureFloating(ctx, former, b.ports[at], b.external)
	return err
}

func (d deployment) machineOf(port ports.Port) string {
	return strings.TrimPrefix(port.Name, d.name(""))
}

// Relinquish deletes a stable address. One that is on a machine becomes that machine's own, and goes with it.
func (p *Provider) Relinquish(ctx context.Context, id, name string, _ func(string)) error {
	return p.changeAddresses(ctx, id, "release the address "+name, func(b addressBook) (err error) {
		for _, address := range b.addresses {
			switch at := slices.IndexFunc(b.ports, func(port ports.Port) bool { return port.ID == address.PortID }); {
			case address.Description != b.stableMark(name):
			case at >= 0:
				err = errors.Join(err, b.amend(ctx, address, b.addressMark(b.machineOf(b.ports[at])), address.PortID))
			default:
				err = errors.Join(err, api.Gone(floatingips.Delete(ctx, b.Network, address.ID).Err))
			}
		}
		return err
	})
}

// stableOn returns the stable address that a port has, or "".
func (d deployment) stableOn(ctx context.Context, port ports.Port) (string, error) {
	pager := floatingips.List(d.Network, floatingips.ListOpts{ProjectID: d.Project, PortID: port.ID})
	found, err := api.All(ctx, pager, floatingips.ExtractFloatingIPs, d.isStable)
	return floatingOf(port, found), api.Gone(err)
}
