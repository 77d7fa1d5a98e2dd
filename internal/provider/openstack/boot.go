package openstack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/internal/cloudinit"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
)

// Boot implements launcher.Provider.
func (p *Provider) Boot(ctx context.Context, order launcher.Order, waiting func(cause string)) (machine launcher.Machine, err error) {
	lock := p.machines.At(order.Deployment + "/" + order.Name)
	lock.Lock()
	defer lock.Unlock()
	err = p.within(ctx, order.Deployment, "boot machine "+order.Name, func(d deployment) error {
		server, port, err := p.ensureOneServer(ctx, d, order)
		if err != nil {
			return err
		}
		if server, err = d.awaitRunning(ctx, server, waiting); err != nil {
			return d.failedBoot(ctx, order, server, err)
		}
		machine = d.machine(server, port)
		machine.HostKey = strings.TrimSpace(order.OneTimeHostKey.Public)
		return p.publish(ctx, d, &machine, port)
	})
	return machine, err
}

// errTwins says that a request was carried out late, beside its repetition.
var errTwins = errors.New("the cloud keeps making two servers for one; try again later")

// ensureOneServer keeps neither of two new twins: they race for the port, and the loser can unbind
// it from the winner.
func (p *Provider) ensureOneServer(ctx context.Context, d deployment, order launcher.Order) (server servers.Server, port ports.Port, err error) {
	for range 3 {
		if server, port, err = p.ensureServer(ctx, d, order); !errors.Is(err, errTwins) {
			break
		}
		if err := d.removeMachines(ctx, order.Name); err != nil {
			return server, port, err
		}
	}
	return server, port, err
}

func (p *Provider) ensureServer(ctx context.Context, d deployment, order launcher.Order) (server servers.Server, port ports.Port, err error) {
	known, err := d.ports(ctx, order.Name)
	if err != nil {
		return server, port, err
	}
	found, err := d.servers(ctx, order.Name, known)
	switch {
	case err != nil:
		return server, port, err
	case len(found) > 1 && !slices.ContainsFunc(found, hasRun):
		return server, port, errTwins
	case len(found) > 0 && len(known) == 0:
		return server, port, fmt.Errorf("server %s has lost its port, and with it its address; save its data and delete it", found[0].Name)
	case len(found) > 0:
		return found[0], known[0], d.removeStillborn(ctx, found[1:])
	case len(known) > 0 && known[0].DeviceID != "":
		// The port is taken, so its server exists although Nova does not show it yet.
		return servers.Server{ID: known[0].DeviceID, Name: known[0].Name}, known[0], nil
	}
	l, err := p.ensureNetwork(ctx, d)
	if err != nil {
		return server, port, err
	}
	request, err := p.serverRequest(ctx, d, order, l.access)
	if err != nil {
		return server, port, err
	}
	if port, err = d.ensurePort(ctx, order, l.network, known); err != nil {
		return server, port, err
	}
	request.Networks = []servers.Network{{Port: port.ID}}
	server, err = d.createServer(ctx, order.Name, request)
	return server, port, err
}

func hasRun(server servers.Server) bool { return !server.LaunchedAt.IsZero() }

// removeStillborn removes the twins that never ran. Only one server can have the machine's port.
func (d deployment) removeStillborn(ctx context.Context, twins []servers.Server) error {
	for _, twin := range twins {
		if hasRun(twin) {
			continue
		}
		if err := d.removeServers(ctx, twin.ID); err != nil {
			return err
		}
	}
	return nil
}

func (p *Provider) serverRequest(ctx context.Context, d deployment, order launcher.Order, access string) (request servers.CreateOpts, err error) {
	c, err := p.findStock(ctx, d.Session)
	if err != nil {
		return request, err
	}
	s, err := c.sizeOf(order)
	if err != nil {
		return request, err
	}
	image, err := d.pinnedImage(ctx, order.Image, c.images[order.System].ID)
	if err != nil {
		return request, err
	}
	request = servers.CreateOpts{
		Name: d.name(order.Name), FlavorRef: s.ID, ImageRef: image, AvailabilityZone: order.Zone,
		// A config drive works on networks that have no metadata service.
		ConfigDrive: new(true),
		Metadata:    map[string]string{deploymentKey: d.id, machineKey: order.Name, imageKey: image, accessKey: access},
	}
	if s.volume > 0 {
		request.ImageRef, request.BlockDevice = "", []servers.BlockDevice{{
			SourceType: servers.SourceImage, UUID: image,
			DestinationType: servers.DestinationVolume, VolumeSize: s.volume, DeleteOnTermination: true,
		}}
	}
	request.UserData, err = cloudinit.UserData(order)
	return request, err
}

