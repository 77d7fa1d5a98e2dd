package aws

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

var objectEvents = map[string]types.Event{
	"created": "s3:ObjectCreated:*", "put": "s3:ObjectCreated:Put", "post": "s3:ObjectCreated:Post",
	"copy": "s3:ObjectCreated:Copy", "removed": "s3:ObjectRemoved:*",
}

// A notification is one entry among a bucket's, which S3 takes only all at once. The steps of one
// bucket run one at a time, so they do not undo each other's.
type notification struct{ resource }

func (n notification) id() string { return "lipari-" + n.deployment + "-" + n.ownName() }

func (n notification) own(entry types.LambdaFunctionConfiguration) bool {
	return sdk.ToString(entry.Id) == n.id()
}

// sameEvents reports whether an entry fires for just what this one should.
func (n notification) sameEvents(entry types.LambdaFunctionConfiguration) bool {
	filter := map[string]string{}
	for _, rule := range orZero(orZero(entry.Filter).Key).FilterRules {
		filter[strings.ToLower(string(rule.Name))] = sdk.ToString(rule.Value)
	}
	return slices.Equal(entry.Events, []types.Event{objectEvents[n.With["type"]]}) && filter["prefix"] == n.With["prefix"] && filter["suffix"] == n.With["suffix"]
}

func (n notification) read(ctx context.Context) (*types.NotificationConfiguration, error) {
	found, err := n.s3.GetBucketNotificationConfiguration(ctx, &s3.GetBucketNotificationConfigurationInput{Bucket: new(n.With["bucket"])})
	if err != nil {
		return nil, err
	}
	return &types.NotificationConfiguration{
		LambdaFunctionConfigurations: found.LambdaFunctionConfigurations, QueueConfigurations: found.QueueConfigurations,
		TopicConfigurations: found.TopicConfigurations, EventBridgeConfiguration: found.EventBridgeConfiguration,
	}, nil
}

// replace puts entries in place of this one, and leaves all others. It asks for no test of the
// destinations: that would send test events to those of others, and fail if one of them is gone.
func (n notification) replace(ctx context.Context, entries ...types.LambdaFunctionConfiguration) error {
	return n.retry(ctx, "S3 to end another change to the bucket", codes("OperationAborted"), func() error {
		all, err := n.read(ctx)
		if err != nil {
			return err
		}
		all.LambdaFunctionConfigurations = append(slices.DeleteFunc(all.LambdaFunctionConfigurations, func(entry types.LambdaFunctionConfiguration) bool {
			// Where two events of the deployment trade places, the first to move takes the other's.
			return n.own(entry) || len(entries) > 0 && strings.HasPrefix(sdk.ToString(entry.Id), "lipari-"+n.deployment+"-") && n.sameEvents(entry)
		}), entries...)
		_, err = n.s3.PutBucketNotificationConfiguration(ctx, &s3.PutBucketNotificationConfigurationInput{
			Bucket: new(n.With["bucket"]), NotificationConfiguration: all, SkipDestinationValidation: new(true),
		})
		return err
	})
}

func (n notification) apply(ctx context.Context) (outputs, error) {
	partition, _ := n.partition()
	if err := n.admit(ctx, "s3", "arn:"+partition+":s3:::"+n.With["bucket"]); err != nil {
		return nil, err
	}
	entry := types.LambdaFunctionConfiguration{Id: new(n.id()), LambdaFunctionArn: new(n.With["function"]), Events: []types.Event{objectEvents[n.With["type"]]}}
	var rules []types.FilterRule
	for _, name := range []types.FilterRuleName{types.FilterRuleNamePrefix, types.FilterRuleNameSuffix} {
		if value := n.With[string(name)]; value != "" {
			rules = append(rules, types.FilterRule{Name: name, Value: &value})
		}
	}
	if rules != nil {
		entry.Filter = &types.NotificationConfigurationFilter{Key: &types.S3KeyFilter{FilterRules: rules}}
	}
	return nil, n.replace(ctx, entry)
}

func (n notification) inspect(ctx context.Context) (string, error) {
	all, err := n.read(ctx)
	entries := orZero(all).LambdaFunctionConfigurations
	at := slices.IndexFunc(entries, n.own)
	switch {
	case at < 0:
		return "the bucket's notification is gone", ignoring(err, noSuchBucket)
	case !n.sameEvents(entries[at]) || sdk.ToString(entries[at].LambdaFunctionArn) != n.With["function"]:
		return "the bucket's notification differs", nil
	}
	return n.inspectAdmission(ctx)
}

func (n notification) remove(ctx context.Context) error {
	err := n.replace(ctx)
	if err == nil {
		// The bucket's next change must not read this entry, and write it back.
		err = poll(ctx, settleWithin, n.waiting, func() (string, error) {
			all, err := n.read(ctx)
			if slices.ContainsFunc(orZero(all).LambdaFunctionConfigurations, n.own) {
				return "S3 to drop the notification", nil
			}
			return "", err
		})
	}
	if err := ignoring(err, noSuchBucket); err != nil {
		return err
	}
	return n.dismiss(ctx)
}
