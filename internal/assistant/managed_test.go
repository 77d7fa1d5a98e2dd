package assistant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
)

// A ledger is a cloud that only keeps count, and objects to an event that lacks one of its ends.
// Every output of a resource is its owner.
type ledger struct {
	t       *testing.T
	mu      sync.Mutex
	live    map[string]*agent.Resource
	refused string
}

func (l *ledger) Apply(_ context.Context, _ string, r *agent.Resource, _ func(string)) (map[string]string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r.Kind == l.refused {
		return nil, errors.New("the cloud refuses")
	}
	if r.Absent {
		delete(l.live, r.Owner)
	} else {
		l.live[r.Owner] = r
	}
	for owner := range l.live {
		for _, end := range strings.Fields(owner)[1:] { // a binding's key names its ends
			if l.live[end] == nil && !strings.HasPrefix(end, "photo-reader") {
				l.t.Errorf("%q is there without %s", owner, end)
			}
		}
	}
	outputs := map[string]string{}
	for name := range strings.FieldsSeq("name arn role id url queue_url stream authorizer client_id issuer access_key_id region endpoint") {
		outputs[name] = r.Owner
	}
	outputs["secret_access_key"] = "the-secret-key"
	return outputs, nil
}

func (l *ledger) Inspect(_ context.Context, _ string, r *agent.Resource) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.live[r.Owner] == nil {
		return "the " + r.Kind + " is gone", nil
	}
	return "", nil
}

