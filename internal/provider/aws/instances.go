package aws

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/internal/cloudinit"
)

const instanceNotFound = "InvalidInstanceID.NotFound"

// List returns the machines that are not terminated, by name. It waits for any that was just
// launched and that EC2 does not list yet.
func (p *Provider) List(ctx context.Context, deployment string) ([]launcher.Machine, error) {
	a, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	instances, err := a.instances(ctx, deployment, "", silently)
	if err != nil {
		return nil, err
	}
	var machines []launcher.Machine
	for _, instance := range living(instances) {
		machines = append(machines, machineOf(instance))
	}
	return slices.CompactFunc(machines, func(a, b launcher.Machine) bool { return a.Name == b.Name }), nil
}

func launches(deployment string) topic {
	return topic{deployment, "machine"}
}

// instances returns those of a machine, or of the whole deployment if name is empty, in any state.
func (a *account) instances(ctx context.Context, deployment, name string, waiting func(string)) ([]types.Instance, error) {
	var instances []types.Instance
	err := a.recent.catchUp(ctx, launches(deployment), name, waiting, func() (tokens []string, err error) {
		instances, err = a.describeInstances(ctx, ownedBy(deployment, name)...)
		return tokensOf(instances), err
	})
	return instances, err
}

func (a *account) describeInstances(ctx context.Context, filters ...types.Filter) ([]types.Instance, error) {
	input := &ec2.DescribeInstancesInput{Filters: filters, MaxResults: new(int32(1000))}
	instances, err := allPages(ctx, ec2.NewDescribeInstancesPaginator(a.listings(), input), instancesOn)
	return instances, a.cannot("list the instances", err)
}

func instancesOn(page *ec2.DescribeInstancesOutput) []types.Instance {
	var instances []types.Instance
	for _, reservation := range page.Reservations {
		instances = append(instances, reservation.Instances...)
	}
	return instances
}

func tokensOf(instances []types.Instance) []string {
	var tokens []string
	for _, instance := range instances {
		tokens = append(tokens, sdk.ToString(instance.ClientToken))
	}
	return tokens
}

func stateOf(instance types.Instance) types.InstanceStateName {
	if instance.State == nil {
		return types.InstanceStateNamePending
	}
	return instance.State.Name
}

func isDead(instance types.Instance) bool {
	state := stateOf(instance)
	return state == types.InstanceStateNameShuttingDown || state == types.InstanceStateNameTerminated
}

// living returns the instances that are not dead, by name. Where a copy has taken an instance's
// tags along, the older comes first.
func living(instances []types.Instance) []types.Instance {
	alive := slices.DeleteFunc(slices.Clone(instances), isDead)
	slices.SortFunc(alive, func(a, b types.Instance) int {
		return cmp.Or(cmp.Compare(tagValue(a.Tags, nameTag), tagValue(b.Tags, nameTag)),
			sdk.ToTime(a.LaunchTime).Compare(sdk.ToTime(b.LaunchTime)))
	})
	return alive
}

func machineOf(instance types.Instance) launcher.Machine {
	return launcher.Machine{
		Deployment:    tagValue(instance.Tags, deploymentTag),
		Name:          tagValue(instance.Tags, nameTag),
		Address:       sdk.ToString(instance.PrivateIpAddress),
		PublicAddress: sdk.ToString(instance.PublicIpAddress),
		Image:         sdk.ToString(instance.ImageId),
		User:          cloudinit.User,
		Running:       stateOf(instance) == types.InstanceStateNameRunning,
	}
}
