package openstack

import (
	"context"
	"hash/crc32"
	"net/netip"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/routers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/networks"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/subnets"

	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
)

// ensureNetwork returns the networking, with the deployment's own network in it unless one is reused.
func (p *Provider) ensureNetwork(ctx context.Context, d deployment) (networking, error) {
	l, err := p.findNetworking(ctx, d.Session)
	if err != nil || l.network != "" {
		return l, err
	}
	l.network, err = p.networks.At(d.id).Get(func() (string, error) { return d.buildNetwork(ctx, l.external) })
	return l, err
}

func (d deployment) buildNetwork(ctx context.Context, external string) (string, error) {
	own, err := api.Unique[networks.Network]{
		Find: func() ([]networks.Network, error) { return d.networks(ctx) },
		Create: func() (*networks.Network, error) {
			return networks.Create(ctx, d.Network, networks.CreateOpts{Name: d.name("network"), Description: d.mark()}).Extract()
		},
		ID:     func(n networks.Network) string { return n.ID },
		Remove: func(id string) error { return api.Gone(networks.Delete(ctx, d.Network, id).Err) },
	}.Ensure(ctx)
	if err != nil {
		return "", err
	}
	// Neutron refuses a second subnet with the same range.
	subnet, err := api.Unique[subnets.Subnet]{
		Find: func() ([]subnets.Subnet, error) {
			return api.All(ctx, subnets.List(d.Network, subnets.ListOpts{NetworkID: own.ID}), subnets.ExtractSubnets,
				func(s subnets.Subnet) bool { return s.Description == d.mark() })
		},
		Create: func() (*subnets.Subnet, error) {
			return subnets.Create(ctx, d.Network, subnets.CreateOpts{
				NetworkID: own.ID, Name: d.name("subnet"), Description: d.mark(),
				IPVersion: gophercloud.IPv4, CIDR: addressRange(d.id).String(),
			}).Extract()
		},
	}.Ensure(ctx)
	if err != nil {
		return "", err
	}
	return own.ID, d.route(ctx, subnet, external)
}

// addressRange is a /22 within 10.128.0.0/10 that depends on the deployment, so that two deployments
// can usually be joined later.
func addressRange(deployment string) netip.Prefix {
	sum := crc32.ChecksumIEEE([]byte(deployment))
	return netip.PrefixFrom(netip.AddrFrom4([4]byte{10, 128 | byte(sum>>8)&63, byte(sum) &^ 3, 0}), 22)
}

func (d deployment) route(ctx context.Context, subnet subnets.Subnet, external string) error {
	links, err := d.routerLinks(ctx, subnet.NetworkID)
	if err != nil || len(links) > 0 {
		return err
	}
	router, err := api.Unique[routers.Router]{
		Find: func() ([]routers.Router, error) { return d.routers(ctx) },
		Create: func() (*routers.Router, error) {
			return routers.Create(ctx, d.Network, routers.CreateOpts{
				Name: d.name("router"), Description: d.mark(), GatewayInfo: &routers.GatewayInfo{NetworkID: external},
			}).Extract()
		},
		ID:     func(r routers.Router) string { return r.ID },
		Remove: func(id string) error { return api.Gone(routers.Delete(ctx, d.Network, id).Err) },
	}.Ensure(ctx)
	if err != nil {
		return err
	}
	_, err = api.Unique[ports.Port]{
		Find: func() ([]ports.Port, error) { return d.routerLinks(ctx, subnet.NetworkID) },
		Create: func() (*ports.Port, error) {
			return &ports.Port{}, routers.AddInterface(ctx, d.Network, router.ID, routers.AddInterfaceOpts{SubnetID: subnet.ID}).Err
		},
	}.Make(ctx)
	return err
}

func (d deployment) routerLinks(ctx context.Context, network string) ([]ports.Port, error) {
	return api.All(ctx, ports.List(d.Network, ports.ListOpts{NetworkID: network}), ports.ExtractPorts, isRouterInterface)
}
