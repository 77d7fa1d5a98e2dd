package aws

import (
	"context"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
)

// admit lets one resource of a service call the event's function.
func (r resource) admit(ctx context.Context, service, source string) error {
	function, err := arn.Parse(r.With["function"])
	if err != nil {
		return err
	}
	input := &lambda.AddPermissionInput{
		FunctionName: r.called(), StatementId: new(r.ownName()), Action: new("lambda:InvokeFunction"),
		Principal: new(service + ".amazonaws.com"), SourceArn: &source,
	}
	if service == "s3" { // a bucket's ARN has no account, and another could take its name
		input.SourceAccount = &function.AccountID
	}
	return r.retry(ctx, "Lambda to end another change", codes(conflict), func() error {
		admitted, err := r.admitted(ctx)
		if err == nil && !admitted {
			_, err = r.lambda.get().AddPermission(ctx, input)
		}
		return err
	})
}

// called is the name of the event's function.
func (r resource) called() *string { return new(lastPart(r.With["function"])) }

func (r resource) admitted(ctx context.Context) (bool, error) {
	found, err := r.lambda.get().GetPolicy(ctx, &lambda.GetPolicyInput{FunctionName: r.called()})
	return err == nil && strings.Contains(sdk.ToString(found.Policy), `"`+r.ownName()+`"`), ignoring(err, notFound)
}

// inspectAdmission ends the inspection of an event whose source is as it should be.
func (r resource) inspectAdmission(ctx context.Context) (string, error) {
	if admitted, err := r.admitted(ctx); !admitted {
		return "the event may no longer call " + *r.called(), err
	}
	return "", nil
}

func (r resource) dismiss(ctx context.Context) error {
	return r.retry(ctx, "Lambda to end another change", codes(conflict), func() error {
		_, err := r.lambda.get().RemovePermission(ctx, &lambda.RemovePermissionInput{FunctionName: r.called(), StatementId: new(r.ownName())})
		return ignoring(err, notFound)
	})
}
