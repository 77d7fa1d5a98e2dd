//go:build linux

package emulated

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/lipari-deploy/lipari/test/internal/rig"
)

// Photos is the folder of that example, from a suite's own.
const Photos = "../../../examples/photos"

// CheckPhotos deploys a design of the photos example, follows an object from the bucket to the
// application, and removes the deployment. guest returns the application's machine.
func (a *Account) CheckPhotos(t *testing.T, l *rig.Lipari, guest func() *rig.Guest) {
	t.Helper()
	output := l.Run(t, "up", l.File, "--yes", "--json", "--catalog", Photos+"/catalog")
	wantInOrder(t, output, "make uploads-1 active", "make describe-1 created", "wire uploads-1 to describe-1 (event uploads)")

	bucket := a.Named(t, "bucket", "uploads")
	Got(a.S3().PutObject(t.Context(), &s3.PutObjectInput{Bucket: bucket, Key: new("etna.jpg"), Body: strings.NewReader("12345")}))(t)
	machine, want := guest(), fmt.Sprintf(`{"name":"etna.jpg","size":5,"url":"s3://%s/etna.jpg"}`+"\n", *bucket)
	Await(t, "the application to receive "+want, func() bool {
		received, _ := machine.Try(t.Context(), "cat /var/lib/photo-reader/photos")
		return received == want
	})

	users, user := iam.NewFromConfig(a.Config), a.Named(t, "user", "photo-reader")
	key := *Got(users.ListAccessKeys(t.Context(), &iam.ListAccessKeysInput{UserName: user}))(t).AccessKeyMetadata[0].AccessKeyId
	settings := machine.Run(t, "cat /etc/photo-reader.env")
	_, secret, _ := strings.Cut(settings, "AWS_SECRET_ACCESS_KEY=")
	if secret = strings.Trim(secret, "'\"\n"); !strings.Contains(settings, key) || secret == "" || strings.Contains(output, secret) {
		t.Error("the application does not have its user's key, or the output shows the secret")
	}
	policy := Got(users.GetUserPolicy(t.Context(), &iam.GetUserPolicyInput{UserName: user, PolicyName: user}))(t).PolicyDocument
	if rights := Rights(t, *policy); len(rights) != 1 || !strings.HasPrefix(rights[0], "sqs:ReceiveMessage ") || !strings.Contains(rights[0], ":photos-inbox-") {
		t.Errorf("the application may %q", rights)
	}
	l.Down(t)
	a.WantEmpty(t)
}

// wantInOrder reads a run's events, and fails unless each step started after the one before was done.
func wantInOrder(t *testing.T, events string, titles ...string) {
	t.Helper()
	var seen []string
	for line := range strings.Lines(events) {
		var event struct{ Kind, Title string }
		if json.Unmarshal([]byte(line), &event) == nil && slices.Contains(titles, event.Title) {
			seen = append(seen, event.Title)
		}
	}
	if seen = slices.Compact(seen); !slices.Equal(seen, titles) {
		t.Errorf("the steps ran as %q, want %q", seen, titles)
	}
}

// Rights words each statement of a policy as "ACTION… on RESOURCE".
func Rights(t *testing.T, document string) []string {
	t.Helper()
	var policy struct {
		Statement []struct{ Action, Resource []string }
	}
	must(t, json.Unmarshal([]byte(Got(url.PathUnescape(document))(t)), &policy))
	var rights []string
	for _, s := range policy.Statement {
		rights = append(rights, strings.Join(s.Action, " ")+" on "+strings.Join(s.Resource, " "))
	}
	return rights
}

// PhotosDesign is the example's, with one line of YAML in place of its OpenStack target's.
func PhotosDesign(t *testing.T, machines string) string {
	t.Helper()
	text := string(Got(os.ReadFile(Photos + "/photos.yaml"))(t))
	return strings.NewReplacer("openstack: {}", machines, "./describe", Got(filepath.Abs(Photos+"/describe"))(t)).Replace(text)
}
