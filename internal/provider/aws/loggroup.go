package aws

import (
	"context"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	logs "github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"
)

const logDays = 30

func (f function) logGroup() string { return "/aws/lambda/" + f.name() }

// claimLogGroup refuses a group that an earlier function of the same name left, since Lambda
// deletes none.
func (f function) claimLogGroup(ctx context.Context) error {
	if f.With["name"] == "" {
		return nil
	}
	groups, err := allPages(ctx, logs.NewDescribeLogGroupsPaginator(f.listings(), &logs.DescribeLogGroupsInput{LogGroupNamePrefix: new(f.logGroup())}),
		func(page *logs.DescribeLogGroupsOutput) []types.LogGroup { return page.LogGroups })
	for _, group := range groups {
		if sdk.ToString(group.LogGroupName) != f.logGroup() {
			continue
		}
		found, err := f.logs.get().ListTagsForResource(ctx, &logs.ListTagsForResourceInput{ResourceArn: new(strings.TrimSuffix(sdk.ToString(group.Arn), ":*"))})
		if err != nil {
			return err
		}
		return f.claim(found.Tags)
	}
	return err
}

// createLogGroup leaves a group of others as it is. The function then adds its logs to that one.
func (f function) createLogGroup(ctx context.Context) error {
	_, err := f.logs.get().CreateLogGroup(ctx, &logs.CreateLogGroupInput{LogGroupName: new(f.logGroup()), Tags: f.tags()})
	if hasCode(err, "ResourceAlreadyExistsException") {
		err = f.claimLogGroup(ctx)
	}
	if err == nil {
		_, err = f.logs.get().PutRetentionPolicy(ctx, &logs.PutRetentionPolicyInput{LogGroupName: new(f.logGroup()), RetentionInDays: new(int32(logDays))})
	}
	return sparing(err)
}

func (f function) deleteLogGroup(ctx context.Context) error {
	err := f.claimLogGroup(ctx)
	if err == nil {
		_, err = f.logs.get().DeleteLogGroup(ctx, &logs.DeleteLogGroupInput{LogGroupName: new(f.logGroup())})
	}
	return err
}
