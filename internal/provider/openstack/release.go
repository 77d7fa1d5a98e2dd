package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack/blockstorage/v3/volumes"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/routers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/groups"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/networks"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"

	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
)

const (
	removalLimit = 10 * time.Minute
	sweeps       = 4
)

// Destroy implements launcher.Provider.
func (p *Provider) Destroy(ctx context.Context, id, name string) error {
	if name == "" {
		return errors.New("cannot destroy a machine with no name")
	}
	lock := p.machines.At(id + "/" + name)
	lock.Lock()
	defer lock.Unlock()
	return p.within(ctx, id, "destroy machine "+name, func(d deployment) error { return d.removeMachines(ctx, name) })
}

// Release implements launcher.Provider. It sweeps until a listing finds nothing.
func (p *Provider) Release(ctx context.Context, id string) error {
	defer p.networks.At(id).Forget()
	return p.within(ctx, id, "remove the deployment", func(d deployment) error {
		for sweep := 0; ; sweep++ {
			left, err := d.remains(ctx)
			if err != nil || left.count() == 0 {
				return err
			} else if sweep == sweeps {
				return fmt.Errorf("the cloud still lists %d of its resources; try again", left.count())
			}
			if err := d.sweep(ctx, left); err != nil {
				return err
			}
		}
	})
}

// remains are all that a deployment has. Subnets go with their network, and rules with their group.
type remains struct {
	holdings
	groups   []groups.SecGroup
	routers  []routers.Router
	networks []networks.Network
	volumes  []volumes.Volume
}

func (r remains) count() int {
	return len(r.servers) + len(r.ports) + len(r.addresses) + len(r.groups) + len(r.routers) + len(r.networks) + len(r.volumes)
}

func (d deployment) remains(ctx context.Context) (r remains, err error) {
	if r.holdings, err = d.holdings(ctx, ""); err != nil {
		return r, err
	}
	if r.groups, err = d.groups(ctx, ""); err != nil {
		return r, err
	}
	if r.routers, err = d.routers(ctx); api.Gone(err) != nil {
		return r, err
	}
	if r.volumes, err = d.volumes(ctx, ""); api.Gone(err) != nil {
		return r, err
	}
	r.networks, err = d.networks(ctx)
	return r, err
}

func (d deployment) sweep(ctx context.Context, r remains) error {
	if err := d.removeHoldings(ctx, r.holdings); err != nil {
		return err
	}
	if err := d.retireAll(ctx, r.volumes, true); err != nil {
		return err
	}
	if err := d.prune(ctx, nil, r.groups, nil); err != nil {
		return err
	}
	for _, network := range r.networks {
		if err := d.removeNetwork(ctx, network, r.routers); err != nil {
			return err
		}
	}
	for _, router := range r.routers {
		if err := api.Gone(routers.Delete(ctx, d.Network, router.ID).Err); err != nil {
			return err
		}
	}
	return nil
}

// removeNetwork refuses before it unplugs the router if someone else's machine depends on that.
func (d deployment) removeNetwork(ctx context.Context, network networks.Network, own []routers.Router) error {
	all, err := api.All(ctx, ports.List(d.Network, ports.ListOpts{NetworkID: network.ID}), ports.ExtractPorts, nil)
	if err != nil {
		return err
	}
	for _, port := range all {
		if !strings.HasPrefix(port.DeviceOwner, "network:") && port.Description != d.mark() {
			return fmt.Errorf("network %s has port %s, which is not the deployment's; move or delete that, then try again", network.Name, port.ID)
		}
	}
	for _, port := range all {
		if !isRouterInterface(port) || !slices.ContainsFunc(own, func(r routers.Router) bool { return r.ID == port.DeviceID }) {
			continue
		}
		if err := api.Gone(routers.RemoveInterface(ctx, d.Network, port.DeviceID, routers.RemoveInterfaceOpts{PortID: port.ID}).Err); err != nil {
			return err
		}
	}
	return api.Gone(networks.Delete(ctx, d.Network, network.ID).Err)
}

func (d deployment) removeMachines(ctx context.Context, machine string) error {
	h, err := d.holdings(ctx, machine)
	if err != nil {
		return err
	}
	return d.removeHoldings(ctx, h)
}

// removeHoldings takes the servers first, so that one which is locked stays reachable.
func (d deployment) removeHoldings(ctx context.Context, h holdings) error {
	var ids []string
	for _, server := range h.servers {
		ids = append(ids, server.ID)
	}
	if err := d.removeServers(ctx, ids...); err != nil {
		return err
	}
	for _, address := range h.addresses {
		if err := api.Gone(floatingips.Delete(ctx, d.Network, address.ID).Err); err != nil {
			return err
		}
	}
	for _, port := range h.ports {
		if err := api.Gone(ports.Delete(ctx, d.Network, port.ID).Err); err != nil {
			return err
		}
	}
	return nil
}

func (d deployment) removeServers(ctx context.Context, ids ...string) error {
	for _, id := range ids {
		if err := api.Gone(servers.Delete(ctx, d.Compute, id).Err); err != nil {
			return err
		}
	}
	for _, id := range ids {
		err := api.Await(ctx, removalLimit, func() (bool, error) { return d.isRemoved(ctx, id) })
		if errors.Is(err, api.ErrTooLong) {
			return fmt.Errorf("%w for server %s to go; try again, or ask the cloud's operator", err, id)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// isRemoved also finishes off a server that the cloud would keep for a while, with its volume and quota.
func (d deployment) isRemoved(ctx context.Context, id string) (bool, error) {
	server, err := servers.Get(ctx, d.Compute, id).Extract()
	switch {
	case err != nil:
		return true, api.Gone(err)
	case server.Status == "SOFT_DELETED" && server.TaskState == "":
		err = servers.ForceDelete(ctx, d.Compute, id).Err
	case server.Status == statusError && server.TaskState == "":
		err = servers.Delete(ctx, d.Compute, id).Err
	}
	if api.InDoubt(err) || api.Is(err, http.StatusConflict) {
		return false, nil
	}
	return server.Status == "DELETED", api.Gone(err)
}
