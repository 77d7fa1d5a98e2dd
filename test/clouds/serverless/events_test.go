//go:build linux

package serverless

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	cognito "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/lipari-deploy/lipari/test/internal/emulated"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// browser finds every host at the account's endpoint, since the namespace has no DNS.
var browser = http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(emulated.Endpoint, "http://"))
}}}

func fetch(t *testing.T, method, url, token, body string) (int, string) {
	t.Helper()
	request := emulated.Got(http.NewRequest(method, strings.Replace(url, "https:", "http:", 1), strings.NewReader(body)))(t)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := browser.Do(request)
	must(t, err)
	defer response.Body.Close()
	return response.StatusCode, string(emulated.Got(io.ReadAll(response.Body))(t))
}

type status struct {
	State     string
	Problems  []string
	Endpoints []struct{ Service, URL string }
}

func statusOf(t *testing.T, l *rig.Lipari) (s status) {
	t.Helper()
	output, _ := l.Try(t, "status", l.Name, "--json") // it fails unless the deployment is ready
	must(t, json.NewDecoder(strings.NewReader(output)).Decode(&s))
	return s
}

func (s status) url(service string) string {
	for _, e := range s.Endpoints {
		if e.Service == service {
			return e.URL
		}
	}
	return ""
}

func TestTheWebApplicationAnswersWhoeverSignedIn(t *testing.T) {
	account, l := emulated.OnKumo(t), rig.NewLipari(t, "notes")
	l.File = "../../../examples/notes/notes.yaml"
	l.Up(t)
	l.CheckNothingToDo(t)
	site := statusOf(t, l).url("site")
	if code, page := fetch(t, http.MethodGet, site+"/index.html", "", ""); code != http.StatusOK || !strings.Contains(page, "<h1>Notes</h1>") {
		t.Fatalf("the site answers %d: %s", code, page)
	}
	var config map[string]map[string]string
	_, text := fetch(t, http.MethodGet, site+"/config.json", "", "")
	must(t, json.Unmarshal([]byte(text), &config))

	pool, ctx := cognito.NewFromConfig(account.Config), t.Context()
	id, user, password := new(config["users"]["id"]), new("someone@example.org"), "a Long password 1!"
	emulated.Got(pool.AdminCreateUser(ctx, &cognito.AdminCreateUserInput{UserPoolId: id, Username: user}))(t)
	emulated.Got(pool.AdminSetUserPassword(ctx, &cognito.AdminSetUserPasswordInput{UserPoolId: id, Username: user, Password: &password, Permanent: true}))(t)
	token := emulated.Got(pool.InitiateAuth(ctx, &cognito.InitiateAuthInput{
		AuthFlow: "USER_PASSWORD_AUTH", ClientId: new(config["users"]["client_id"]), AuthParameters: map[string]string{"USERNAME": *user, "PASSWORD": password},
	}, func(o *cognito.Options) { o.BaseEndpoint = new(emulated.Endpoint) }))(t).AuthenticationResult.IdToken

	notes := config["api"]["url"] + "/notes"
	if code, answer := fetch(t, http.MethodGet, notes, "", ""); code != http.StatusUnauthorized {
		t.Errorf("without a token, the API answers %d: %s", code, answer)
	}
	emulated.Await(t, "the function to start", func() bool {
		_, answer := fetch(t, http.MethodGet, notes, *token, "")
		return answer == "[]"
	})
	if code, answer := fetch(t, http.MethodPost, notes, *token, "buy capers"); code != http.StatusOK || answer != `["buy capers"]` {
		t.Errorf("the API answers %d: %s", code, answer)
	}
	l.Down(t)
	account.WantEmpty(t)
}

func TestPythonThatIsWrittenInTheDesignAnswers(t *testing.T) {
	account, l := emulated.OnKumo(t), rig.NewLipari(t, "greeter")
	l.Design(t, `name: greeter
target: {aws: {region: eu-west-1}}
services:
  lambda-function:
    on: [http-api]
    set:
      runtime: python3.13
      environment: [GREETING=it's "$1" = ciao]
      code: |
        import os
        def handler(event, context):
            return {"statusCode": 200, "body": os.environ["GREETING"] + event["rawPath"]}
`)
	l.Up(t)
	url := statusOf(t, l).url("http-api") + "/you"
	emulated.Await(t, "the function to answer", func() bool {
		_, answer := fetch(t, http.MethodGet, url, "", "")
		return answer == `it's "$1" = ciao/you`
	})
	l.Down(t)
	account.WantEmpty(t)
}

// The suite for OpenStack runs the same example with its own target.
func TestAnObjectReachesTheApplicationOnAnotherTarget(t *testing.T) {
	account, guest := emulated.OnKumo(t), rig.BootHost(t, "reader", "203.0.113.10", false)
	l := rig.NewLipari(t, "photos")
	l.Design(t, strings.Replace(emulated.PhotosDesign(t, "hosts: [reader]"), "target: openstack", "target: hosts", 1))
	account.CheckPhotos(t, l, func() *rig.Guest { return guest })
}