func newManagedRig(t *testing.T) (*rig, *ledger) {
	r, l := newRig(t), &ledger{t: t, live: map[string]*agent.Resource{}}
	r.Close()
	var err error
	r.Assistant, err = openForTest(t, Options{
		Home: r.home, Cache: t.TempDir(), Catalogs: []string{"../../examples/photos/catalog"},
		Targets: []*target.Target{{Kind: "local", Simulated: true, Provider: r, Agents: r, Resources: l}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return r, l
}

func (r *rig) remove() error {
	p, err := r.PlanRemoval(r.t.Context(), "site")
	if err != nil {
		return err
	}
	return r.try(p)
}

const (
	anyCode   = `code: "exports.handler = () => 1"`
	bucketSet = "services:\n  b: {component: s3-bucket}\n"
	wired     = bucketSet + "  f: {component: lambda-function, on: [b], use: [b], set: {" + anyCode + "}}\n"
)

// randomServerless returns a design and how many resources it has. Its services change their names,
// their fixed values and their bindings from one call to the next.
func randomServerless(random *rand.Rand) (string, int) {
	text, count := "services:\n  api: {component: http-api}\n", 1
	sources, usable := []string{"api"}, []string{}
	for _, component := range []string{"s3-bucket", "sqs-queue", "dynamodb-table"} {
		if name := component[:2] + fmt.Sprint(random.IntN(4)/3); random.IntN(5) > 0 {
			text += fmt.Sprintf("  %s: {component: %s, set: {name: name%d}}\n", name, component, random.IntN(4)/3)
			sources, usable, count = append(sources, name), append(usable, name), count+1
			if component == "sqs-queue" && random.IntN(2) == 0 {
				text, count = text+"  photo-reader: {}\n", count+1
			}
		}
	}
	for i := range random.IntN(4) {
		name := fmt.Sprintf("f%d-%d", i, random.IntN(4)/3)
		var events, uses []string
		for at, source := range sources {
			properties := map[string]string{"ap": fmt.Sprintf(", route: GET /%d", i), "s3": fmt.Sprintf(", prefix: p%d", i)}[source[:2]]
			if random.IntN(2) == 0 {
				events, count = append(events, fmt.Sprintf("e%d-%d: {from: %s%s}", at, random.IntN(2), source, properties)), count+1
			}
		}
		for _, service := range usable {
			if random.IntN(3) == 0 {
				uses = append(uses, service)
			}
		}
		text += fmt.Sprintf("  %s: {component: lambda-function, on: {%s}, use: [%s], set: {%s, name: n%d}}\n",
			name, strings.Join(events, ", "), strings.Join(uses, ", "), anyCode, random.IntN(4)/3)
		sources = append(slices.DeleteFunc(sources, func(s string) bool { return s[0] == 'f' }), name)
		usable, count = append(usable, name), count+1
	}
	return text, count
}

func TestAnEventNeverLacksAnEndAndDownLeavesNothing(t *testing.T) {
	seeds := uint64(25)
	if testing.Short() {
		seeds = 3
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, l := newManagedRig(t)
			random := rand.New(rand.NewPCG(seed, 1))
			for range 5 {
				text, count := randomServerless(random)
				t.Log(text)
				if r.up(text); len(l.live) != count {
					t.Fatalf("the cloud has %q, want %d resources", slices.Sorted(maps.Keys(l.live)), count)
				}
			}
			if err := r.remove(); err != nil || len(l.live) > 0 {
				t.Fatalf("down left %q: %v", slices.Sorted(maps.Keys(l.live)), err)
			}
		})
	}
}

func TestABucketGoesOnlyWithConsent(t *testing.T) {
	r, _ := newManagedRig(t)
	r.up(bucketSet)
	for _, text := range []string{"services: [sqs-queue]", "services: {b: {component: s3-bucket, set: {name: other}}}"} {
		_, err := r.Start(t.Context(), r.plan(text), RunOptions{})
		if loss, ok := errors.AsType[*DataLoss](err); !ok || !strings.Contains(loss.Error(), "the objects of b-1") {
			t.Errorf("%s starts with %v", text, err)
		}
	}
	if p := r.plan("services: {b: {component: s3-bucket, set: {versioning: true}}}").Report; len(p.DataLoss) > 0 || len(p.Steps) != 1 {
		t.Errorf("a change in place has the steps %v, and loses %q", p.Steps, p.DataLoss)
	}
}

func TestARemovalThatTheCloudRefusesFailsAndCanBeRepeated(t *testing.T) {
	r, l := newManagedRig(t)
	r.up(wired)
	l.refused = "bucket"
	if err := r.remove(); err == nil {
		t.Fatal("the removal forgot a bucket that stayed")
	}
	l.refused = ""
	if err := r.remove(); err != nil || len(l.live) > 0 {
		t.Errorf("the second removal left %v: %v", l.live, err)
	}
}

func TestAFunctionIsRepairedWithoutItsFolder(t *testing.T) {
	r, l := newManagedRig(t)
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "index.js"), []byte("1"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.up(fmt.Sprintf("services: {f: {component: lambda-function, set: {code: %q}}}", folder))
	uploaded := l.live["f-1"].Archive
	clear(l.live)
	if problems := r.wantState(report.Degraded).Problems; len(problems) != 1 || !strings.Contains(problems[0], "the function is gone") {
		t.Errorf("the problems are %q", problems)
	}
	request, err := r.Design(t.Context(), "site")
	if err = errors.Join(err, os.RemoveAll(folder)); err != nil {
		t.Fatal(err)
	}
	p, err := r.Plan(t.Context(), request)
	if err == nil {
		err = r.try(p)
	}
	if err != nil || len(uploaded) == 0 || !slices.Equal(l.live["f-1"].Archive, uploaded) {
		t.Errorf("the repair did not upload the same archive: %v", err)
	}
}

func TestAFailedChangeBringsTheOldCodeBack(t *testing.T) {
	r, l := newManagedRig(t)
	file := filepath.Join(t.TempDir(), "index.js")
	change := func(code string, versioning bool) (*Plan, error) {
		err := os.WriteFile(file, []byte(code), 0o600)
		return r.plan(fmt.Sprintf("services: {f: {component: lambda-function, set: {code: %q}}, s3-bucket: {set: {versioning: %t}}}", file, versioning)), err
	}
	first, err := change("1", false)
	if err = errors.Join(err, r.try(first)); err != nil {
		t.Fatal(err)
	}
	uploaded := l.live["f-1"].Archive
	l.refused = "bucket"
	second, err := change("2", true)
	if err != nil || r.try(second) == nil {
		t.Fatalf("the change did not fail: %v", err)
	}
	if second.values.Archives()[l.live["f-1"].With["files"]] != nil || !slices.Equal(l.live["f-1"].Archive, uploaded) {
		t.Error("the function has the new code")
	}
}

func TestWhatACloudCannotDoIsRefusedAtItsLine(t *testing.T) {
	r, _ := newManagedRig(t)
	function := func(rest string) string { return "  f: {component: lambda-function, " + rest + "}\n" }
	for text, want := range map[string]string{
		"  mariadb: {}\n" + function("on: [mariadb]"):               "site.yaml:4:40: mariadb has no events that could call f",
		"  mariadb: {}\n" + function("use: [mariadb]"):              "site.yaml:4:41: f cannot use mariadb",
		"  q: {component: sqs-queue, on: [b]}\n":                    "site.yaml:3:34: no event can call q (SQS queue)",
		function("on: [f]"):                                         "site.yaml:3:3: f cannot be bound to itself",
		function("on: {x: {from: bb}}"):                             `site.yaml:3:50: there is no service or component "bb"`,
		function("on: {b: {type: eaten}}"):                          "site.yaml:3:50: f.on_b.type must be one of",
		function("on: {b: {route: GET /}}"):                         `site.yaml:3:44: lambda-function has no variable "on_b.route"`,
		function("on: {x: b, y: b}"):                                "site.yaml:3:46: f.on_y has the same type, prefix, suffix as f.on_x",
		function("use: {'a b': b}"):                                 `site.yaml:3:41: cannot use "a b"`,
		function("use: {uses: b}"):                                  `site.yaml:3:41: lambda-function keeps the name "uses"`,
		function("replicas: 2"):                                     "site.yaml:3:45: lambda-function cannot run with 2 replicas",
		function("set: {code: ./nowhere}"):                          "site.yaml:3:47: cannot read f.code from ./nowhere: there is no such",
		function("set: {code: 'data:application/zip;base64,AAAA'}"): "site.yaml:3:47: cannot read f.code: it is not a ZIP archive",
		"  mariadb: {}\nplacement: {apart: [b, mariadb]}\n":         "site.yaml:4:21: b is managed, so it is on no machine",
	} {
		_, err := r.Plan(t.Context(), Request{Design: parse(t, bucketSet+text), Local: true})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %s", text, err, want)
		}
	}
	plain := newRig(t)
	_, err := plain.Plan(t.Context(), Request{Design: parse(t, bucketSet)})
	if err == nil || !strings.Contains(err.Error(), "b (S3 bucket) can only be hosted by a target of the kind aws") {
		t.Errorf("on local machines, the error is %v", err)
	}
}

