package aws

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
)

// A user is how one instance on a machine reaches one resource.
type user struct{ resource }

func (u user) policy() (string, error) {
	statements, err := allow(u.With["access"], u.With["arn"])
	return document(statements...), err
}

// apply makes a new key each time, since IAM tells a key's secret only once.
func (u user) apply(ctx context.Context) (outputs, error) {
	name := new(u.ownName())
	policy, err := u.policy()
	if err == nil {
		_, err = u.iam.get().CreateUser(ctx, &iam.CreateUserInput{UserName: name, Path: new(iamPath), Tags: u.iamTags()})
	}
	if err := ignoring(err, "EntityAlreadyExists"); err != nil {
		return nil, err
	}
	var key *iam.CreateAccessKeyOutput
	// A request that was repeated may have used up the two keys that a user can have.
	err = u.retry(ctx, "IAM to make the user known", codes(noSuchEntity, "LimitExceeded"), func() error {
		_, err := u.iam.get().PutUserPolicy(ctx, &iam.PutUserPolicyInput{UserName: name, PolicyName: name, PolicyDocument: &policy})
		if err == nil {
			err = u.deleteKeys(ctx, "")
		}
		if err == nil {
			key, err = u.iam.get().CreateAccessKey(ctx, &iam.CreateAccessKeyInput{UserName: name})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	parsed, _ := arn.Parse(u.With["arn"]) // policy has checked it
	return outputs{
		"access_key_id": sdk.ToString(key.AccessKey.AccessKeyId), "secret_access_key": sdk.ToString(key.AccessKey.SecretAccessKey),
		"region": u.region, "endpoint": cmp.Or(u.endpoint, "https://"+u.host(parsed.Service)),
	}, u.deleteKeys(ctx, sdk.ToString(key.AccessKey.AccessKeyId))
}

func (u user) keys(ctx context.Context) ([]types.AccessKeyMetadata, error) {
	found, err := u.iam.get().ListAccessKeys(ctx, &iam.ListAccessKeysInput{UserName: new(u.ownName())})
	return orZero(found).AccessKeyMetadata, err
}

func (u user) deleteKeys(ctx context.Context, spared string) error {
	keys, err := u.keys(ctx)
	if err != nil {
		return err
	}
	keys = slices.DeleteFunc(keys, func(key types.AccessKeyMetadata) bool { return sdk.ToString(key.AccessKeyId) == spared })
	return each(keys, func(key types.AccessKeyMetadata) error {
		_, err := u.iam.get().DeleteAccessKey(ctx, &iam.DeleteAccessKeyInput{UserName: new(u.ownName()), AccessKeyId: key.AccessKeyId})
		return ignoring(err, noSuchEntity)
	})
}

func (u user) inspect(ctx context.Context) (string, error) {
	policy, err := u.policy()
	if err != nil {
		return "", err
	}
	found, err := u.iam.get().GetUserPolicy(ctx, &iam.GetUserPolicyInput{UserName: new(u.ownName()), PolicyName: new(u.ownName())})
	if err != nil {
		return "the IAM user " + u.ownName() + " or its policy is gone", ignoring(err, noSuchEntity)
	}
	keys, err := u.keys(ctx)
	switch {
	case !slices.ContainsFunc(keys, func(key types.AccessKeyMetadata) bool { return key.Status == types.StatusTypeActive }):
		return "the IAM user " + u.ownName() + " has no active key", ignoring(err, noSuchEntity)
	case !samePolicy(sdk.ToString(found.PolicyDocument), policy):
		return "the policy of the IAM user " + u.ownName() + " differs", nil
	}
	return "", nil
}

func (u user) remove(ctx context.Context) error {
	name := new(u.ownName())
	return u.retry(ctx, "IAM to delete the user's keys", codes("DeleteConflict"), func() error {
		err := u.deleteKeys(ctx, "")
		if err == nil {
			_, err = u.iam.get().DeleteUserPolicy(ctx, &iam.DeleteUserPolicyInput{UserName: name, PolicyName: name})
		}
		if ignoring(err, noSuchEntity) == nil {
			_, err = u.iam.get().DeleteUser(ctx, &iam.DeleteUserInput{UserName: name})
		}
		return ignoring(err, noSuchEntity)
	})
}
