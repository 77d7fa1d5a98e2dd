//go:build linux

package serverless

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	gateway "github.com/aws/aws-sdk-go-v2/service/apigatewayv2"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/test/internal/emulated"
	"github.com/lipari-deploy/lipari/test/internal/faults"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

// everything returns the design of all components, with some of its text replaced.
func everything(t *testing.T, replacements ...string) string {
	return strings.NewReplacer(replacements...).Replace(string(emulated.Got(os.ReadFile("testdata/all.yaml"))(t)))
}

func wantOneOfEach(t *testing.T, account *emulated.Account) {
	t.Helper()
	contents, counts := account.Contents(t), map[string]int{}
	for kind, names := range contents {
		counts[kind] = len(names)
	}
	api := gateway.NewFromConfig(account.Config)
	counts["route"] = len(emulated.Got(api.GetRoutes(t.Context(), &gateway.GetRoutesInput{ApiId: &contents["api"][0]}))(t).Items)
	counts["integration"] = len(emulated.Got(api.GetIntegrations(t.Context(), &gateway.GetIntegrationsInput{ApiId: &contents["api"][0]}))(t).Items)
	if diff := cmp.Diff(map[string]int{
		"bucket": 2, "queue": 1, "table": 1, "pool": 1, "api": 1, "route": 2, "integration": 2, "rule": 1, "function": 2, "role": 2, "log": 2, "mapping": 2,
	}, counts); diff != "" {
		t.Error(diff)
	}
}

// rightsOf lists what a function's role may do, without the parts of names that vary.
func rightsOf(t *testing.T, account *emulated.Account, function string) []string {
	client, role := iam.NewFromConfig(account.Config), account.Named(t, "role", function)
	varying := regexp.MustCompile(`-[0-9a-f]{12}|eu-west-1:\d+:|/stream/.*|arn:aws:`)
	var rights []string
	for _, name := range emulated.Got(client.ListRolePolicies(t.Context(), &iam.ListRolePoliciesInput{RoleName: role}))(t).PolicyNames {
		policy := emulated.Got(client.GetRolePolicy(t.Context(), &iam.GetRolePolicyInput{RoleName: role, PolicyName: &name}))(t)
		for _, right := range emulated.Rights(t, *policy.PolicyDocument) {
			rights = append(rights, varying.ReplaceAllString(right, ""))
		}
	}
	slices.Sort(rights)
	return rights
}

func notifications(t *testing.T, account *emulated.Account) *s3.GetBucketNotificationConfigurationOutput {
	return emulated.Got(account.S3().GetBucketNotificationConfiguration(t.Context(), &s3.GetBucketNotificationConfigurationInput{Bucket: new("our-files")}))(t)
}

