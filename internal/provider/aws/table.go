package aws

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

const (
	notFound = "ResourceNotFoundException"
	inUse    = "ResourceInUseException"
)

var keyTypes = map[string]types.ScalarAttributeType{"string": "S", "number": "N", "binary": "B"}

// A table is paid by request, and always has a stream, which costs nothing unless it is read.
type table struct{ resource }

func (t table) find(ctx context.Context) (*types.TableDescription, error) {
	found, err := t.dynamodb.get().DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: new(t.name())})
	if err != nil {
		return nil, ignoring(err, notFound)
	}
	// A table has no tags to show while it is made or deleted, so whose it is shows only later.
	if t.With["name"] == "" || unsettled(found.Table) {
		return found.Table, nil
	}
	listed, err := t.dynamodb.get().ListTagsOfResource(ctx, &dynamodb.ListTagsOfResourceInput{ResourceArn: found.Table.TableArn})
	if err != nil {
		return nil, err
	}
	tags := map[string]string{}
	for _, tag := range listed.Tags {
		tags[sdk.ToString(tag.Key)] = sdk.ToString(tag.Value)
	}
	return found.Table, t.claim(tags)
}

func unsettled(found *types.TableDescription) bool {
	return found.TableStatus == types.TableStatusCreating || found.TableStatus == types.TableStatusDeleting
}

func streams(found *types.TableDescription) bool {
	return sdk.ToBool(orZero(found.StreamSpecification).StreamEnabled)
}

func tableStream() *types.StreamSpecification {
	return &types.StreamSpecification{StreamEnabled: new(true), StreamViewType: types.StreamViewTypeNewAndOldImages}
}

func (t table) create(ctx context.Context) error {
	input := &dynamodb.CreateTableInput{
		TableName: new(t.name()), BillingMode: types.BillingModePayPerRequest, StreamSpecification: tableStream(),
		Tags: tagList(t.resource, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} }),
	}
	add := func(setting string, kind types.KeyType) {
		if name := t.With[setting]; name != "" {
			input.KeySchema = append(input.KeySchema, types.KeySchemaElement{AttributeName: &name, KeyType: kind})
			input.AttributeDefinitions = append(input.AttributeDefinitions, types.AttributeDefinition{AttributeName: &name, AttributeType: keyTypes[t.With[setting+"_type"]]})
		}
	}
	add("key", types.KeyTypeHash)
	add("sort_key", types.KeyTypeRange)
	_, err := t.dynamodb.get().CreateTable(ctx, input)
	return err
}

func (t table) apply(ctx context.Context) (made outputs, err error) {
	err = poll(ctx, changeWithin, t.waiting, func() (string, error) {
		found, err := t.find(ctx)
		switch {
		case err != nil:
		case found == nil:
			err = t.create(ctx)
		case found.TableStatus != types.TableStatusActive:
		case !streams(found):
			_, err = t.dynamodb.get().UpdateTable(ctx, &dynamodb.UpdateTableInput{TableName: found.TableName, StreamSpecification: tableStream()})
		default:
			made = outputs{"name": t.name(), "arn": sdk.ToString(found.TableArn), "stream": sdk.ToString(found.LatestStreamArn)}
			return "", nil
		}
		return "the table to be active", ignoring(err, inUse)
	})
	return made, err
}

func (t table) inspect(ctx context.Context) (string, error) {
	found, err := t.find(ctx)
	if err != nil || found == nil || unsettled(found) {
		return t.gone(), err
	}
	return t.changed(map[string]bool{"stream": !streams(found)}), nil
}

func (t table) remove(ctx context.Context) error {
	return sparing(poll(ctx, changeWithin, t.waiting, func() (string, error) {
		found, err := t.find(ctx)
		if err != nil || found == nil {
			return "", err
		}
		if !unsettled(found) {
			_, err = t.dynamodb.get().DeleteTable(ctx, &dynamodb.DeleteTableInput{TableName: found.TableName})
		}
		return "the table to be deleted", ignoring(err, inUse, notFound)
	}))
}
