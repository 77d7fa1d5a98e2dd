package openstack

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/internal/cloudinit"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
	"github.com/lipari-deploy/lipari/internal/systemssh"
)

// List implements launcher.Provider.
func (p *Provider) List(ctx context.Context, id string) (machines []launcher.Machine, err error) {
	err = p.within(ctx, id, "list the machines", func(d deployment) error {
		h, err := d.holdings(ctx, "")
		if err != nil {
			return err
		}
		for _, server := range h.servers {
			name := server.Metadata[machineKey]
			if slices.ContainsFunc(machines, func(m launcher.Machine) bool { return m.Name == name }) {
				continue
			}
			var port ports.Port
			if i := slices.IndexFunc(h.ports, func(p ports.Port) bool { return p.Name == d.name(name) }); i >= 0 {
				port = h.ports[i]
			}
			machine := d.machine(server, port)
			machine.PublicAddress = cmp.Or(floatingOf(port, h.addresses), machine.PublicAddress)
			machines = append(machines, machine)
		}
		return nil
	})
	return machines, err
}

func floatingOf(port ports.Port, addresses []floatingips.FloatingIP) string {
	for _, address := range addresses {
		if address.PortID != "" && address.PortID == port.ID {
			return address.FloatingIP
		}
	}
	return ""
}

// machine describes a server, but for its floating address.
func (d deployment) machine(server servers.Server, port ports.Port) launcher.Machine {
	m := launcher.Machine{
		Deployment: d.id, Name: server.Metadata[machineKey], Image: server.Metadata[imageKey],
		User: cloudinit.User, Running: isRunning(server),
	}
	for _, fixed := range port.FixedIPs {
		if address, err := netip.ParseAddr(fixed.IPAddress); err == nil && address.Is4() && m.Address == "" {
			m.Address = address.String()
			if server.Metadata[accessKey] == byProvider && !address.IsPrivate() {
				m.PublicAddress = m.Address
			}
		}
	}
	return m
}

// publish gives a machine its floating address, if it is reached by one or has been exposed.
func (p *Provider) publish(ctx context.Context, d deployment, machine *launcher.Machine, port ports.Port) error {
	if machine.Address == "" {
		// On a routed provider network, a port has no address until its server has a host.
		bound, err := ports.Get(ctx, d.Network, port.ID).Extract()
		if err != nil {
			return err
		}
		if machine.Address = d.machine(servers.Server{}, *bound).Address; machine.Address == "" {
			return fmt.Errorf("port %s has no IPv4 address; choose a network with an IPv4 subnet", port.Name)
		}
	}
	l, err := p.findNetworking(ctx, d.Session)
	if err != nil {
		return err
	}
	switch l.access {
	case byFloating:
		machine.PublicAddress, err = d.ensureFloating(ctx, machine.Name, port, l.external)
	case byJump:
		var addresses []floatingips.FloatingIP
		addresses, err = d.addresses(ctx, "")
		machine.PublicAddress = floatingOf(port, addresses)
	}
	return err
}

// ensureFloating attaches the machine's address again if it has come loose.
func (d deployment) ensureFloating(ctx context.Context, machine string, port ports.Port, external string) (string, error) {
	if stable, err := d.stableOn(ctx, port); stable != "" || err != nil {
		return stable, err
	}
	// Neutron refuses a second address of one external network for a port.
	address, err := api.Unique[floatingips.FloatingIP]{
		Find: func() ([]floatingips.FloatingIP, error) { return d.addresses(ctx, machine) },
		Create: func() (*floatingips.FloatingIP, error) {
			return floatingips.Create(ctx, d.Network, floatingips.CreateOpts{
				FloatingNetworkID: external, PortID: port.ID, Description: d.addressMark(machine),
			}).Extract()
		},
	}.Ensure(ctx)
	if err == nil && address.PortID != port.ID {
		err = floatingips.Update(ctx, d.Network, address.ID, floatingips.UpdateOpts{PortID: &port.ID}).Err
	}
	if api.Says(err, "ExternalGatewayForFloatingIPNotFound") {
		return "", fmt.Errorf("no router joins its network to the external network %s; add one, or choose another access", external)
	}
	return address.FloatingIP, err
}

// Dial implements launcher.Provider.
func (p *Provider) Dial(ctx context.Context, machine launcher.Machine, port int) (net.Conn, error) {
	if machine.Address == "" {
		return nil, fmt.Errorf("cannot reach machine %s: it has no address yet", machine.Name)
	}
	if p.options.JumpHost != "" {
		return systemssh.Dial(ctx, p.options.JumpHost, net.JoinHostPort(machine.Address, strconv.Itoa(port)))
	}
	return machine.Dial(ctx, port)
}

// Expose implements launcher.Provider. Secure opens the port; this finds the address. A machine
// behind a jump host gets a floating one if its network leads to an external network, and is
// otherwise reached at its own by those who can reach that network.
func (p *Provider) Expose(ctx context.Context, machine launcher.Machine, port int) (string, error) {
	lock := p.machines.At(machine.Deployment + "/" + machine.Name)
	lock.Lock()
	defer lock.Unlock()
	err := p.within(ctx, machine.Deployment, "expose machine "+machine.Name, func(d deployment) error {
		l, err := p.findNetworking(ctx, d.Session)
		if err != nil || l.external == "" {
			return err
		}
		known, err := d.ports(ctx, machine.Name)
		if err != nil {
			return err
		} else if len(known) == 0 {
			return fmt.Errorf("its port %s does not exist", d.name(machine.Name))
		}
		machine.PublicAddress, err = d.ensureFloating(ctx, machine.Name, known[0], l.external)
		return err
	})
	if err != nil {
		return "", err
	}
	return machine.Endpoint(port)
}

// Conceal implements launcher.Provider. Secure closes the port. The address stays with the machine,
// where it may serve other ports and is the same at the next Expose.
func (*Provider) Conceal(context.Context, launcher.Machine, int) error { return nil }
