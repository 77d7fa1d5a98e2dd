package openstack

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/routers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/groups"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/networks"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"

	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
)

// The keys of a server's metadata.
const (
	deploymentKey = "lipari-deployment"
	machineKey    = "lipari-machine"
	imageKey      = "lipari-image"
	accessKey     = "lipari-access"
)

const markPrefix = "Lipari deployment "

// A deployment finds what carries its id. Neutron's resources carry it in their description, since
// tags can only be added by a second request. Each listing checks the mark itself, because a service
// may ignore a filter.
type deployment struct {
	*api.Session
	id string
}

func (d deployment) mark() string { return markPrefix + d.id }

// addressMark also names the machine, since a floating address has no name.
func (d deployment) addressMark(machine string) string { return d.mark() + ", machine " + machine }

func (d deployment) name(part string) string { return "lipari-" + d.id + "-" + part }

func (d deployment) networks(ctx context.Context) ([]networks.Network, error) {
	pager := networks.List(d.Network, networks.ListOpts{ProjectID: d.Project, Description: d.mark()})
	found, err := api.All(ctx, pager, networks.ExtractNetworks, func(n networks.Network) bool { return n.Description == d.mark() })
	slices.SortFunc(found, func(a, b networks.Network) int {
		return cmp.Or(len(b.Subnets)-len(a.Subnets), a.CreatedAt.Compare(b.CreatedAt), strings.Compare(a.ID, b.ID))
	})
	return found, err
}

func (d deployment) routers(ctx context.Context) ([]routers.Router, error) {
	pager := routers.List(d.Network, routers.ListOpts{ProjectID: d.Project, Description: d.mark()})
	return api.All(ctx, pager, routers.ExtractRouters, func(r routers.Router) bool { return r.Description == d.mark() })
}

// groups returns the one with that name, or all if it is empty. So do the listings of a machine below.
func (d deployment) groups(ctx context.Context, name string) ([]groups.SecGroup, error) {
	pager := groups.List(d.Network, groups.ListOpts{ProjectID: d.Project, Description: d.mark()})
	found, err := api.All(ctx, pager, groups.ExtractGroups, func(g groups.SecGroup) bool {
		return g.Description == d.mark() && (name == "" || g.Name == d.name(name))
	})
	slices.SortFunc(found, func(a, b groups.SecGroup) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), strings.Compare(a.ID, b.ID))
	})
	return found, err
}

// ports puts those that a server uses first.
func (d deployment) ports(ctx context.Context, machine string) ([]ports.Port, error) {
	options := ports.ListOpts{ProjectID: d.Project, Description: d.mark()}
	if machine != "" {
		options.Name = d.name(machine)
	}
	found, err := api.All(ctx, ports.List(d.Network, options), ports.ExtractPorts, func(p ports.Port) bool {
		return p.Description == d.mark() && (machine == "" || p.Name == options.Name)
	})
	slices.SortFunc(found, func(a, b ports.Port) int {
		return cmp.Or(strings.Compare(b.DeviceID, a.DeviceID), a.CreatedAt.Compare(b.CreatedAt))
	})
	return found, err
}

// addresses finds none on a cloud without routers, which does not know the request.
func (d deployment) addresses(ctx context.Context, machine string) ([]floatingips.FloatingIP, error) {
	options := floatingips.ListOpts{ProjectID: d.Project}
	if machine != "" {
		options.Description = d.addressMark(machine)
	}
	found, err := api.All(ctx, floatingips.List(d.Network, options), floatingips.ExtractFloatingIPs, func(f floatingips.FloatingIP) bool {
		name, ours := strings.CutPrefix(f.Description, d.addressMark(""))
		return ours && name == machine || machine == "" && (ours || d.isStable(f))
	})
	slices.SortFunc(found, func(a, b floatingips.FloatingIP) int { return strings.Compare(b.PortID, a.PortID) })
	return found, api.Gone(err)
}

// servers also asks for each server that one of the ports is attached to, since Nova's listing omits
// one that was renamed or whose cell is down. It puts those that have their port first.
func (d deployment) servers(ctx context.Context, machine string, known []ports.Port) ([]servers.Server, error) {
	ours := func(s servers.Server) bool {
		return s.Metadata[deploymentKey] == d.id && (machine == "" || s.Metadata[machineKey] == machine)
	}
	found, err := api.All(ctx, servers.List(d.Compute, servers.ListOpts{Name: d.name(machine)}), servers.ExtractServers, ours)
	if err != nil {
		return nil, err
	}
	attached := map[string]int{}
	for _, port := range known {
		attached[port.DeviceID] = 1
		if port.DeviceID == "" || slices.ContainsFunc(found, func(s servers.Server) bool { return s.ID == port.DeviceID }) {
			continue
		}
		if server, err := servers.Get(ctx, d.Compute, port.DeviceID).Extract(); api.Gone(err) != nil {
			return nil, err
		} else if err == nil && ours(*server) {
			found = append(found, *server)
		}
	}
	slices.SortFunc(found, func(a, b servers.Server) int {
		return cmp.Or(attached[b.ID]-attached[a.ID], a.Created.Compare(b.Created))
	})
	return found, nil
}

// holdings are what one machine, or all, consist of.
type holdings struct {
	servers   []servers.Server
	ports     []ports.Port
	addresses []floatingips.FloatingIP
}

func (d deployment) holdings(ctx context.Context, machine string) (h holdings, err error) {
	if h.ports, err = d.ports(ctx, machine); err != nil {
		return h, err
	}
	if h.servers, err = d.servers(ctx, machine, h.ports); err != nil {
		return h, err
	}
	h.addresses, err = d.addresses(ctx, machine)
	return h, err
}
