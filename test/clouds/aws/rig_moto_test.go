//go:build linux

package aws

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/netip"
	"slices"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

// moto is the tests' own view of the account, past the provider and the proxy.
var moto = ec2.New(ec2.Options{
	Region: region, BaseEndpoint: new(motoURL), Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
})

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// emptyAccount starts a test with nothing but the default VPC, and points the SDK at moto.
func emptyAccount(t *testing.T) {
	t.Helper()
	response, err := http.Post(motoURL+"/moto-api/reset", "", nil)
	must(t, err)
	must(t, response.Body.Close())
	t.Setenv("AWS_ENDPOINT_URL", motoURL)
	look(t)
}

// A snapshot is the account at one time. Its instances are not terminated.
type snapshot struct {
	instances []types.Instance
	groups    []types.SecurityGroup
}

func takeSnapshot(ctx context.Context) (snapshot, error) {
	var s snapshot
	listed, err := moto.DescribeInstances(ctx, &ec2.DescribeInstancesInput{})
	if err != nil {
		return s, err
	}
	for _, reservation := range listed.Reservations {
		s.instances = append(s.instances, reservation.Instances...)
	}
	s.instances = slices.DeleteFunc(s.instances, func(i types.Instance) bool { return i.State.Name == types.InstanceStateNameTerminated })
	for i, instance := range s.instances {
		// Unlike EC2, moto shows the groups that a launch gave to the interface only there.
		if len(instance.SecurityGroups) == 0 {
			s.instances[i].SecurityGroups = instance.NetworkInterfaces[0].Groups
		}
	}
	groups, err := moto.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{})
	if err != nil {
		return s, err
	}
	s.groups = groups.SecurityGroups
	return s, nil
}

func look(t *testing.T) snapshot {
	t.Helper()
	s, err := takeSnapshot(t.Context())
	must(t, err)
	return s
}

func onlyInstance(t *testing.T) types.Instance {
	t.Helper()
	instances := look(t).instances
	if len(instances) != 1 {
		t.Fatalf("there are %d instances, want one", len(instances))
	}
	return instances[0]
}

func tag(tags []types.Tag, key string) string {
	if i := slices.IndexFunc(tags, func(tag types.Tag) bool { return *tag.Key == "lipari:"+key }); i >= 0 {
		return *tags[i].Value
	}
	return ""
}

// remains names what a deployment has, or what any has if the id is empty.
func remains(t *testing.T, deployment string) []string {
	t.Helper()
	var names []string
	add := func(kind string, tags []types.Tag) {
		if id := tag(tags, "deployment"); id != "" && (id == deployment || deployment == "") {
			names = append(names, kind+" "+tag(tags, "name"))
		}
	}
	s := look(t)
	for _, instance := range s.instances {
		add("instance", instance.Tags)
	}
	for _, address := range elasticIPs(t) {
		add("address", address.Tags)
	}
	for _, group := range s.groups {
		add("group", group.Tags)
	}
	for _, volume := range volumes(t) {
		add("volume", volume.Tags)
	}
	return names
}

func wantNothingLeft(t *testing.T) {
	t.Helper()
	if left, running := remains(t, ""), look(t).instances; len(left)+len(running) > 0 {
		t.Errorf("left behind: %q, and %d instances in all", left, len(running))
	}
}

func volumes(t *testing.T) []types.Volume {
	t.Helper()
	listed, err := moto.DescribeVolumes(t.Context(), &ec2.DescribeVolumesInput{})
	must(t, err)
	return listed.Volumes
}

func (s snapshot) instance(deployment, name string) types.Instance {
	return s.instances[slices.IndexFunc(s.instances, func(i types.Instance) bool {
		return tag(i.Tags, "deployment") == deployment && tag(i.Tags, "name") == name
	})]
}

func (s snapshot) has(id string) bool {
	return slices.ContainsFunc(s.instances, func(i types.Instance) bool { return *i.InstanceId == id })
}

func (s snapshot) group(id *string) types.SecurityGroup {
	if i := slices.IndexFunc(s.groups, func(g types.SecurityGroup) bool { return *g.GroupId == *id }); i >= 0 {
		return s.groups[i]
	}
	return types.SecurityGroup{}
}

func (s snapshot) rules(instance types.Instance) []launcher.Rule {
	var rules []launcher.Rule
	for _, member := range instance.SecurityGroups {
		for _, p := range s.group(member.GroupId).IpPermissions {
			first, last := int(sdk.ToInt32(p.FromPort)), int(sdk.ToInt32(p.ToPort))
			for _, from := range p.IpRanges {
				rules = append(rules, launcher.Rule{First: first, Last: last, FromRange: *from.CidrIp})
			}
			for _, from := range p.Ipv6Ranges {
				rules = append(rules, launcher.Rule{First: first, Last: last, FromRange: *from.CidrIpv6})
			}
			for _, from := range p.UserIdGroupPairs {
				rules = append(rules, launcher.Rule{First: first, Last: last, FromGroup: tag(s.group(from.GroupId).Tags, "name")})
			}
		}
	}
	return rules
}

// isUsed tells whether an instance is in a group, or another group's rule names it.
func (s snapshot) isUsed(id string) bool {
	for _, instance := range s.instances {
		if slices.ContainsFunc(instance.SecurityGroups, func(g types.GroupIdentifier) bool { return *g.GroupId == id }) {
			return true
		}
	}
	for _, group := range s.groups {
		for _, p := range group.IpPermissions {
			if *group.GroupId != id && slices.ContainsFunc(p.UserIdGroupPairs, func(g types.UserIdGroupPair) bool { return *g.GroupId == id }) {
				return true
			}
		}
	}
	return false
}

func userData(ctx context.Context, instance types.Instance) ([]byte, error) {
	answer, err := moto.DescribeInstanceAttribute(ctx,
		&ec2.DescribeInstanceAttributeInput{InstanceId: instance.InstanceId, Attribute: types.InstanceAttributeNameUserData})
	if err != nil {
		return nil, err
	}
	return base64.StdEncoding.DecodeString(sdk.ToString(answer.UserData.Value))
}

// servers tells the rig which guests to run.
func servers(ctx context.Context) ([]rig.Server, error) {
	s, err := takeSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	var all []rig.Server
	for _, instance := range s.instances {
		server := rig.Server{ID: *instance.InstanceId, Filtered: true, Stopped: instance.State.Name == types.InstanceStateNameStopped}
		server.Private, _ = netip.ParseAddr(sdk.ToString(instance.PrivateIpAddress))
		server.Public, _ = netip.ParseAddr(sdk.ToString(instance.PublicIpAddress))
		if server.UserData, err = userData(ctx, instance); err != nil {
			return nil, err
		}
		for _, rule := range s.rules(instance) {
			for _, from := range s.sources(rule) {
				server.Rules = append(server.Rules, rig.Rule{First: rule.First, Last: rule.Last, From: netip.MustParsePrefix(from)})
			}
		}
		all = append(all, server)
	}
	return all, nil
}

func (s snapshot) sources(rule launcher.Rule) []string {
	if rule.FromRange != "" {
		return []string{rule.FromRange}
	}
	var members []string
	for _, instance := range s.instances {
		for _, member := range instance.SecurityGroups {
			if tag(s.group(member.GroupId).Tags, "name") == rule.FromGroup {
				members = append(members, *instance.PrivateIpAddress+"/32")
			}
		}
	}
	return members
}
