package aws

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"
)

// A destination is the function that gets one kind of result of the source, with the source's role.
type destination struct{ resource }

// read returns the source's settings as a request that would keep them, and the place in it of this
// result's destination.
func (d destination) read(ctx context.Context) (*lambda.PutFunctionEventInvokeConfigInput, **string, error) {
	name := new(lastPart(d.With["source"]))
	found, err := d.lambda.get().GetFunctionEventInvokeConfig(ctx, &lambda.GetFunctionEventInvokeConfigInput{FunctionName: name})
	found = orZero(found)
	to := orZero(found.DestinationConfig)
	to.OnSuccess, to.OnFailure = orZero(to.OnSuccess), orZero(to.OnFailure)
	place := &to.OnSuccess.Destination
	if d.With["result"] == "failure" {
		place = &to.OnFailure.Destination
	}
	return &lambda.PutFunctionEventInvokeConfigInput{
		FunctionName: name, DestinationConfig: to, MaximumEventAgeInSeconds: found.MaximumEventAgeInSeconds, MaximumRetryAttempts: found.MaximumRetryAttempts,
	}, place, ignoring(err, notFound)
}

func (d destination) write(ctx context.Context, settings *lambda.PutFunctionEventInvokeConfigInput) error {
	to := *settings.DestinationConfig
	settings.DestinationConfig = &types.DestinationConfig{}
	if to.OnSuccess.Destination != nil {
		settings.DestinationConfig.OnSuccess = to.OnSuccess
	}
	if to.OnFailure.Destination != nil {
		settings.DestinationConfig.OnFailure = to.OnFailure
	}
	return d.retry(ctx, iamDelay, func(err error) bool { return iamIsBehind(err) || hasCode(err, conflict) }, func() error {
		_, err := d.lambda.get().PutFunctionEventInvokeConfig(ctx, settings)
		return err
	})
}

func (d destination) apply(ctx context.Context) (outputs, error) {
	statements, err := allow("invoke", d.With["function"])
	if err == nil {
		err = d.grant(ctx, d.With["role"], statements)
	}
	if err != nil {
		return nil, err
	}
	settings, place, err := d.read(ctx)
	if err != nil {
		return nil, err
	}
	*place = new(d.With["function"])
	return nil, d.write(ctx, settings)
}

func (d destination) inspect(ctx context.Context) (string, error) {
	_, place, err := d.read(ctx)
	if err != nil || sdk.ToString(*place) != d.With["function"] {
		return "the function's " + d.With["result"] + " no longer goes to " + *d.called(), err
	}
	statements, err := allow("invoke", d.With["function"])
	if err != nil {
		return "", err
	}
	granted, err := d.granted(ctx, d.With["role"], statements)
	return d.changed(map[string]bool{"permissions": !granted}), err
}

func (d destination) remove(ctx context.Context) error {
	settings, place, err := d.read(ctx)
	if err == nil && sdk.ToString(*place) == d.With["function"] {
		*place = nil
		err = d.write(ctx, settings)
	}
	if err := ignoring(err, notFound); err != nil {
		return err
	}
	return d.revoke(ctx, d.With["role"])
}
