package aws

import (
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/apigatewayv2"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	cognito "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

// services are the APIs behind managed components.
type services struct {
	// endpoint replaces those of AWS, if the configuration has one.
	endpoint string
	// patient gives an upload as long as the line needs, within the step's own deadline.
	patient  sdk.HTTPClient
	s3       *s3.Client
	sqs      *sqs.Client
	lambda   hidden[lambda.Client]
	iam      hidden[iam.Client]
	logs     hidden[cloudwatchlogs.Client]
	dynamodb hidden[dynamodb.Client]
	gateway  hidden[apigatewayv2.Client]
	events   hidden[eventbridge.Client]
	cognito  hidden[cognito.Client]
}

func openServices(settings sdk.Config) services {
	patient := settings.HTTPClient
	if client, ok := patient.(*awshttp.BuildableClient); ok {
		patient = client.WithTimeout(changeWithin)
	}
	return services{
		endpoint: sdk.ToString(settings.BaseEndpoint), patient: patient,
		s3:  s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil }),
		sqs: sqs.NewFromConfig(settings), iam: hide(iam.NewFromConfig(settings)), logs: hide(cloudwatchlogs.NewFromConfig(settings)),
		lambda:   hide(lambda.NewFromConfig(settings, func(o *lambda.Options) { o.HTTPClient = patient })),
		dynamodb: hide(dynamodb.NewFromConfig(settings)), gateway: hide(apigatewayv2.NewFromConfig(settings)),
		events: hide(eventbridge.NewFromConfig(settings)), cognito: hide(cognito.NewFromConfig(settings)),
	}
}

// partition is the second part of every ARN in the region, and domain ends its host names.
func (a *account) partition() (partition, domain string) {
	switch {
	case strings.HasPrefix(a.region, "cn-"):
		return "aws-cn", "amazonaws.com.cn"
	case strings.HasPrefix(a.region, "us-gov-"):
		return "aws-us-gov", "amazonaws.com"
	}
	return "aws", "amazonaws.com"
}

func (a *account) host(service string) string {
	_, domain := a.partition()
	return service + "." + a.region + "." + domain
}

// orZero stands in for a part that an answer leaves out.
func orZero[T any](part *T) *T {
	if part == nil {
		return new(T)
	}
	return part
}
