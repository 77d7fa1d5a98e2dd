package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack/blockstorage/v3/availabilityzones"
	"github.com/gophercloud/gophercloud/v2/openstack/blockstorage/v3/volumes"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/volumeattach"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
)

// volumeKey, in a volume's metadata, holds its name.
const volumeKey = "lipari-volume"

const (
	volumeLimit = 15 * time.Minute
	// mostRequests bounds how often one change to a volume is asked for, with no effect to be seen.
	mostRequests = 8
	// extendInUse is the first version of Cinder's API that grows an attached volume.
	extendInUse = "3.42"

	volumeAvailable = "available"
	volumeInUse     = "in-use"
)

var _ launcher.Volumes = (*Provider)(nil)

// volumes returns those of that name, or all if it is empty, the oldest first.
func (d deployment) volumes(ctx context.Context, name string) ([]volumes.Volume, error) {
	client := d.Volumes()
	if client == nil {
		return nil, nil
	}
	found, err := api.All(ctx, volumes.List(client, volumes.ListOpts{Metadata: map[string]string{deploymentKey: d.id}}), volumes.ExtractVolumes, func(v volumes.Volume) bool {
		return v.Metadata[deploymentKey] == d.id && v.Metadata[volumeKey] != "" && (name == "" || v.Metadata[volumeKey] == name)
	})
	slices.SortStableFunc(found, func(a, b volumes.Volume) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return found, err
}

func (d deployment) allServers(ctx context.Context) ([]servers.Server, error) {
	known, err := d.ports(ctx, "")
	if err != nil {
		return nil, err
	}
	return d.servers(ctx, "", known)
}

// holderOf names the one of the deployment's machines that has a volume, or returns "".
func holderOf(v volumes.Volume, all []servers.Server) string {
	for _, server := range all {
		if slices.ContainsFunc(v.Attachments, func(a volumes.Attachment) bool { return a.ServerID == server.ID }) {
			return server.Metadata[machineKey]
		}
	}
	return ""
}

// ListVolumes implements launcher.Volumes.
func (p *Provider) ListVolumes(ctx context.Context, id string) (listed []launcher.Volume, err error) {
	err = p.within(ctx, id, "list the volumes", func(d deployment) error {
		// Without Cinder in the catalog, every volume would seem to be lost.
		if d.Volumes() == nil {
			return launcher.ErrNoVolumes
		}
		found, err := d.volumes(ctx, "")
		if err != nil || len(found) == 0 {
			return err
		}
		all, err := d.allServers(ctx)
		for _, v := range found {
			if v.Status != "deleting" {
				listed = append(listed, launcher.Volume{Name: v.Metadata[volumeKey], GiB: int64(v.Size), Machine: holderOf(v, all), Encrypted: v.Encrypted})
			}
		}
		return err
	})
	return listed, err
}

// AttachVolume implements launcher.Volumes.
func (p *Provider) AttachVolume(ctx context.Context, order launcher.VolumeOrder, waiting func(cause string)) (made launcher.Volume, err error) {
	err = p.within(ctx, order.Deployment, "attach volume "+order.Name, func(d deployment) error {
		all, err := d.allServers(ctx)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(all, func(s servers.Server) bool { return s.Metadata[machineKey] == order.Machine })
		if at < 0 {
			return fmt.Errorf("machine %s is gone; plan again", order.Machine)
		}
		waiting("waiting for OpenStack to attach volume " + order.Name)
		v, err := p.ensureVolume(ctx, d, order)
		if err != nil {
			return err
		}
		if v, err = d.attach(ctx, v.ID, all[at].ID, int(order.GiB)); err != nil {
			return err
		}
		made = launcher.Volume{Name: order.Name, GiB: int64(v.Size), Machine: order.Machine, Encrypted: v.Encrypted, Devices: devicesOf(v.ID)}
		return nil
	})
	return made, err
}

// devicesOf goes by the disk's serial number, which is the volume's id, cut short on some buses. The
// device name that Nova reports is only a guess.
func devicesOf(id string) []string {
	const byID, serialLength = "/dev/disk/by-id/", 20
	short := id[:min(len(id), serialLength)]
	return []string{
		byID + "virtio-" + short, byID + "scsi-0QEMU_QEMU_HARDDISK_" + id, byID + "scsi-0QEMU_QEMU_HARDDISK_" + short,
		byID + "wwn-0x" + strings.ReplaceAll(id, "-", ""),
	}
}

func (p *Provider) ensureVolume(ctx context.Context, d deployment, order launcher.VolumeOrder) (volumes.Volume, error) {
	if d.Volumes() == nil {
		return volumes.Volume{}, launcher.ErrNoVolumes
	}
	return api.Unique[volumes.Volume]{
		Find: func() ([]volumes.Volume, error) { return d.volumes(ctx, order.Name) },
		Create: func() (*volumes.Volume, error) {
			if order.Existing {
				return nil, errors.New("it is gone; plan again")
			}
			volumeType, err := p.findVolumeType(ctx, d.Session)
			if err != nil {
				return nil, err
			}
			zone, err := d.volumeZone(ctx, order.Zone)
			if err != nil {
				return nil, err
			}
			return volumes.Create(ctx, d.Volumes(), volumes.CreateOpts{
				Name: d.name(order.Name), Description: d.mark(), Size: int(order.GiB), VolumeType: volumeType, AvailabilityZone: zone,
				Metadata: map[string]string{deploymentKey: d.id, volumeKey: order.Name},
			}, nil).Extract()
		},
		ID:     func(v volumes.Volume) string { return v.ID },
		Remove: func(id string) error { return d.retire(ctx, id, true) },
	}.Ensure(ctx)
}

// volumeZone is the server's zone if Cinder has one of that name, and otherwise left to the cloud.
func (d deployment) volumeZone(ctx context.Context, zone string) (string, error) {
	if zone == "" {
		return "", nil
	}
	page, err := availabilityzones.List(d.Volumes()).AllPages(ctx)
	if err != nil {
		return "", api.Gone(err)
	}
	zones, err := availabilityzones.ExtractAvailabilityZones(page)
	if !slices.ContainsFunc(zones, func(z availabilityzones.AvailabilityZone) bool { return z.ZoneName == zone }) {
		return "", err
	}
	return zone, nil
}

// steer looks at a volume whenever it is at rest, and makes the request that next returns, until that
// is nil or the volume is gone. A request that is lost, or that meets its own effect, is left to the next look.
func (d deployment) steer(ctx context.Context, id string, next func(volumes.Volume) (request func() error, err error)) (v volumes.Volume, gone bool, err error) {
	requests := 0
	var refusal error
	err = api.Await(ctx, volumeLimit, func() (bool, error) {
		now, err := volumes.Get(ctx, d.Volumes(), id).Extract()
		if gone = api.Is(err, http.StatusNotFound); err != nil {
			return true, api.Gone(err)
		}
		if v = *now; v.Status != volumeAvailable && v.Status != volumeInUse && !strings.HasPrefix(v.Status, "error") {
			return false, nil
		}
		request, err := next(v)
		if request == nil {
			return true, err
		}
		if requests++; requests > mostRequests {
			return true, cmp.Or(refusal, fmt.Errorf("the cloud accepts the request, but volume %s stays %s; ask its operator", id, v.Status))
		}
		refusal = request()
		if api.InDoubt(refusal) || api.Is(refusal, http.StatusBadRequest) || api.Is(refusal, http.StatusConflict) {
			return false, nil
		}
		return false, api.Gone(refusal)
	})
	if errors.Is(err, api.ErrTooLong) {
		err = fmt.Errorf("%w: volume %s is still %s; try again to go on waiting", err, id, v.Status)
	}
	return v, gone, err
}

// attach grows a volume first, since not every cloud can grow one that is attached.
func (d deployment) attach(ctx context.Context, id, server string, size int) (volumes.Volume, error) {
	v, gone, err := d.steer(ctx, id, func(v volumes.Volume) (func() error, error) {
		switch {
		case strings.HasPrefix(v.Status, "error"):
			return nil, fmt.Errorf("the cloud reports volume %s as %s; ask its operator, or delete it if it holds nothing", id, v.Status)
		case len(v.Attachments) > 0 && v.Attachments[0].ServerID != server:
			return nil, fmt.Errorf("volume %s is attached to server %s; detach it there", id, v.Attachments[0].ServerID)
		case v.Size < size:
			client := *d.Volumes()
			if v.Status == volumeInUse {
				client.Microversion, client.Type = extendInUse, "volume"
			}
			return func() error { return volumes.ExtendSize(ctx, &client, id, volumes.ExtendSizeOpts{NewSize: size}).Err }, nil
		case len(v.Attachments) == 0:
			return func() error {
				return volumeattach.Create(ctx, d.Compute, server, volumeattach.CreateOpts{VolumeID: id}).Err
			}, nil
		}
		return nil, nil
	})
	if gone {
		return v, errors.New("it is gone; plan again")
	}
	return v, err
}

// DetachVolume implements launcher.Volumes.
func (p *Provider) DetachVolume(ctx context.Context, id, name string) error {
	return p.within(ctx, id, "detach volume "+name, func(d deployment) error { return d.retireNamed(ctx, name, false) })
}

// DeleteVolume implements launcher.Volumes.
func (p *Provider) DeleteVolume(ctx context.Context, id, name string) error {
	return p.within(ctx, id, "delete volume "+name, func(d deployment) error { return d.retireNamed(ctx, name, true) })
}

func (d deployment) retireNamed(ctx context.Context, name string, remove bool) error {
	if name == "" {
		return errors.New("it has no name")
	}
	found, err := d.volumes(ctx, name)
	if err != nil {
		return err
	}
	return d.retireAll(ctx, found, remove)
}

func (d deployment) retireAll(ctx context.Context, all []volumes.Volume, remove bool) error {
	for _, v := range all {
		if err := d.retire(ctx, v.ID, remove); err != nil {
			return err
		}
	}
	return nil
}

// retire detaches a volume, and deletes it if asked to.
func (d deployment) retire(ctx context.Context, id string, remove bool) error {
	_, _, err := d.steer(ctx, id, func(v volumes.Volume) (func() error, error) {
		if len(v.Attachments) == 0 {
			if !remove {
				return nil, nil
			}
			return func() error { return volumes.Delete(ctx, d.Volumes(), id, nil).Err }, nil
		}
		holder := v.Attachments[0].ServerID
		server, err := servers.Get(ctx, d.Compute, holder).Extract()
		if api.Gone(err) != nil {
			return nil, err
		}
		if err == nil && server.Metadata[deploymentKey] != d.id {
			return nil, fmt.Errorf("server %s, which has volume %s, is not the deployment's; detach it there", holder, id)
		}
		return func() error { return volumeattach.Delete(ctx, d.Compute, holder, id).Err }, nil
	})
	return err
}