func TestADeploymentIsMadeChangedRepairedAndRemoved(t *testing.T) {
	account, l, ctx := emulated.OnMoto(t, faults.Options{}), rig.NewLipari(t, "all"), t.Context()
	functions := lambda.NewFromConfig(account.Config)
	l.Design(t, everything(t))
	l.Up(t)
	l.CheckNothingToDo(t)
	wantOneOfEach(t, account)
	made, worker := account.Contents(t), account.Named(t, "function", "worker")

	t.Run("a role has just what its bindings imply", func(t *testing.T) {
		if diff := cmp.Diff([]string{
			"dynamodb:DescribeStream dynamodb:GetRecords dynamodb:GetShardIterator dynamodb:ListStreams on dynamodb:table/our-items",
			"lambda:InvokeFunction on lambda:function:our-audit",
			"logs:CreateLogStream logs:PutLogEvents on logs:log-group:/aws/lambda/all-worker:*",
			"s3:GetObject on s3:::our-files/*",
			"s3:ListBucket on s3:::our-files",
			"sqs:ReceiveMessage sqs:DeleteMessage sqs:ChangeMessageVisibility sqs:GetQueueAttributes on sqs:our-jobs",
		}, rightsOf(t, account, "worker")); diff != "" {
			t.Error(diff)
		}
	})

	all := notifications(t, account)
	emulated.Got(account.S3().PutBucketNotificationConfiguration(ctx, &s3.PutBucketNotificationConfigurationInput{
		Bucket: new("our-files"), NotificationConfiguration: &s3types.NotificationConfiguration{
			QueueConfigurations: []s3types.QueueConfiguration{{Id: new("theirs"), QueueArn: new("arn:aws:sqs:eu-west-1:123456789012:theirs"), Events: []s3types.Event{"s3:ObjectRemoved:*"}}},
			LambdaFunctionConfigurations: append(all.LambdaFunctionConfigurations, s3types.LambdaFunctionConfiguration{
				Id: new("theirs too"), LambdaFunctionArn: new("arn:aws:lambda:eu-west-1:123456789012:function:theirs"), Events: []s3types.Event{"s3:ObjectTagging:Put"},
			}),
		},
	}))(t)
	emulated.Got(account.S3().PutObject(ctx, &s3.PutObjectInput{Bucket: new("our-files"), Key: new("kept"), Body: strings.NewReader("data")}))(t)
	changes := []string{
		`"one"`, `"two"`, "timeout: 30", "timeout: 45", "delay: 0", "delay: 5", "batch_size: 10", "batch_size: 3", ".jpg", ".png", "1 day", "2 days",
		"One", "Two", "a.example", "b.example", "length: 12", "length: 16", "name: our-files", "name: our-files, versioning: true", "public: true", "public: false",
	}

	t.Run("code and settings change in place", func(t *testing.T) {
		before := emulated.Got(functions.GetFunction(ctx, &lambda.GetFunctionInput{FunctionName: worker}))(t).Configuration
		l.Design(t, everything(t, changes...))
		l.Up(t)
		l.CheckNothingToDo(t)
		after := emulated.Got(functions.GetFunction(ctx, &lambda.GetFunctionInput{FunctionName: worker}))(t).Configuration
		if diff := cmp.Diff(made, account.Contents(t)); diff != "" || *after.Timeout != 45 || *after.CodeSha256 == *before.CodeSha256 {
			t.Errorf("the function has the timeout %d, and the code %s after %s\n%s", *after.Timeout, *after.CodeSha256, *before.CodeSha256, diff)
		}
		if _, page := fetch(t, http.MethodGet, statusOf(t, l).url("site")+"/index.html", "", ""); page != "<h1>Two</h1>" {
			t.Errorf("the site has %q", page)
		}
	})

	t.Run("status names drift and up mends it", func(t *testing.T) {
		emulated.Got(sqs.NewFromConfig(account.Config).SetQueueAttributes(ctx, &sqs.SetQueueAttributesInput{
			QueueUrl: &made["queue"][0], Attributes: map[string]string{"DelaySeconds": "99"},
		}))(t)
		emulated.Got(eventbridge.NewFromConfig(account.Config).DisableRule(ctx, &eventbridge.DisableRuleInput{Name: &made["rule"][0]}))(t)
		emulated.Got(functions.DeleteFunction(ctx, &lambda.DeleteFunctionInput{FunctionName: worker}))(t)
		emulated.Got(gateway.NewFromConfig(account.Config).DeleteApi(ctx, &gateway.DeleteApiInput{ApiId: &made["api"][0]}))(t)
		s := statusOf(t, l)
		for _, want := range []string{"queue differs in its delay", "rule differs in its state", *worker + " is gone", "the api all-api-", "may no longer call"} {
			if problems := strings.Join(s.Problems, "\n"); s.State != "degraded" || !strings.Contains(problems, want) {
				t.Errorf("it is %s, without %q among:\n%s", s.State, want, problems)
			}
		}
		l.Up(t)
		l.CheckNothingToDo(t)
		wantOneOfEach(t, account)
	})

	t.Run("an event goes with its rights and leaves the notifications of others", func(t *testing.T) {
		l.Design(t, regexp.MustCompile(`(?m)^      (files|jobs|items|worker):.*\n`).ReplaceAllString(everything(t, changes...), ""))
		l.Up(t)
		left := notifications(t, account)
		if len(left.QueueConfigurations) != 1 || len(left.LambdaFunctionConfigurations) != 1 || *left.LambdaFunctionConfigurations[0].Id != "theirs too" {
			t.Errorf("the notifications are %s", emulated.Got(json.Marshal(left))(t))
		}
		if rights, mappings := rightsOf(t, account, "worker"), account.Contents(t)["mapping"]; len(rights) != 3 || len(mappings) > 0 {
			t.Errorf("the function still has the mappings %q, and may %q", mappings, rights)
		}
	})

	t.Run("data goes only with consent", func(t *testing.T) {
		l.Design(t, "name: all\ntarget: {aws: {region: eu-west-1}}\nservices: [sqs-queue]\n")
		if output, err := l.Try(t, "up", l.File, "--yes"); err == nil || !strings.Contains(output, "the objects of files-1") || !strings.Contains(output, "the items of items-1") {
			t.Errorf("up ends with %v:\n%s", err, output)
		}
		emulated.Got(account.S3().HeadObject(ctx, &s3.HeadObjectInput{Bucket: new("our-files"), Key: new("kept")}))(t)
	})

	l.Down(t)
	account.WantEmpty(t)
}

func changes(request faults.Request) bool {
	reading := regexp.MustCompile(`(Action=|\.)(Get|List|Describe)`)
	return request.Method != http.MethodGet && request.Method != http.MethodHead && !reading.MatchString(request.Header.Get("X-Amz-Target")+string(request.Body[:min(len(request.Body), 30)]))
}

