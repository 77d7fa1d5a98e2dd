package aws

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// AttachVolume makes an encrypted gp3 volume, which EC2 keeps when its instance is terminated.
func (p *Provider) AttachVolume(ctx context.Context, order launcher.VolumeOrder, waiting func(cause string)) (launcher.Volume, error) {
	a, err := p.connect(ctx)
	if err != nil {
		return launcher.Volume{}, err
	}
	// Two volumes of one machine must not choose the same device name.
	lock := p.machines.At(displayName(order.Deployment, order.Machine))
	lock.Lock()
	defer lock.Unlock()
	t := &attaching{account: a, order: order, waiting: waiting}
	if err := poll(ctx, changeWithin, waiting, func() (string, error) { return t.advance(ctx) }); err != nil {
		return launcher.Volume{}, err
	}
	made := volumeOf(t.volume, t.known)
	// On Nitro the disk has the volume's id for a serial number. On Xen it has the name that was asked for.
	made.Devices = []string{
		"/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_" + strings.ReplaceAll(sdk.ToString(t.volume.VolumeId), "-", ""),
		strings.Replace(sdk.ToString(attachmentOf(t.volume).Device), "/dev/sd", "/dev/xvd", 1),
	}
	return made, nil
}

// An attaching is one call of AttachVolume.
type attaching struct {
	*account
	order   launcher.VolumeOrder
	waiting func(cause string)
	// volume and known, the deployment's instances, are as they were last listed.
	volume           types.Volume
	known            []types.Instance
	created, resized bool
}

// advance makes the next request that is due, and returns what there is to wait for.
func (t *attaching) advance(ctx context.Context) (cause string, err error) {
	volumes, err := t.dataVolumes(ctx, t.order.Deployment, t.order.Name, t.waiting)
	if err != nil {
		return "", err
	}
	if len(volumes) == 0 {
		return "EC2 to make volume " + t.order.Name, t.create(ctx)
	}
	t.volume = volumes[0]
	id := sdk.ToString(t.volume.VolumeId)
	switch t.volume.State {
	case types.VolumeStateCreating:
		return "volume " + id + " to be ready", nil
	case types.VolumeStateError:
		return "", fmt.Errorf("cannot attach volume %s: EC2 reports that %s has failed; delete it, and restore a backup", t.order.Name, id)
	}
	if cause, err := t.attach(ctx); cause != "" || err != nil {
		return cause, err
	}
	if int64(sdk.ToInt32(t.volume.Size)) < t.order.GiB {
		return "volume " + id + " to grow", t.grow(ctx)
	}
	return "", nil
}

