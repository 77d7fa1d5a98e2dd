package builder

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAWebApplicationOnManagedServicesIsBuiltFromItsSite(t *testing.T) {
	_, file := converse(t, input(t, ""), map[string]string{
		"front": "s3-website", "use.s3-website.uses": "http-api", "use.http-api.users": "cognito-user-pool",
		"use.lambda-function.uses": "dynamodb-table", "target": "aws", "name": "notes",
	})
	want := `version: 1
name: notes
target: aws
services:
  s3-website:
    use: {http-api: http-api}
  http-api:
    use: {users: cognito-user-pool}
  cognito-user-pool: {}
  lambda-function:
    use: {on_http-api: http-api, dynamodb-table: dynamodb-table}
  dynamodb-table: {}
`
	if diff := cmp.Diff(want, file); diff != "" {
		t.Error(diff)
	}
}

func TestRevisitingKeepsEventsUntilTheirSourceIsDropped(t *testing.T) {
	const start = "target: simulated\nservices:\n  b: {component: s3-bucket}\n  f: {component: lambda-function, on: {up: {from: b, suffix: .jpg}}}\n"
	for answer, kept := range map[string]int{"b": 1, "schedule": 0} {
		in := input(t, start)
		in.Revisit = true
		converse(t, in, map[string]string{"use.f.triggers": answer})
		if f := Build(in).Design.Service("f"); len(f.Use) != 1 || f.Use[0].Provider != answer || len(f.Set) != kept {
			t.Errorf("after the answer %s, the function is %+v", answer, f)
		}
	}
}