// slowIAM refuses, as Lambda does, the first requests that depend on a new role or permission.
func slowIAM(refused map[string]int, mu *sync.Mutex) faults.Hook {
	messages := map[string]string{
		"POST /2015-03-31/functions":             "The role defined for the function cannot be assumed by Lambda.",
		"POST /2015-03-31/event-source-mappings": "The function execution role does not have permissions to call ReceiveMessage on SQS",
	}
	return func(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
		message := messages[request.Method+" "+strings.TrimSuffix(request.Target, "/")]
		mu.Lock()
		refuse := message != "" && refused[message] < 4
		if refuse {
			refused[message]++
		}
		mu.Unlock()
		if !refuse {
			return forward(request)
		}
		return faults.Reply{
			Status: http.StatusBadRequest, Header: http.Header{"X-Amzn-Errortype": {"InvalidParameterValueException"}}, Body: fmt.Appendf(nil, `{"message": %q}`, message),
		}
	}
}

func TestLostRepliesAndASlowIAMMakeNothingTwice(t *testing.T) {
	var mu sync.Mutex
	refused := map[string]int{}
	account := emulated.OnMoto(t, faults.Options{Seed: 1, Hook: slowIAM(refused, &mu), Rules: []faults.Rule{
		{Fault: faults.Lost, Share: 0.4, Match: changes}, {Fault: faults.Failed, Share: 0.05},
	}})
	l := rig.NewLipari(t, "all")
	l.Design(t, everything(t))
	if output := l.Run(t, "up", l.File, "--yes", "--json"); !strings.Contains(output, "waiting for IAM") {
		t.Error("the run never said that it waits for IAM")
	}
	wantOneOfEach(t, account)
	l.CheckNothingToDo(t)
	l.Down(t)
	account.WantEmpty(t)
	mu.Lock()
	defer mu.Unlock()
	if lost := account.Proxy.Injected()[faults.Lost]; lost < 20 || len(refused) != 2 {
		t.Errorf("only %d replies were lost, and %v refused", lost, refused)
	}
}

func TestRunsThatAreKilledMakeNothingTwiceAndLeaveNothing(t *testing.T) {
	var mu sync.Mutex
	var victim *os.Process
	var allowed int
	account := emulated.OnMoto(t, faults.Options{Hook: func(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
		reply := forward(request)
		mu.Lock()
		defer mu.Unlock()
		if victim != nil && changes(request) {
			if allowed--; allowed == 0 {
				_ = victim.Kill()
			}
		}
		return reply
	}})
	l := rig.NewLipari(t, "all")
	l.Design(t, everything(t))
	// Each run gets further than the last, and dies before it hears of its last change.
	untilDone := func(arguments ...string) {
		for kills := 0; ; kills++ {
			var output strings.Builder
			command := l.Command(t.Context(), arguments...)
			command.Stdout, command.Stderr = &output, &output
			mu.Lock()
			err := command.Start()
			victim, allowed = command.Process, 3+3*kills
			mu.Unlock()
			must(t, err)
			if err := command.Wait(); err == nil && kills >= 3 {
				return
			} else if command.ProcessState.Exited() {
				t.Fatalf("after %d kills, %s ends with %v:\n%s", kills, arguments[0], err, &output)
			}
		}
	}
	untilDone("up", l.File, "--yes")
	wantOneOfEach(t, account)
	l.CheckNothingToDo(t)
	untilDone("down", l.Name, "--yes")
	account.WantEmpty(t)
}

func TestWhatOthersMadeIsNeitherTakenOverNorRemoved(t *testing.T) {
	account, l := emulated.OnMoto(t, faults.Options{}), rig.NewLipari(t, "all")
	first := rig.NewLipari(t, "first")
	named := "target: {aws: {region: eu-west-1}}\nservices:\n  s3-bucket: {set: {name: taken}}\n  sqs-queue: {set: {name: taken}}\n" +
		"  dynamodb-table: {set: {name: taken}}\n  lambda-function: {set: {name: taken, code: 'exports.handler = () => 1'}}\n"
	first.Design(t, "name: first\n"+named)
	first.Up(t)
	theirs := account.Contents(t)
	l.Design(t, "name: all\n"+named)
	output, err := l.Try(t, "up", l.File, "--yes")
	for _, kind := range []string{"bucket", "queue", "table", "function"} {
		if err == nil || !strings.Contains(strings.Join(strings.Fields(output), " "), "taken by a "+kind) {
			t.Errorf("up ends with %v, and no word of the %s:\n%s", err, kind, output)
		}
	}
	l.Down(t)
	if diff := cmp.Diff(theirs, account.Contents(t)); diff != "" {
		t.Error(diff)
	}
}
