package aws

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// A network is where machines go: one subnet for each zone of a VPC.
type network struct {
	vpc     string
	subnets map[string]string
	// public is true if the subnets lead to an internet gateway, so that a public address is of use.
	public bool
}

func (p *Provider) findNetwork(ctx context.Context, a *account) (network, error) {
	return p.network.Get(func() (network, error) {
		if len(p.options.Subnets) > 0 {
			return a.givenNetwork(ctx, p.options.Subnets)
		}
		return a.defaultNetwork(ctx)
	})
}

func (a *account) subnets(ctx context.Context, which types.Filter) ([]types.Subnet, error) {
	input := &ec2.DescribeSubnetsInput{Filters: []types.Filter{which}, MaxResults: new(int32(1000))}
	subnets, err := allPages(ctx, ec2.NewDescribeSubnetsPaginator(a.listings(), input),
		func(page *ec2.DescribeSubnetsOutput) []types.Subnet { return page.Subnets })
	return subnets, a.cannot("list the subnets", err)
}

func (a *account) defaultNetwork(ctx context.Context) (network, error) {
	subnets, err := a.subnets(ctx, filter("default-for-az", "true"))
	if err != nil {
		return network{}, err
	}
	if len(subnets) == 0 {
		return network{}, &launcher.Unclear{
			Setting:  "subnets",
			Question: fmt.Sprintf("The account has no default VPC in %s. Which subnets should the machines be in?", a.region),
			Help:     "Give the ids of subnets of one VPC, one for each zone, or run `aws ec2 create-default-vpc`.",
		}
	}
	found, err := networkOf(subnets)
	found.public = true
	return found, err
}

func (a *account) givenNetwork(ctx context.Context, ids []string) (network, error) {
	subnets, err := a.subnets(ctx, filter("subnet-id", ids...))
	if err != nil {
		return network{}, err
	}
	for _, id := range ids {
		if !slices.ContainsFunc(subnets, func(s types.Subnet) bool { return sdk.ToString(s.SubnetId) == id }) {
			return network{}, fmt.Errorf("cannot use subnet %q: the account has no such subnet in %s; correct the target's subnets or region", id, a.region)
		}
	}
	found, err := networkOf(subnets)
	if err != nil {
		return network{}, err
	}
	found.public, err = a.arePublic(ctx, found.vpc, ids)
	return found, err
}

func networkOf(subnets []types.Subnet) (network, error) {
	found := network{vpc: sdk.ToString(subnets[0].VpcId), subnets: map[string]string{}}
	for _, subnet := range subnets {
		id, zone := sdk.ToString(subnet.SubnetId), sdk.ToString(subnet.AvailabilityZone)
		if sdk.ToString(subnet.VpcId) != found.vpc {
			return network{}, fmt.Errorf("cannot use both %s and %s: they are in different VPCs; give subnets of one", sdk.ToString(subnets[0].SubnetId), id)
		}
		if other, taken := found.subnets[zone]; taken {
			return network{}, fmt.Errorf("cannot use both %s and %s: they are both in %s; give one subnet for each zone", other, id, zone)
		}
		found.subnets[zone] = id
	}
	return found, nil
}

// arePublic refuses a mixture, in which chance would decide whether the front service can be reached.
func (a *account) arePublic(ctx context.Context, vpc string, subnets []string) (bool, error) {
	input := &ec2.DescribeRouteTablesInput{Filters: []types.Filter{filter("vpc-id", vpc)}, MaxResults: new(int32(100))}
	tables, err := allPages(ctx, ec2.NewDescribeRouteTablesPaginator(a.listings(), input),
		func(page *ec2.DescribeRouteTablesOutput) []types.RouteTable { return page.RouteTables })
	if err != nil {
		return false, a.cannot("list the route tables", err)
	}
	example := map[bool]string{}
	for _, subnet := range subnets {
		example[slices.ContainsFunc(routesOf(subnet, tables), func(route types.Route) bool {
			return strings.HasPrefix(sdk.ToString(route.GatewayId), "igw-") && route.DestinationCidrBlock != nil
		})] = subnet
	}
	if len(example) > 1 {
		return false, fmt.Errorf("cannot use both %s and %s: only the first has a route to an internet gateway; give only public subnets, or only private ones",
			example[true], example[false])
	}
	return example[true] != "", nil
}

// routesOf returns the routes of a subnet's own table, or else those of the VPC's main one.
func routesOf(subnet string, tables []types.RouteTable) []types.Route {
	var own, main *types.RouteTable
	for _, table := range tables {
		for _, association := range table.Associations {
			if sdk.ToString(association.SubnetId) == subnet {
				own = &table
			} else if sdk.ToBool(association.Main) {
				main = &table
			}
		}
	}
	return cmp.Or(own, main, &types.RouteTable{}).Routes
}
