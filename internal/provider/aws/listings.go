package aws

import (
	"context"

	logs "github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	cognito "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
)

// A pager is any of the SDK's paginators.
type pager[Page, Option any] interface {
	HasMorePages() bool
	NextPage(ctx context.Context, options ...Option) (Page, error)
}

// allPages gathers the items of every page of a listing.
func allPages[Page, Option, Item any](ctx context.Context, pages pager[Page, Option], items func(Page) []Item) ([]Item, error) {
	var all []Item
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
	}
	return all, nil
}

// listings stands in for the hidden clients where a paginator takes one as an interface.
type listings struct{ of *account }

func (a *account) listings() listings { return listings{a} }

func (l listings) DescribeImages(ctx context.Context, in *ec2.DescribeImagesInput, o ...func(*ec2.Options)) (*ec2.DescribeImagesOutput, error) {
	return l.of.ec2.get().DescribeImages(ctx, in, o...)
}

func (l listings) DescribeInstances(ctx context.Context, in *ec2.DescribeInstancesInput, o ...func(*ec2.Options)) (*ec2.DescribeInstancesOutput, error) {
	return l.of.ec2.get().DescribeInstances(ctx, in, o...)
}

func (l listings) DescribeInstanceTypes(ctx context.Context, in *ec2.DescribeInstanceTypesInput, o ...func(*ec2.Options)) (*ec2.DescribeInstanceTypesOutput, error) {
	return l.of.ec2.get().DescribeInstanceTypes(ctx, in, o...)
}

func (l listings) DescribeInstanceTypeOfferings(ctx context.Context, in *ec2.DescribeInstanceTypeOfferingsInput, o ...func(*ec2.Options)) (*ec2.DescribeInstanceTypeOfferingsOutput, error) {
	return l.of.ec2.get().DescribeInstanceTypeOfferings(ctx, in, o...)
}

func (l listings) DescribeRouteTables(ctx context.Context, in *ec2.DescribeRouteTablesInput, o ...func(*ec2.Options)) (*ec2.DescribeRouteTablesOutput, error) {
	return l.of.ec2.get().DescribeRouteTables(ctx, in, o...)
}

func (l listings) DescribeSecurityGroups(ctx context.Context, in *ec2.DescribeSecurityGroupsInput, o ...func(*ec2.Options)) (*ec2.DescribeSecurityGroupsOutput, error) {
	return l.of.ec2.get().DescribeSecurityGroups(ctx, in, o...)
}

func (l listings) DescribeSubnets(ctx context.Context, in *ec2.DescribeSubnetsInput, o ...func(*ec2.Options)) (*ec2.DescribeSubnetsOutput, error) {
	return l.of.ec2.get().DescribeSubnets(ctx, in, o...)
}

func (l listings) DescribeVolumes(ctx context.Context, in *ec2.DescribeVolumesInput, o ...func(*ec2.Options)) (*ec2.DescribeVolumesOutput, error) {
	return l.of.ec2.get().DescribeVolumes(ctx, in, o...)
}

func (l listings) DescribeLogGroups(ctx context.Context, in *logs.DescribeLogGroupsInput, o ...func(*logs.Options)) (*logs.DescribeLogGroupsOutput, error) {
	return l.of.logs.get().DescribeLogGroups(ctx, in, o...)
}

func (l listings) ListEventSourceMappings(ctx context.Context, in *lambda.ListEventSourceMappingsInput, o ...func(*lambda.Options)) (*lambda.ListEventSourceMappingsOutput, error) {
	return l.of.lambda.get().ListEventSourceMappings(ctx, in, o...)
}

func (l listings) ListRolePolicies(ctx context.Context, in *iam.ListRolePoliciesInput, o ...func(*iam.Options)) (*iam.ListRolePoliciesOutput, error) {
	return l.of.iam.get().ListRolePolicies(ctx, in, o...)
}

func (l listings) ListUserPools(ctx context.Context, in *cognito.ListUserPoolsInput, o ...func(*cognito.Options)) (*cognito.ListUserPoolsOutput, error) {
	return l.of.cognito.get().ListUserPools(ctx, in, o...)
}

func (l listings) ListUserPoolClients(ctx context.Context, in *cognito.ListUserPoolClientsInput, o ...func(*cognito.Options)) (*cognito.ListUserPoolClientsOutput, error) {
	return l.of.cognito.get().ListUserPoolClients(ctx, in, o...)
}
