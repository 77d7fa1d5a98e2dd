package openstack

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	volumelimits "github.com/gophercloud/gophercloud/v2/openstack/blockstorage/v3/limits"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/limits"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/quotas"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/groups"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
)

// needs counts what is still to be made.
type needs struct {
	servers, cores, memory, volumes, gigabytes  int
	ports, addresses, networks, routers, groups int
}

// An allowance is one quota. A negative limit is none.
type allowance struct {
	what                string
	needed, used, limit int
}

// Admit implements launcher.Provider.
func (p *Provider) Admit(ctx context.Context, orders []launcher.Order) error {
	if len(orders) == 0 {
		return nil
	}
	return p.within(ctx, orders[0].Deployment, "add the machines", func(d deployment) error {
		n, err := p.count(ctx, d, orders)
		if err != nil {
			return err
		}
		var short []string
		for _, read := range []func(context.Context, needs) ([]allowance, error){d.computeQuota, d.networkQuota, d.volumeQuota} {
			// A cloud may keep a quota to itself. It then tells when a request exceeds it.
			allowances, err := read(ctx, n)
			if api.Gone(err) != nil && !api.Is(err, http.StatusForbidden) {
				return err
			}
			for _, a := range allowances {
				if a.needed > 0 && a.limit >= 0 && a.used+a.needed > a.limit {
					short = append(short, fmt.Sprintf("%s: %d more needed, %d of %d in use", a.what, a.needed, a.used, a.limit))
				}
			}
		}
		if len(short) > 0 {
			return fmt.Errorf("the project's quota is too small (%s); %s", strings.Join(short, "; "), api.QuotaRemedy)
		}
		return nil
	})
}

// count leaves out what an interrupted run has made already.
func (p *Provider) count(ctx context.Context, d deployment, orders []launcher.Order) (n needs, err error) {
	l, err := p.findNetworking(ctx, d.Session)
	if err != nil {
		return n, err
	}
	c, err := p.findStock(ctx, d.Session)
	if err != nil {
		return n, err
	}
	h, err := d.holdings(ctx, "")
	if err != nil {
		return n, err
	}
	for _, order := range orders {
		s, err := c.sizeOf(order)
		if err != nil {
			return n, err
		}
		if missing(h.servers, func(s servers.Server) bool { return s.Metadata[machineKey] == order.Name }) > 0 {
			n.servers, n.cores, n.memory = n.servers+1, n.cores+s.VCPUs, n.memory+s.RAM
			n.volumes, n.gigabytes = n.volumes+min(s.volume, 1), n.gigabytes+s.volume
		}
		n.ports += missing(h.ports, func(p ports.Port) bool { return p.Name == d.name(order.Name) })
		if l.access == byFloating {
			n.addresses += missing(h.addresses, func(f floatingips.FloatingIP) bool { return f.Description == d.addressMark(order.Name) })
		}
	}
	return n, d.countShared(ctx, l, orders, &n)
}

func (d deployment) countShared(ctx context.Context, l networking, orders []launcher.Order, n *needs) error {
	existing, err := d.groups(ctx, "")
	if err != nil {
		return err
	}
	counted := map[string]bool{"": true}
	for _, order := range orders {
		if !counted[order.Group] {
			n.groups += missing(existing, func(g groups.SecGroup) bool { return g.Name == d.name(order.Group) })
		}
		counted[order.Group] = true
	}
	if l.network != "" {
		return nil
	}
	ownNetworks, err := d.networks(ctx)
	if err != nil {
		return err
	}
	ownRouters, err := d.routers(ctx)
	n.networks, n.routers = max(1-len(ownNetworks), 0), max(1-len(ownRouters), 0)
	return err
}

// missing is 1 if no item matches, and otherwise 0.
func missing[T any](items []T, matches func(T) bool) int {
	if slices.ContainsFunc(items, matches) {
		return 0
	}
	return 1
}

func (d deployment) computeQuota(ctx context.Context, n needs) ([]allowance, error) {
	found, err := limits.Get(ctx, d.Compute, nil).Extract()
	if err != nil {
		return nil, err
	}
	q := found.Absolute
	return []allowance{
		{"servers", n.servers, q.TotalInstancesUsed, q.MaxTotalInstances},
		{"cores", n.cores, q.TotalCoresUsed, q.MaxTotalCores},
		{"MiB of memory", n.memory, q.TotalRAMUsed, q.MaxTotalRAMSize},
	}, nil
}

func (d deployment) networkQuota(ctx context.Context, n needs) ([]allowance, error) {
	q, err := quotas.GetDetail(ctx, d.Network, d.Project).Extract()
	if err != nil {
		return nil, err
	}
	of := func(what string, needed int, q quotas.QuotaDetail) allowance {
		return allowance{what, needed, q.Used + q.Reserved, q.Limit}
	}
	return []allowance{
		of("ports", n.ports+n.routers, q.Port), of("floating addresses", n.addresses, q.FloatingIP),
		of("networks", n.networks, q.Network), of("subnets", n.networks, q.Subnet),
		of("routers", n.routers, q.Router), of("security groups", n.groups, q.SecurityGroup),
	}, nil
}

func (d deployment) volumeQuota(ctx context.Context, n needs) ([]allowance, error) {
	if n.volumes == 0 {
		return nil, nil
	}
	found, err := volumelimits.Get(ctx, d.Volumes()).Extract()
	if err != nil {
		return nil, err
	}
	q := found.Absolute
	return []allowance{
		{"volumes", n.volumes, q.TotalVolumesUsed, q.MaxTotalVolumes},
		{"GiB of volumes", n.gigabytes, q.TotalGigabytesUsed, q.MaxTotalVolumeGigabytes},
	}, nil
}