func TestAPlanRefusesWhatAWSWouldAndNoMore(t *testing.T) {
	r, _ := newManagedRig(t)
	const sources = bucketSet + `  c: {component: s3-bucket}
  q: {component: sqs-queue}
  s: {component: schedule, set: {expression: rate(1 day)}}
  p: {component: cognito-user-pool}
  f:
    component: lambda-function
    `
	events := func(x, y string) string { return "on: {x: {from: b, " + x + "}, y: {from: b, " + y + "}}" }
	const overlap = "f.on_y overlaps f.on_x: one object in b could match both"
	for _, c := range []struct{ text, set, want string }{
		{events("type: created", "type: copy"), "", overlap},
		{events("type: put", "prefix: a"), "", overlap},
		{events("prefix: a", "prefix: a/b"), "", overlap},
		{events("prefix: a, suffix: .jpg", "prefix: ab, suffix: pg"), "", overlap},
		{events("suffix: .jpg", "prefix: a"), "", overlap},
		{"on: {y: {from: b, prefix: ac, suffix: x}, w: {from: b, prefix: ab, suffix: y}, x: {from: b, prefix: a, suffix: x}}", "", overlap},
		{events("type: created", "type: removed"), "", ""},
		{events("type: put", "type: post"), "", ""},
		{events("prefix: a/", "prefix: ab/"), "", ""},
		{events("prefix: a, suffix: .jpg", "prefix: ab, suffix: .png"), "", ""},
		{"on: [b, c]", "", ""},
		{"on: [q]", "timeout: 181", "site.yaml:9:10: the timeout of f, 181 s, is above the visibility_timeout of q, 180 s"},
		{"on: [q]", "timeout: 180", ""},
		{"use: [q]", "timeout: 900", ""},
		{"on: {s: {input: full}}", "", "site.yaml:9:21: the input of f.on_s is not JSON"},
		{`on: {s: {input: '"full"'}}`, "", ""},
		{"on: [s]", "", ""},
		{"", "environment: [SIZE=1, AWS_REGION=x]", "site.yaml:10:59: the environment of f has AWS_REGION, a name that Lambda reserves"},
		{"", "environment: [TZ=UTC, AWS_REGIONS=x, aws_region=x, NAME=AWS_REGION]", ""},
		{"use: {aws-lambda-function: b}", "", "site.yaml:9:11: f.aws-lambda-function would put AWS_LAMBDA_FUNCTION_NAME in the environment"},
		{"use: {aws-access-key: p}", "", "would put AWS_ACCESS_KEY_ID"},
		{"use: {aws-access-key: b, aws: q}", "", ""},
	} {
		text := sources + c.text + "\n    set: {" + anyCode + ", " + c.set + "}\n"
		_, err := r.Plan(t.Context(), Request{Design: parse(t, text), Local: true})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: the error is %v, want %q", c.text, c.set, err, c.want)
		}
	}
}

// BenchmarkPlanFunctions reads, checks and plans 1,000 functions. Each has an event from one of 100
// sources and uses a table.
func BenchmarkPlanFunctions(b *testing.B) {
	a, folder := openSimulated(b), b.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "index.js"), []byte("exports.handler = () => 1"), 0o600); err != nil {
		b.Fatal(err)
	}
	var text strings.Builder
	text.WriteString("target: simulated\nservices:\n  table: {component: dynamodb-table}\n")
	components, properties := []string{"s3-bucket", "http-api", "sqs-queue"}, []string{"prefix: p#/", "route: GET /#", "batch_size: 5"}
	for i := range 100 {
		fmt.Fprintf(&text, "  source%d: {component: %s}\n", i, components[i%3])
	}
	for i := range 1000 {
		property := strings.ReplaceAll(properties[i%100%3], "#", fmt.Sprint(i))
		fmt.Fprintf(&text, "  f%d: {component: lambda-function, on: {source%d: {%s}}, use: [table], set: {code: %q}}\n", i, i%100, property, folder)
	}
	for b.Loop() {
		d, err := design.Parse("functions.yaml", []byte(text.String()))
		if err == nil {
			_, err = a.Plan(b.Context(), Request{Design: d, Local: true})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
