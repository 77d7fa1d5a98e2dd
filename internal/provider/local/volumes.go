package local

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

// centsPerGiB is nominal, as the machines' prices are.
const centsPerGiB = 10

var _ launcher.Volumes = (*Provider)(nil)

// QuoteVolume prices an image, which is encrypted only as the host's disk may be.
func (*Provider) QuoteVolume(_ context.Context, gib int64) (launcher.VolumeQuote, error) {
	return launcher.VolumeQuote{Cents: gib * centsPerGiB}, nil
}

// AttachVolume gives a running machine a sparse image, as a loop device.
func (p *Provider) AttachVolume(ctx context.Context, order launcher.VolumeOrder, waiting func(cause string)) (launcher.Volume, error) {
	v, exists, err := p.findVolume(ctx, order.Deployment, order.Name)
	if err == nil && order.Existing && !exists {
		err = errors.New("it is gone; plan again")
	}
	if err == nil {
		v.Name, v.GiB, v.Machine = order.Name, max(v.GiB, order.GiB), order.Machine
		v.Devices = []string{path.Join(protocol.DevicesPath, order.Name)}
		err = p.askAboutVolume(ctx, order.Deployment, protocol.Request{
			Verb: protocol.AttachVolume, Machine: order.Machine, Volume: protocol.VolumeRecord{Name: v.Name, GiB: v.GiB},
		}, waiting)
	}
	return v, explain(err, "attach volume "+order.Name)
}

// DetachVolume fails while the machine has the volume mounted.
func (p *Provider) DetachVolume(ctx context.Context, deployment, name string) error {
	request := protocol.Request{Verb: protocol.DetachVolume, Volume: protocol.VolumeRecord{Name: name}}
	return explain(p.askAboutVolume(ctx, deployment, request, nil), "detach volume "+name)
}

// DeleteVolume fails as DetachVolume does.
func (p *Provider) DeleteVolume(ctx context.Context, deployment, name string) error {
	request := protocol.Request{Verb: protocol.DeleteVolume, Volume: protocol.VolumeRecord{Name: name}}
	return explain(p.askAboutVolume(ctx, deployment, request, nil), "delete volume "+name)
}

func (p *Provider) askAboutVolume(ctx context.Context, deployment string, request protocol.Request, waiting func(string)) error {
	folder, err := p.folder(deployment)
	if err == nil && (request.Verb == protocol.AttachVolume || exists(folder)) {
		_, err = p.insist(ctx, folder, request, waiting)
	}
	return err
}

// ListVolumes needs no supervisor.
func (p *Provider) ListVolumes(_ context.Context, deployment string) ([]launcher.Volume, error) {
	folder, err := p.folder(deployment)
	if err != nil {
		return nil, err
	}
	records, err := folder.ReadVolumes()
	if err != nil {
		return nil, err
	}
	machines, err := folder.ReadRecords()
	var volumes []launcher.Volume
	for _, record := range records {
		v := launcher.Volume{Name: record.Name, GiB: record.GiB}
		if at := slices.IndexFunc(machines, func(m protocol.Record) bool { return slices.Contains(m.Volumes, v.Name) }); at >= 0 {
			v.Machine = machines[at].Name
		}
		volumes = append(volumes, v)
	}
	return volumes, err
}

func (p *Provider) findVolume(ctx context.Context, deployment, name string) (v launcher.Volume, exists bool, err error) {
	volumes, err := p.ListVolumes(ctx, deployment)
	if at := slices.IndexFunc(volumes, func(v launcher.Volume) bool { return v.Name == name }); at >= 0 {
		return volumes[at], true, err
	}
	return v, false, err
}
