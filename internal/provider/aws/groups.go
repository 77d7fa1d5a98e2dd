package aws

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// groupVisibleWithin is short because a deleted group, unlike an instance, leaves no trace that
// would end the wait for it.
const groupVisibleWithin = time.Minute

// Secure opens what is new before it closes what is old, so that no wanted connection is cut. A
// group that an unlisted machine is still in loses its rules, and goes once it is empty.
func (p *Provider) Secure(ctx context.Context, deployment string, wanted []launcher.Group) error {
	if err := checkRules(wanted); err != nil {
		return err
	}
	a, err := p.connect(ctx)
	if err != nil {
		return err
	}
	in, err := p.findNetwork(ctx, a)
	if err != nil {
		return err
	}
	lock := p.firewalls.At(deployment)
	lock.Lock()
	defer lock.Unlock()
	groups, err := a.makeGroups(ctx, deployment, in.vpc, wanted)
	if err != nil {
		return err
	}
	rules := permissionsByGroup(wanted, groups)
	if err := a.openRules(ctx, groups, rules); err != nil {
		return err
	}
	occupied, err := a.moveMachines(ctx, deployment, wanted, groups)
	if err != nil {
		return err
	}
	if err := a.revokeAllBut(ctx, groups, rules); err != nil {
		return err
	}
	maps.DeleteFunc(groups, func(name string, group types.SecurityGroup) bool {
		_, isWanted := rules[name]
		return isWanted || occupied[sdk.ToString(group.GroupId)]
	})
	_, err = a.deleteGroups(ctx, deployment, groups)
	return err
}

func newGroups(deployment string) topic {
	return topic{deployment, "group"}
}

// groups returns a deployment's security groups by their names within it.
func (a *account) groups(ctx context.Context, deployment string, waiting func(string)) (map[string]types.SecurityGroup, error) {
	groups := map[string]types.SecurityGroup{}
	err := a.recent.catchUp(ctx, newGroups(deployment), "", waiting, func() ([]string, error) {
		input := &ec2.DescribeSecurityGroupsInput{Filters: ownedBy(deployment, ""), MaxResults: new(int32(1000))}
		listed, err := allPages(ctx, ec2.NewDescribeSecurityGroupsPaginator(a.listings(), input),
			func(page *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups })
		clear(groups)
		for _, group := range listed {
			groups[tagValue(group.Tags, nameTag)] = group
		}
		return slices.Collect(maps.Keys(groups)), a.cannot("list the security groups", err)
	})
	return groups, err
}

// makeGroups returns all of a deployment's groups, once the wanted ones are among them.
func (a *account) makeGroups(ctx context.Context, deployment, vpc string, wanted []launcher.Group) (map[string]types.SecurityGroup, error) {
	var groups map[string]types.SecurityGroup
	err := poll(ctx, groupVisibleWithin, silently, func() (cause string, err error) {
		if groups, err = a.groups(ctx, deployment, silently); err != nil {
			return "", err
		}
		for _, group := range groups {
			if other := sdk.ToString(group.VpcId); other != vpc {
				return "", fmt.Errorf("cannot move the deployment from %s to %s: put the target's subnets back, or take it down first", other, vpc)
			}
		}
		for _, group := range wanted {
			if _, exists := groups[group.Name]; !exists && err == nil {
				cause = "security group " + displayName(deployment, group.Name) + " to be listed with the deployment's tags"
				err = a.createGroup(ctx, deployment, group.Name, vpc)
			}
		}
		return cause, err
	})
	return groups, err
}

// createGroup needs no client token, as a group's name is unique within its VPC.
func (a *account) createGroup(ctx context.Context, deployment, name, vpc string) error {
	a.recent.expect(newGroups(deployment), name, name, groupVisibleWithin)
	_, err := a.ec2.get().CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{
		GroupName:         new(displayName(deployment, name)),
		Description:       new("Managed by Lipari, which removes any rule that it did not make"),
		VpcId:             &vpc,
		TagSpecifications: tagsFor(deployment, name, types.ResourceTypeSecurityGroup),
	})
	if err = ignoring(err, "InvalidGroup.Duplicate"); hadNoEffect(err) {
		a.recent.forget(newGroups(deployment), name)
	}
	return a.cannot("create security group "+name, err)
}

// moveMachines returns the ids of the groups that hold machines which no wanted group lists.
func (a *account) moveMachines(ctx context.Context, deployment string, wanted []launcher.Group, groups map[string]types.SecurityGroup) (map[string]bool, error) {
	instances, err := a.instances(ctx, deployment, "", silently)
	if err != nil {
		return nil, err
	}
	occupied := map[string]bool{}
	for _, instance := range living(instances) {
		name := tagValue(instance.Tags, nameTag)
		if i := slices.IndexFunc(wanted, func(g launcher.Group) bool { return slices.Contains(g.Machines, name) }); i >= 0 {
			if err := a.move(ctx, instance, sdk.ToString(groups[wanted[i].Name].GroupId)); err != nil {
				return nil, a.cannot("move machine "+name+" into security group "+wanted[i].Name, err)
			}
			continue
		}
		for _, group := range instance.SecurityGroups {
			occupied[sdk.ToString(group.GroupId)] = true
		}
	}
	return occupied, nil
}

func (a *account) move(ctx context.Context, instance types.Instance, group string) error {
	if len(instance.SecurityGroups) == 1 && sdk.ToString(instance.SecurityGroups[0].GroupId) == group {
		return nil
	}
	return onceVisible(ctx, silently, func() error {
		_, err := a.ec2.get().ModifyInstanceAttribute(ctx, &ec2.ModifyInstanceAttributeInput{InstanceId: instance.InstanceId, Groups: []string{group}})
		return err
	})
}

// deleteGroups passes over the groups that something still depends on, and names one of them.
func (a *account) deleteGroups(ctx context.Context, deployment string, groups map[string]types.SecurityGroup) (inUse string, err error) {
	for name, group := range groups {
		a.recent.forget(newGroups(deployment), name)
		_, err := a.ec2.get().DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: group.GroupId})
		if hasCode(err, "DependencyViolation") {
			inUse = max(inUse, sdk.ToString(group.GroupId))
		} else if err := ignoring(err, "InvalidGroup.NotFound"); err != nil {
			return "", a.cannot("delete security group "+name, err)
		}
	}
	return inUse, nil
}