func (t *attaching) create(ctx context.Context) error {
	o := t.order
	switch {
	case o.Existing:
		return fmt.Errorf("cannot attach volume %s: it is gone; plan again", o.Name)
	case t.created:
		return fmt.Errorf("cannot make volume %s: EC2 accepted it, and then dropped it; %s", o.Name, checkKey)
	}
	tags := tagsFor(o.Deployment, o.Name, types.ResourceTypeVolume)
	tags[0].Tags = append(tags[0].Tags, types.Tag{Key: new(dataTag), Value: new("true")})
	about := creations(o.Deployment)
	t.recent.expect(about, o.Name, o.Name, doubtfulFor)
	_, err := t.ec2.get().CreateVolume(ctx, &ec2.CreateVolumeInput{
		AvailabilityZone: &o.Zone, Size: new(int32(o.GiB)), VolumeType: types.VolumeTypeGp3, Encrypted: new(true), TagSpecifications: tags,
		ClientToken: new(fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s/%s/%s/%d", o.Deployment, o.Name, o.Token, o.GiB)))),
	})
	if t.created = err == nil; t.created {
		t.recent.expect(about, o.Name, o.Name, visibleWithin)
	} else if hadNoEffect(err) {
		t.recent.forget(about, o.Name)
	}
	return t.cannot("make volume "+o.Name, err)
}

func (t *attaching) attach(ctx context.Context) (cause string, err error) {
	o, id, attachment := t.order, sdk.ToString(t.volume.VolumeId), attachmentOf(t.volume)
	if t.known, err = t.instances(ctx, o.Deployment, "", t.waiting); err != nil {
		return "", err
	}
	alive := living(t.known)
	at := slices.IndexFunc(alive, func(i types.Instance) bool { return tagValue(i.Tags, nameTag) == o.Machine })
	if at < 0 {
		return "", fmt.Errorf("cannot attach volume %s: machine %s is gone; plan again", o.Name, o.Machine)
	}
	instance := alive[at]
	holder, ours := holderOf(t.volume, t.known)
	switch {
	case attachment.InstanceId == nil:
	case attachment.State == types.VolumeAttachmentStateDetaching || ours && isDead(holder):
		return "volume " + id + " to be free of instance " + *attachment.InstanceId, nil
	case *attachment.InstanceId != sdk.ToString(instance.InstanceId):
		return "", fmt.Errorf("cannot attach volume %s: %s is attached to instance %s; detach it there", o.Name, id, *attachment.InstanceId)
	case attachment.State == types.VolumeAttachmentStateAttaching:
		return "volume " + id + " to be attached", nil
	default:
		return "", nil
	}
	device := freeDevice(instance)
	if device == "" {
		return "", fmt.Errorf("cannot attach volume %s: machine %s has as many as it can take; keep some of its services apart", o.Name, o.Machine)
	}
	_, err = t.ec2.get().AttachVolume(ctx, &ec2.AttachVolumeInput{VolumeId: &id, InstanceId: instance.InstanceId, Device: &device})
	// A listing may lag, and a request whose reply was lost meets its own effect.
	err = ignoring(err, volumeNotFound, instanceNotFound, "VolumeInUse", "IncorrectState")
	if _, message := refusal(err); strings.Contains(message, "already in use") {
		err = nil
	}
	return "volume " + id + " to be attached", t.cannot("attach volume "+o.Name, err)
}

// freeDevice picks among the names that AWS recommends for data volumes, or returns "".
func freeDevice(instance types.Instance) string {
	for letter := 'f'; letter <= 'p'; letter++ {
		if !slices.ContainsFunc(instance.BlockDeviceMappings, func(m types.InstanceBlockDeviceMapping) bool {
			return strings.HasSuffix(sdk.ToString(m.DeviceName), "d"+string(letter))
		}) {
			return "/dev/sd" + string(letter)
		}
	}
	return ""
}

// grow takes a refusal for success if the change that was asked for is already under way.
func (t *attaching) grow(ctx context.Context) error {
	if t.resized {
		return nil
	}
	_, err := t.ec2.get().ModifyVolume(ctx, &ec2.ModifyVolumeInput{VolumeId: t.volume.VolumeId, Size: new(int32(t.order.GiB))})
	if t.resized = err == nil || t.growing(ctx); t.resized {
		return nil
	}
	if hasCode(err, "VolumeModificationRateExceeded", "IncorrectModificationState") {
		_, cause := refusal(err)
		return fmt.Errorf("cannot grow volume %s yet: EC2 limits how often a volume is changed (%s); try again later", t.order.Name, cause)
	}
	return t.cannot("grow volume "+t.order.Name, err)
}

func (t *attaching) growing(ctx context.Context) bool {
	answer, err := t.ec2.get().DescribeVolumesModifications(ctx, &ec2.DescribeVolumesModificationsInput{VolumeIds: []string{*t.volume.VolumeId}})
	return err == nil && slices.ContainsFunc(answer.VolumesModifications, func(m types.VolumeModification) bool {
		return int64(sdk.ToInt32(m.TargetSize)) >= t.order.GiB && m.ModificationState != types.VolumeModificationStateFailed
	})
}
