package aws

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/internal/cloudinit"
)

// mostGenerations bounds how often a machine can be replaced while EC2 remembers its old tokens.
const mostGenerations = 100

// clientToken makes a launch idempotent. EC2 ties a token to its instance for a day or more after
// that is terminated, so a machine's successor takes the next generation.
func clientToken(order launcher.Order, generation int) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s/%s/%s/%d", order.Deployment, order.Name, order.Zone, generation)))
}

// launch returns the instance of the first token that is not spent.
func (b *boot) launch(ctx context.Context, spent []string) (types.Instance, error) {
	input, err := b.launchInput(ctx)
	if err != nil {
		return types.Instance{}, err
	}
	searched := false
	for generation := range mostGenerations {
		input.ClientToken = new(clientToken(b.order, generation))
		if slices.Contains(spent, *input.ClientToken) {
			continue
		}
		instance, err := b.runInstance(ctx, input)
		switch {
		case err == nil && !isDead(instance):
			return instance, nil
		case err == nil, hasCode(err, "IdempotentInstanceTerminated"):
		case !hasCode(err, "IdempotentParameterMismatch"):
			return types.Instance{}, b.launchError(err)
		case !searched:
			searched = true
			if instance, err := b.search(ctx); !errors.Is(err, errGaveUp) {
				return instance, err
			}
		}
	}
	return types.Instance{}, fmt.Errorf("cannot launch machine %s: it was replaced %d times within a day; try again tomorrow", b.order.Name, mostGenerations)
}

func (b *boot) launchError(err error) error {
	if lacksCapacity(err) {
		_, cause := refusal(err)
		return &launcher.NoCapacity{Offer: b.order.Offer, Zone: b.order.Zone, Cause: cause}
	}
	return b.cannot("launch machine "+b.order.Name, err)
}

// search looks for the instance of a token that was used with other parameters. It is either too
// new to be listed, or so long terminated that it no longer is.
func (b *boot) search(ctx context.Context) (types.Instance, error) {
	var found types.Instance
	err := poll(ctx, doubtfulFor, b.waiting, func() (string, error) {
		known, err := b.describeInstances(ctx, ownedBy(b.order.Deployment, b.order.Name)...)
		if alive := living(known); len(alive) > 0 {
			found = alive[0]
			return "", nil
		}
		return "EC2 to show whether an earlier launch of " + b.order.Name + " still runs", err
	})
	return found, err
}

// runInstance notes the launch before it asks for it.
func (b *boot) runInstance(ctx context.Context, input *ec2.RunInstancesInput) (types.Instance, error) {
	about := launches(b.order.Deployment)
	var answer *ec2.RunInstancesOutput
	err := onceVisible(ctx, b.waiting, func() (err error) {
		b.recent.expect(about, b.order.Name, *input.ClientToken, doubtfulFor)
		if answer, err = b.ec2.get().RunInstances(ctx, input); hadNoEffect(err) {
			b.recent.forget(about, b.order.Name)
		}
		return err
	})
	if err != nil {
		return types.Instance{}, err
	}
	if len(answer.Instances) != 1 {
		return types.Instance{}, fmt.Errorf("EC2 answered with %d instances", len(answer.Instances))
	}
	if isDead(answer.Instances[0]) {
		b.recent.forget(about, b.order.Name)
	} else {
		b.recent.expect(about, b.order.Name, *input.ClientToken, visibleWithin)
	}
	return answer.Instances[0], nil
}

func (b *boot) launchInput(ctx context.Context) (*ec2.RunInstancesInput, error) {
	kinds, err := b.provider.instanceTypes(ctx, b.account)
	if err != nil {
		return nil, err
	}
	kind := kinds[b.order.Offer]
	if kind.architecture == "" || !slices.Contains(debian.Systems(), b.order.System) {
		return nil, fmt.Errorf("cannot launch machine %s: %s has no instance type %q that boots %q; plan again", b.order.Name, b.region, b.order.Offer, b.order.System)
	}
	userData, err := cloudinit.UserData(b.order)
	if err != nil {
		return nil, err
	}
	card, err := b.networkCard(ctx)
	if err != nil {
		return nil, err
	}
	image, err := b.provider.image(ctx, b.account, b.order.System, kind.architecture, b.order.Image)
	if err != nil {
		return nil, err
	}
	return &ec2.RunInstancesInput{
		MinCount:            new(int32(1)),
		MaxCount:            new(int32(1)),
		ImageId:             image.ImageId,
		InstanceType:        types.InstanceType(kind.name),
		UserData:            new(base64.StdEncoding.EncodeToString(userData)),
		NetworkInterfaces:   []types.InstanceNetworkInterfaceSpecification{card},
		BlockDeviceMappings: []types.BlockDeviceMapping{rootDisk(image, b.provider.diskGiB(kind))},
		MetadataOptions: &types.InstanceMetadataOptionsRequest{
			HttpEndpoint:            types.InstanceMetadataEndpointStateEnabled,
			HttpTokens:              types.HttpTokensStateRequired,
			HttpPutResponseHopLimit: new(int32(1)),
		},
		TagSpecifications: tagsFor(b.order.Deployment, b.order.Name,
			types.ResourceTypeInstance, types.ResourceTypeVolume, types.ResourceTypeNetworkInterface),
	}, nil
}

func rootDisk(image types.Image, gibibytes int64) types.BlockDeviceMapping {
	return types.BlockDeviceMapping{DeviceName: image.RootDeviceName, Ebs: &types.EbsBlockDevice{
		VolumeType:          types.VolumeTypeGp3,
		VolumeSize:          new(int32(gibibytes)),
		Encrypted:           new(true),
		DeleteOnTermination: new(true),
	}}
}

func (b *boot) networkCard(ctx context.Context) (card types.InstanceNetworkInterfaceSpecification, err error) {
	in, err := b.provider.findNetwork(ctx, b.account)
	if err != nil {
		return card, err
	}
	subnet, found := in.subnets[b.order.Zone]
	if !found {
		return card, fmt.Errorf("cannot launch machine %s: the target has no subnet in zone %q; add one to its subnets", b.order.Name, b.order.Zone)
	}
	groups, err := b.groups(ctx, b.order.Deployment, b.waiting)
	if err != nil {
		return card, err
	}
	group, found := groups[b.order.Group]
	if !found {
		return card, fmt.Errorf("cannot launch machine %s: its security group %q is gone; run `lipari up` again", b.order.Name, b.order.Group)
	}
	return types.InstanceNetworkInterfaceSpecification{
		DeviceIndex:              new(int32(0)),
		SubnetId:                 &subnet,
		Groups:                   []string{sdk.ToString(group.GroupId)},
		AssociatePublicIpAddress: &in.public,
		DeleteOnTermination:      new(true),
	}, nil
}
