package aws

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// Destroy terminates a machine, and waits until it and its disk are gone.
func (p *Provider) Destroy(ctx context.Context, deployment, name string) error {
	if name == "" {
		return errors.New("cannot destroy a machine without its name")
	}
	a, err := p.connect(ctx)
	if err != nil {
		return err
	}
	lock := p.machines.At(displayName(deployment, name))
	lock.Lock()
	defer lock.Unlock()
	return a.removeMachines(ctx, deployment, name)
}

// Release removes the machines, then the rules, then the groups, until a listing shows none. An
// instance that no listing shows yet keeps its group from being deleted, so it cannot be missed.
func (p *Provider) Release(ctx context.Context, deployment string) error {
	a, err := p.connect(ctx)
	if err != nil {
		return err
	}
	if err := a.awaitNewVolumes(ctx, deployment); err != nil {
		return err
	}
	lock := p.firewalls.At(deployment)
	lock.Lock()
	defer lock.Unlock()
	return poll(ctx, visibleWithin, silently, func() (string, error) {
		if err := a.removeMachines(ctx, deployment, ""); err != nil {
			return "", err
		}
		if _, err := a.releaseAddresses(ctx, deployment, "", silently); err != nil {
			return "", err
		}
		groups, err := a.groups(ctx, deployment, silently)
		if err != nil || len(groups) == 0 {
			return "", err
		}
		if err := a.revokeAllBut(ctx, groups, nil); err != nil {
			return "", err
		}
		inUse, err := a.deleteGroups(ctx, deployment, groups)
		if inUse != "" {
			return "security group " + inUse + " to be free of the network interface or the other group that uses it", err
		}
		return "the security groups to be gone", err
	})
}

// removeMachines removes the named machine, or all of them if name is empty.
func (a *account) removeMachines(ctx context.Context, deployment, name string) error {
	return poll(ctx, changeWithin, silently, func() (cause string, err error) {
		instances, err := a.instances(ctx, deployment, name, silently)
		if err != nil {
			return "", err
		}
		for _, instance := range instances {
			if stateOf(instance) == types.InstanceStateNameTerminated {
				continue
			}
			cause = "instance " + sdk.ToString(instance.InstanceId) + " to be terminated"
			if err := a.terminate(ctx, instance); err != nil {
				return "", err
			}
		}
		if cause != "" {
			return cause, nil
		}
		for _, instance := range instances {
			a.recent.forget(launches(deployment), tagValue(instance.Tags, nameTag))
		}
		return a.deleteVolumes(ctx, deployment, name)
	})
}

func (a *account) terminate(ctx context.Context, instance types.Instance) error {
	if isDead(instance) {
		return nil
	}
	id := sdk.ToString(instance.InstanceId)
	_, err := a.ec2.get().TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{id}})
	return a.cannot("terminate instance "+id, ignoring(err, instanceNotFound))
}

// deleteVolumes removes the disks that outlived their instances, and returns a cause to wait if any did.
func (a *account) deleteVolumes(ctx context.Context, deployment, name string) (cause string, err error) {
	input := &ec2.DescribeVolumesInput{Filters: ownedBy(deployment, name), MaxResults: new(int32(500))}
	volumes, err := allPages(ctx, ec2.NewDescribeVolumesPaginator(a.listings(), input),
		func(page *ec2.DescribeVolumesOutput) []types.Volume { return page.Volumes })
	if err != nil {
		return "", a.cannot("list the volumes", err)
	}
	for _, volume := range volumes {
		if volume.State == types.VolumeStateDeleting || volume.State == types.VolumeStateDeleted {
			continue
		}
		id := sdk.ToString(volume.VolumeId)
		cause = fmt.Sprintf("volume %s, which is %s, to be deleted", id, volume.State)
		_, err := a.ec2.get().DeleteVolume(ctx, &ec2.DeleteVolumeInput{VolumeId: &id})
		if err := ignoring(err, volumeNotFound, "VolumeInUse", "IncorrectState"); err != nil {
			return "", a.cannot("delete volume "+id, err)
		}
	}
	return cause, nil
}
