package aws

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// A permission is an inbound rule with one source. It also describes rules that others added.
type permission struct {
	protocol                      string
	first, last                   int32
	group, ipv4, ipv6, prefixList string
}

func checkRules(groups []launcher.Group) error {
	for _, group := range groups {
		for _, rule := range group.Rules {
			if rule.FromGroup == "" {
				if _, err := netip.ParsePrefix(rule.FromRange); err != nil {
					return fmt.Errorf("cannot secure group %s: %q is not an address range such as 192.0.2.0/24", group.Name, rule.FromRange)
				}
			} else if !slices.ContainsFunc(groups, func(g launcher.Group) bool { return g.Name == rule.FromGroup }) {
				return fmt.Errorf("cannot secure group %s: a rule names the unknown group %q", group.Name, rule.FromGroup)
			}
		}
	}
	return nil
}

// permissionsByGroup has an entry for every wanted group, even one without rules.
func permissionsByGroup(wanted []launcher.Group, groups map[string]types.SecurityGroup) map[string][]permission {
	byGroup := map[string][]permission{}
	for _, group := range wanted {
		byGroup[group.Name] = nil
		for _, rule := range group.Rules {
			p := permission{protocol: "tcp", first: int32(rule.First), last: int32(rule.Last)}
			// EC2 stores a range in its canonical form.
			switch from, _ := netip.ParsePrefix(rule.FromRange); {
			case rule.FromGroup != "":
				p.group = sdk.ToString(groups[rule.FromGroup].GroupId)
			case from.Addr().Is4():
				p.ipv4 = from.Masked().String()
			default:
				p.ipv6 = from.Masked().String()
			}
			byGroup[group.Name] = append(byGroup[group.Name], p)
		}
	}
	return byGroup
}

func permissionsOf(group types.SecurityGroup) []permission {
	var all []permission
	for _, rule := range group.IpPermissions {
		add := func(p permission) {
			p.protocol, p.first, p.last = sdk.ToString(rule.IpProtocol), sdk.ToInt32(rule.FromPort), sdk.ToInt32(rule.ToPort)
			all = append(all, p)
		}
		for _, source := range rule.UserIdGroupPairs {
			add(permission{group: sdk.ToString(source.GroupId)})
		}
		for _, source := range rule.IpRanges {
			add(permission{ipv4: sdk.ToString(source.CidrIp)})
		}
		for _, source := range rule.Ipv6Ranges {
			add(permission{ipv6: sdk.ToString(source.CidrIpv6)})
		}
		for _, source := range rule.PrefixListIds {
			add(permission{prefixList: sdk.ToString(source.PrefixListId)})
		}
	}
	return all
}

func (p permission) request() []types.IpPermission {
	rule := types.IpPermission{IpProtocol: &p.protocol}
	if slices.Contains([]string{"tcp", "udp", "icmp", "icmpv6"}, p.protocol) {
		rule.FromPort, rule.ToPort = &p.first, &p.last
	}
	switch {
	case p.group != "":
		rule.UserIdGroupPairs = []types.UserIdGroupPair{{GroupId: &p.group}}
	case p.ipv4 != "":
		rule.IpRanges = []types.IpRange{{CidrIp: &p.ipv4}}
	case p.ipv6 != "":
		rule.Ipv6Ranges = []types.Ipv6Range{{CidrIpv6: &p.ipv6}}
	default:
		rule.PrefixListIds = []types.PrefixListId{{PrefixListId: &p.prefixList}}
	}
	return []types.IpPermission{rule}
}

// openRules adds the missing rules, one to a request: EC2 refuses a whole request for one duplicate.
func (a *account) openRules(ctx context.Context, groups map[string]types.SecurityGroup, wanted map[string][]permission) error {
	for name, permissions := range wanted {
		present := permissionsOf(groups[name])
		for _, p := range permissions {
			if slices.Contains(present, p) {
				continue
			}
			err := onceVisible(ctx, silently, func() error {
				_, err := a.ec2.get().AuthorizeSecurityGroupIngress(ctx,
					&ec2.AuthorizeSecurityGroupIngressInput{GroupId: groups[name].GroupId, IpPermissions: p.request()})
				return ignoring(err, "InvalidPermission.Duplicate")
			})
			if err != nil {
				return a.cannot(fmt.Sprintf("open port %d in security group %s", p.first, name), err)
			}
		}
	}
	return nil
}

func (a *account) revokeAllBut(ctx context.Context, groups map[string]types.SecurityGroup, wanted map[string][]permission) error {
	for name, group := range groups {
		for _, p := range permissionsOf(group) {
			if slices.Contains(wanted[name], p) {
				continue
			}
			_, err := a.ec2.get().RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: group.GroupId, IpPermissions: p.request()})
			if err := ignoring(err, "InvalidPermission.NotFound", "InvalidGroup.NotFound"); err != nil {
				return a.cannot(fmt.Sprintf("close port %d in security group %s", p.first, name), err)
			}
		}
	}
	return nil
}
