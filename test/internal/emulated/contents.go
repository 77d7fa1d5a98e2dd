//go:build linux

package emulated

import (
	"slices"
	"strings"
	"testing"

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

// Got returns an answer that must have come: Got(client.Call(…))(t).
func Got[T any](answer T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		must(t, err)
		return answer
	}
}

// S3 is the test's own client.
func (a *Account) S3() *s3.Client {
	return s3.NewFromConfig(a.Config, func(o *s3.Options) { o.UsePathStyle = true })
}

// Contents lists all that the account has, by kind: the names of most, the URLs of queues, and the
// ids of APIs, user pools and mappings.
func (a *Account) Contents(t *testing.T) map[string][]string {
	t.Helper()
	ctx, all := t.Context(), map[string][]string{}
	add := func(kind string, name *string) { all[kind] = append(all[kind], *name) }
	for _, x := range Got(a.S3().ListBuckets(ctx, nil))(t).Buckets {
		add("bucket", x.Name)
	}
	for _, x := range Got(sqs.NewFromConfig(a.Config).ListQueues(ctx, nil))(t).QueueUrls {
		add("queue", &x)
	}
	for _, x := range Got(dynamodb.NewFromConfig(a.Config).ListTables(ctx, nil))(t).TableNames {
		add("table", &x)
	}
	for _, x := range Got(lambda.NewFromConfig(a.Config).ListFunctions(ctx, nil))(t).Functions {
		add("function", x.FunctionName)
	}
	for _, x := range Got(lambda.NewFromConfig(a.Config).ListEventSourceMappings(ctx, nil))(t).EventSourceMappings {
		add("mapping", x.UUID)
	}
	for _, x := range Got(iam.NewFromConfig(a.Config).ListRoles(ctx, nil))(t).Roles {
		add("role", x.RoleName)
	}
	for _, x := range Got(iam.NewFromConfig(a.Config).ListUsers(ctx, nil))(t).Users {
		add("user", x.UserName)
	}
	for _, x := range Got(cloudwatchlogs.NewFromConfig(a.Config).DescribeLogGroups(ctx, nil))(t).LogGroups {
		add("log", x.LogGroupName)
	}
	for _, x := range Got(apigatewayv2.NewFromConfig(a.Config).GetApis(ctx, nil))(t).Items {
		add("api", x.ApiId)
	}
	for _, x := range Got(eventbridge.NewFromConfig(a.Config).ListRules(ctx, nil))(t).Rules {
		add("rule", x.Name)
	}
	for _, x := range Got(cognito.NewFromConfig(a.Config).ListUserPools(ctx, &cognito.ListUserPoolsInput{MaxResults: new(int32(60))}))(t).UserPools {
		add("pool", x.Id)
	}
	for _, names := range all {
		slices.Sort(names)
	}
	return all
}

// Named returns the one thing of a kind whose name holds the text.
func (a *Account) Named(t *testing.T, kind, text string) *string {
	t.Helper()
	names := slices.DeleteFunc(a.Contents(t)[kind], func(name string) bool { return !strings.Contains(name, text) })
	if len(names) != 1 {
		t.Fatalf("want one %s named like %q, and there are %q", kind, text, names)
	}
	return &names[0]
}

// WantEmpty fails the test if anything is left.
func (a *Account) WantEmpty(t *testing.T) {
	t.Helper()
	if left := a.Contents(t); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}
