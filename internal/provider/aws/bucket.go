package aws

import (
	"context"
	"fmt"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const noSuchBucket = "NoSuchBucket"

type bucket struct{ resource }

func (b bucket) arn() string {
	partition, _ := b.partition()
	return "arn:" + partition + ":s3:::" + b.name()
}

// find returns the bucket's tags, or nil if there is no such bucket.
func (b bucket) find(ctx context.Context) (map[string]string, error) {
	found, err := b.s3.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: new(b.name())})
	tags := map[string]string{}
	switch {
	case hasCode(err, noSuchBucket):
		return nil, nil
	case (err == nil || hasCode(err, "NoSuchTagSet")) && b.recent.notes(b.untagged())[b.name()].Mark == b.Owner:
		return tags, nil
	case err == nil:
		for _, tag := range found.TagSet {
			tags[sdk.ToString(tag.Key)] = sdk.ToString(tag.Value)
		}
	case hasCode(err, "NoSuchTagSet"):
	case b.With["name"] == "" || !b.elsewhere(ctx, err):
		return nil, err
	}
	return tags, b.claim(tags)
}

// elsewhere tells a bucket of another region or account from one that the credentials may not read.
func (b bucket) elsewhere(ctx context.Context, refused error) bool {
	if !hasCode(refused, "AccessDenied", "AllAccessDisabled") {
		return hasCode(refused, "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException")
	}
	own, err := b.s3.ListBuckets(ctx, &s3.ListBucketsInput{Prefix: new(b.name())})
	return err == nil && !slices.ContainsFunc(own.Buckets, func(other types.Bucket) bool { return sdk.ToString(other.Name) == b.name() })
}

func (b bucket) create(ctx context.Context) error {
	found, err := b.find(ctx)
	if err != nil || len(found) > 0 {
		return err
	}
	tags := tagList(b.resource, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} })
	if found == nil {
		b.recent.expect(b.untagged(), b.name(), b.Owner, visibleWithin)
		settings := &types.CreateBucketConfiguration{Tags: tags}
		if b.region != "us-east-1" { // which refuses to be named
			settings.LocationConstraint = types.BucketLocationConstraint(b.region)
		}
		err = b.retry(ctx, "S3 to free the name "+b.name(), codes("OperationAborted"), func() error {
			_, err := b.s3.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new(b.name()), CreateBucketConfiguration: settings})
			return ignoring(err, "BucketAlreadyOwnedByYou")
		})
	}
	if err == nil {
		err = b.onceThere(ctx, func() error {
			_, err := b.s3.PutBucketTagging(ctx, &s3.PutBucketTaggingInput{Bucket: new(b.name()), Tagging: &types.Tagging{TagSet: tags}})
			return err
		})
	}
	if err == nil {
		b.recent.forget(b.untagged(), b.name())
	}
	return err
}

// untagged holds the buckets that were just asked for. Not every store that speaks S3 takes tags with
// the creation, so a note stands in for those that a killed run did not get to add.
func (b bucket) untagged() topic { return topic{b.deployment, "buckets"} }

func (b bucket) onceThere(ctx context.Context, request func() error) error {
	return b.retry(ctx, "S3 to know of the bucket", codes(noSuchBucket, "OperationAborted"), request)
}

func (b bucket) apply(ctx context.Context) (outputs, error) {
	if err := b.create(ctx); err != nil {
		return nil, err
	}
	return outputs{"name": b.name(), "arn": b.arn()}, b.onceThere(ctx, func() error {
		if on, err := b.versioned(ctx); err != nil || on == b.flag("versioning") {
			return err
		}
		status := types.BucketVersioningStatusSuspended
		if b.flag("versioning") {
			status = types.BucketVersioningStatusEnabled
		}
		_, err := b.s3.PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{
			Bucket: new(b.name()), VersioningConfiguration: &types.VersioningConfiguration{Status: status},
		})
		return err
	})
}

func (b bucket) versioned(ctx context.Context) (bool, error) {
	found, err := b.s3.GetBucketVersioning(ctx, &s3.GetBucketVersioningInput{Bucket: new(b.name())})
	return err == nil && found.Status == types.BucketVersioningStatusEnabled, err
}

func (b bucket) inspect(ctx context.Context) (string, error) {
	if tags, err := b.find(ctx); err != nil || tags == nil {
		return b.gone(), err
	}
	on, err := b.versioned(ctx)
	return b.changed(map[string]bool{"versioning": on != b.flag("versioning")}), err
}

// remove deletes every object first. The plan has had the user's consent to that.
func (b bucket) remove(ctx context.Context) error {
	if tags, err := b.find(ctx); err != nil || tags == nil {
		return sparing(err)
	}
	return b.retry(ctx, "the bucket to stay empty", codes("BucketNotEmpty", "OperationAborted"), func() error {
		err := b.empty(ctx)
		if err == nil {
			_, err = b.s3.DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: new(b.name())})
		}
		return ignoring(err, noSuchBucket)
	})
}

func (b bucket) empty(ctx context.Context) error {
	for {
		page, err := b.s3.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: new(b.name())})
		if err != nil {
			return err
		}
		var objects []types.ObjectIdentifier
		for _, v := range page.Versions {
			objects = append(objects, types.ObjectIdentifier{Key: v.Key, VersionId: v.VersionId})
		}
		for _, v := range page.DeleteMarkers {
			objects = append(objects, types.ObjectIdentifier{Key: v.Key, VersionId: v.VersionId})
		}
		if err := b.deleteObjects(ctx, objects); err != nil || !sdk.ToBool(page.IsTruncated) {
			return err
		}
	}
}

func (b bucket) deleteObjects(ctx context.Context, objects []types.ObjectIdentifier) error {
	for some := range slices.Chunk(objects, 1000) {
		done, err := b.s3.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: new(b.name()), Delete: &types.Delete{Objects: some, Quiet: new(true)}})
		if err != nil {
			return err
		}
		if len(done.Errors) > 0 {
			return fmt.Errorf("S3 keeps the object %q: %s", sdk.ToString(done.Errors[0].Key), sdk.ToString(done.Errors[0].Message))
		}
	}
	return nil
}