// pinnedImage returns the image that a lost machine had, unless the cloud has withdrawn it.
func (d deployment) pinnedImage(ctx context.Context, pinned, current string) (string, error) {
	if pinned == "" || pinned == current {
		return current, nil
	}
	image, err := images.Get(ctx, d.Image, pinned).Extract()
	if err != nil || image.Status != images.ImageStatusActive {
		return current, api.Gone(err)
	}
	return pinned, nil
}

// ensurePort makes the port apart from the server, so that it is in its group from the start and no
// second server can come up under the machine's name.
func (d deployment) ensurePort(ctx context.Context, order launcher.Order, network string, known []ports.Port) (ports.Port, error) {
	ids := []string{}
	if order.Group != "" {
		found, err := d.groups(ctx, order.Group)
		if err != nil {
			return ports.Port{}, err
		} else if len(found) == 0 {
			return ports.Port{}, fmt.Errorf("its security group %s does not exist; try again to make it", d.name(order.Group))
		}
		ids = append(ids, found[0].ID)
	}
	if len(known) > 0 {
		return known[0], d.setGroups(ctx, known[0], ids)
	}
	return api.Unique[ports.Port]{
		Find: func() ([]ports.Port, error) { return d.ports(ctx, order.Name) },
		Create: func() (*ports.Port, error) {
			return ports.Create(ctx, d.Network, ports.CreateOpts{
				NetworkID: network, Name: d.name(order.Name), Description: d.mark(), SecurityGroups: &ids,
			}).Extract()
		},
		ID:     func(p ports.Port) string { return p.ID },
		Remove: func(id string) error { return api.Gone(ports.Delete(ctx, d.Network, id).Err) },
	}.Make(ctx)
}

func (d deployment) createServer(ctx context.Context, machine string, request servers.CreateOpts) (servers.Server, error) {
	find := func() ([]servers.Server, error) {
		known, err := d.ports(ctx, machine)
		if err != nil {
			return nil, err
		}
		return d.servers(ctx, machine, known)
	}
	tries := 0
	server, err := api.Unique[servers.Server]{Find: find, Create: func() (*servers.Server, error) {
		tries++
		return servers.Create(ctx, d.Compute, request, nil).Extract()
	}}.Make(ctx)
	server.Name = request.Name
	if err != nil || tries == 1 {
		return server, err
	}
	found, err := find()
	if err == nil && slices.ContainsFunc(found, func(s servers.Server) bool { return s.ID != server.ID }) {
		err = errTwins
	}
	return server, err
}

// failedBoot removes a server that never ran, so that the next try starts afresh. One that has run
// holds data, and stays.
func (d deployment) failedBoot(ctx context.Context, order launcher.Order, server servers.Server, cause error) error {
	if !errors.Is(cause, errFault) {
		return cause
	}
	fault := strings.TrimSpace(server.Fault.Message)
	if fault == "" {
		fault = "it gives no reason"
	}
	if hasRun(server) {
		return fmt.Errorf("%w: %s; it is kept for its data: try `openstack server reboot --hard %s`", cause, fault, server.ID)
	}
	if err := d.removeMachines(ctx, order.Name); err != nil {
		return fmt.Errorf("%w: %s; removing it failed too: %s", cause, fault, api.Explain(err).Error())
	}
	if strings.Contains(fault, "No valid host") {
		return &launcher.NoCapacity{Offer: order.Offer, Zone: order.Zone, Cause: fault}
	}
	return fmt.Errorf("%w: %s; it has been removed: try again, or show this to the cloud's operator", cause, fault)
}
