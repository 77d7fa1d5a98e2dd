package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// dataTag tells a volume that outlives machines from the root volumes, which carry the other tags too.
const dataTag = "lipari:data"

const volumeNotFound = "InvalidVolume.NotFound"

var _ launcher.Volumes = (*Provider)(nil)

// QuoteVolume prices a gp3 volume at its base performance.
func (p *Provider) QuoteVolume(ctx context.Context, gib int64) (launcher.VolumeQuote, error) {
	rate, err := p.volumeRate.Get(func() (float64, error) {
		a, err := p.connect(ctx)
		if err != nil {
			return 0, err
		}
		return a.priceList(ctx, p.options.Cache).DiskGiBMonthly, ctx.Err()
	})
	return launcher.VolumeQuote{Cents: toCents(float64(gib) * cmp.Or(rate, diskGiBMonthly)), Estimated: rate == 0, Encrypted: true}, err
}

func creations(deployment string) topic { return topic{deployment, "volume"} }

// dataVolumes returns the one of that name, or all if it is empty, the oldest first. It waits for any
// that was just asked for and that EC2 does not list yet.
func (a *account) dataVolumes(ctx context.Context, deployment, name string, waiting func(string)) ([]types.Volume, error) {
	var volumes []types.Volume
	err := a.recent.catchUp(ctx, creations(deployment), name, waiting, func() (names []string, err error) {
		input := &ec2.DescribeVolumesInput{Filters: append(ownedBy(deployment, name), filter("tag:"+dataTag, "true")), MaxResults: new(int32(500))}
		volumes, err = allPages(ctx, ec2.NewDescribeVolumesPaginator(a.listings(), input), func(page *ec2.DescribeVolumesOutput) []types.Volume { return page.Volumes })
		volumes = slices.DeleteFunc(volumes, func(v types.Volume) bool {
			return v.State == types.VolumeStateDeleting || v.State == types.VolumeStateDeleted
		})
		for _, v := range volumes {
			names = append(names, tagValue(v.Tags, nameTag))
		}
		return names, a.cannot("list the volumes", err)
	})
	slices.SortStableFunc(volumes, func(a, b types.Volume) int { return sdk.ToTime(a.CreateTime).Compare(sdk.ToTime(b.CreateTime)) })
	return volumes, err
}

// attachmentOf returns the volume's one attachment, which has no instance if there is none.
func attachmentOf(v types.Volume) types.VolumeAttachment {
	for _, attachment := range v.Attachments {
		if attachment.State != types.VolumeAttachmentStateDetached {
			return attachment
		}
	}
	return types.VolumeAttachment{}
}

func holderOf(v types.Volume, instances []types.Instance) (types.Instance, bool) {
	id := sdk.ToString(attachmentOf(v).InstanceId)
	if at := slices.IndexFunc(instances, func(i types.Instance) bool { return sdk.ToString(i.InstanceId) == id }); at >= 0 {
		return instances[at], true
	}
	return types.Instance{}, false
}

func volumeOf(v types.Volume, instances []types.Instance) launcher.Volume {
	holder, _ := holderOf(v, living(instances))
	return launcher.Volume{
		Name: tagValue(v.Tags, nameTag), GiB: int64(sdk.ToInt32(v.Size)), Machine: tagValue(holder.Tags, nameTag), Encrypted: sdk.ToBool(v.Encrypted),
	}
}

// ListVolumes leaves out the machines' root volumes.
func (p *Provider) ListVolumes(ctx context.Context, deployment string) ([]launcher.Volume, error) {
	a, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	volumes, err := a.dataVolumes(ctx, deployment, "", silently)
	if err != nil || len(volumes) == 0 {
		return nil, err
	}
	instances, err := a.instances(ctx, deployment, "", silently)
	var listed []launcher.Volume
	for _, v := range volumes {
		listed = append(listed, volumeOf(v, instances))
	}
	return listed, err
}

// DetachVolume never forces, which could lose writes.
func (p *Provider) DetachVolume(ctx context.Context, deployment, name string) error {
	return p.retireVolume(ctx, deployment, name, false)
}

// DeleteVolume waits until EC2 no longer lists the volume.
func (p *Provider) DeleteVolume(ctx context.Context, deployment, name string) error {
	return p.retireVolume(ctx, deployment, name, true)
}

func (p *Provider) retireVolume(ctx context.Context, deployment, name string, remove bool) error {
	a, err := p.connect(ctx)
	if err != nil {
		return err
	}
	if name == "" {
		return errors.New("cannot find a volume without its name")
	}
	return poll(ctx, changeWithin, silently, func() (string, error) {
		volumes, err := a.dataVolumes(ctx, deployment, name, silently)
		if err != nil || len(volumes) == 0 {
			return "", err
		}
		if attachmentOf(volumes[0]).InstanceId != nil {
			return "volume " + *volumes[0].VolumeId + " to be detached, which takes its machine to unmount it", a.detach(ctx, deployment, volumes[0])
		}
		if !remove {
			return "", nil
		}
		a.recent.forget(creations(deployment), name)
		return a.deleteVolumes(ctx, deployment, name)
	})
}

func (a *account) detach(ctx context.Context, deployment string, v types.Volume) error {
	attachment := attachmentOf(v)
	instances, err := a.instances(ctx, deployment, "", silently)
	if err != nil || attachment.State == types.VolumeAttachmentStateDetaching {
		return err
	}
	if _, ours := holderOf(v, instances); !ours {
		return fmt.Errorf("cannot detach volume %s: instance %s, which has it, is not the deployment's; detach it there", *v.VolumeId, *attachment.InstanceId)
	}
	_, err = a.ec2.get().DetachVolume(ctx, &ec2.DetachVolumeInput{VolumeId: v.VolumeId, InstanceId: attachment.InstanceId, Device: attachment.Device})
	return a.cannot("detach volume "+*v.VolumeId, ignoring(err, volumeNotFound, "IncorrectState", "InvalidAttachment.NotFound"))
}

// awaitNewVolumes lets a removal see those that a killed run had just asked for.
func (a *account) awaitNewVolumes(ctx context.Context, deployment string) error {
	about := creations(deployment)
	if len(a.recent.notes(about)) == 0 {
		return nil
	}
	_, err := a.dataVolumes(ctx, deployment, "", silently)
	if err == nil {
		a.recent.change(about, func(notes map[string]note) { clear(notes) })
	}
	return err
}
