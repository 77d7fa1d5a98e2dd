package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
)

var noSuchQueue = []string{"AWS.SimpleQueueService.NonExistentQueue", "QueueDoesNotExist"}

var queueAttributes = map[string]string{
	"visibility_timeout": "VisibilityTimeout", "retention": "MessageRetentionPeriod", "delay": "DelaySeconds",
}

type queue struct{ resource }

// find returns the queue's URL, or nil.
func (q queue) find(ctx context.Context) (*string, error) {
	found, err := q.sqs.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: new(q.name())})
	if err != nil {
		return nil, ignoring(err, noSuchQueue...)
	}
	if q.With["name"] == "" {
		return found.QueueUrl, nil
	}
	tags, err := q.sqs.ListQueueTags(ctx, &sqs.ListQueueTagsInput{QueueUrl: found.QueueUrl})
	if err != nil {
		return nil, ignoring(err, noSuchQueue...)
	}
	return found.QueueUrl, q.claim(tags.Tags)
}

func (q queue) read(ctx context.Context, url *string) (map[string]string, error) {
	found, err := q.sqs.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: url, AttributeNames: []types.QueueAttributeName{types.QueueAttributeNameAll}})
	return orZero(found).Attributes, err
}

func (q queue) apply(ctx context.Context) (made outputs, err error) {
	attributes := map[string]string{}
	for setting, attribute := range queueAttributes {
		if value := q.With[setting]; value != "" {
			attributes[attribute] = value
		}
	}
	passing := codes(append([]string{"AWS.SimpleQueueService.QueueDeletedRecently", "QueueDeletedRecently"}, noSuchQueue...)...)
	err = q.retry(ctx, "SQS to free or to know the name "+q.name(), passing, func() error {
		url, err := q.find(ctx)
		if err == nil && url == nil {
			var created *sqs.CreateQueueOutput
			created, err = q.sqs.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: new(q.name()), Attributes: attributes, Tags: q.tags()})
			url = orZero(created).QueueUrl
		} else if err == nil {
			_, err = q.sqs.SetQueueAttributes(ctx, &sqs.SetQueueAttributesInput{QueueUrl: url, Attributes: attributes})
		}
		if err != nil {
			return err
		}
		now, err := q.read(ctx, url)
		made = outputs{"name": q.name(), "arn": now["QueueArn"], "queue_url": *url}
		return err
	})
	return made, err
}

func (q queue) inspect(ctx context.Context) (string, error) {
	url, err := q.find(ctx)
	if err != nil || url == nil {
		return q.gone(), err
	}
	now, err := q.read(ctx, url)
	if err != nil {
		return q.gone(), ignoring(err, noSuchQueue...)
	}
	differs := map[string]bool{}
	for setting, attribute := range queueAttributes {
		differs[setting] = q.With[setting] != "" && now[attribute] != q.With[setting]
	}
	return q.changed(differs), nil
}

func (q queue) remove(ctx context.Context) error {
	url, err := q.find(ctx)
	if err != nil || url == nil {
		return sparing(err)
	}
	_, err = q.sqs.DeleteQueue(ctx, &sqs.DeleteQueueInput{QueueUrl: url})
	return ignoring(err, noSuchQueue...)
}
