package aws

import (
	"context"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
)

const (
	// iamPath lets an administrator confine Lipari to the roles and users that it made.
	iamPath      = "/lipari/"
	noSuchEntity = "NoSuchEntity"
	iamDelay     = "IAM to make the role and its permissions known"
)

func (r resource) iamTags() []types.Tag {
	return tagList(r, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} })
}

// iamIsBehind recognises the ways in which Lambda refuses a role or a permission that is too new.
func iamIsBehind(err error) bool {
	code, message := refusal(err)
	message = strings.ToLower(message)
	return code == "InvalidParameterValueException" &&
		(strings.Contains(message, "cannot be assumed") || strings.Contains(message, "execution role") ||
			strings.Contains(message, "ensure the role can perform") || strings.Contains(message, "kms key is invalid for creategrant"))
}

// createRole returns the ARN of the function's own role.
func (r resource) createRole(ctx context.Context) (arn string, err error) {
	_, err = r.iam.get().CreateRole(ctx, &iam.CreateRoleInput{
		RoleName: new(r.ownName()), Path: new(iamPath), Tags: r.iamTags(),
		AssumeRolePolicyDocument: new(document(statement{Principal: map[string]string{"Service": "lambda.amazonaws.com"}, Action: []string{"sts:AssumeRole"}})),
	})
	if err := ignoring(err, "EntityAlreadyExists"); err != nil {
		return "", err
	}
	err = r.retry(ctx, iamDelay, codes(noSuchEntity), func() error {
		found, err := r.iam.get().GetRole(ctx, &iam.GetRoleInput{RoleName: new(r.ownName())})
		if err == nil {
			arn = sdk.ToString(found.Role.Arn)
		}
		return err
	})
	return arn, err
}

func (r resource) deleteRole(ctx context.Context) error {
	name := new(r.ownName())
	return r.retry(ctx, "IAM to detach the role's policies", codes("DeleteConflict"), func() error {
		inline, err := allPages(ctx, iam.NewListRolePoliciesPaginator(r.listings(), &iam.ListRolePoliciesInput{RoleName: name}),
			func(page *iam.ListRolePoliciesOutput) []string { return page.PolicyNames })
		if err == nil {
			err = each(inline, func(policy string) error { return r.dropPolicy(ctx, *name, policy) })
		}
		if err != nil {
			return ignoring(err, noSuchEntity)
		}
		attached, err := r.iam.get().ListAttachedRolePolicies(ctx, &iam.ListAttachedRolePoliciesInput{RoleName: name})
		if err == nil {
			err = each(attached.AttachedPolicies, func(p types.AttachedPolicy) error {
				_, err := r.iam.get().DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: name, PolicyArn: p.PolicyArn})
				return ignoring(err, noSuchEntity)
			})
		}
		if err == nil {
			_, err = r.iam.get().DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: name})
		}
		return ignoring(err, noSuchEntity)
	})
}

// grant gives a role the one policy that this resource has a say in.
func (r resource) grant(ctx context.Context, role string, statements []statement) error {
	return r.retry(ctx, iamDelay, codes(noSuchEntity, "ConcurrentModification"), func() error {
		_, err := r.iam.get().PutRolePolicy(ctx, &iam.PutRolePolicyInput{
			RoleName: new(lastPart(role)), PolicyName: new(r.ownName()), PolicyDocument: new(document(statements...)),
		})
		return err
	})
}

func (r resource) granted(ctx context.Context, role string, statements []statement) (bool, error) {
	found, err := r.iam.get().GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: new(lastPart(role)), PolicyName: new(r.ownName())})
	return err == nil && samePolicy(sdk.ToString(found.PolicyDocument), document(statements...)), ignoring(err, noSuchEntity)
}

func (r resource) revoke(ctx context.Context, role string) error {
	return r.dropPolicy(ctx, lastPart(role), r.ownName())
}

func (r resource) dropPolicy(ctx context.Context, role, policy string) error {
	_, err := r.iam.get().DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &role, PolicyName: &policy})
	return ignoring(err, noSuchEntity)
}
