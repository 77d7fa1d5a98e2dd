//go:build linux

package openstack_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack"
	"github.com/lipari-deploy/lipari/test/internal/faults"
)

func (p *project) wantScope(t *testing.T) {
	t.Helper()
	provider := openstack.New(openstack.Options{})
	if scope, err := provider.Scope(t.Context()); err != nil || scope != "project "+p.id+" in RegionOne" {
		t.Fatalf("the scope is %q (%v)", scope, err)
	}
	_, err := provider.List(t.Context(), p.deployment)
	must(t, err)
}

func TestEachFormOfCredentialsOpensTheProject(t *testing.T) {
	p := newProject(t)
	application := p.mustCreate(t, keystone+"/users/"+p.user+"/application_credentials", "application_credential", `"name": "ci", "secret": "hush"`)
	for name, auth := range map[string]string{
		"user id beside names":   fmt.Sprintf("user_id: %s, username: x, user_domain_name: Default, password: %q, project_id: %s", p.user, password, p.id),
		"application and scope":  fmt.Sprintf("application_credential_id: %s, application_credential_secret: hush, project_id: %s", application, p.id),
		"application by name":    fmt.Sprintf("application_credential_name: ci, application_credential_secret: hush, username: %s", p.name),
		"token":                  "token: " + p.Token(),
		"token and project name": fmt.Sprintf("token: %s, project_name: %s", p.Token(), p.name),
	} {
		t.Run(name, func(t *testing.T) {
			useCloud(t, fmt.Sprintf("{auth: {auth_url: %q, %s}}", keystone, auth))
			p.wantScope(t)
		})
	}
	t.Run("openrc with no version in its URL", func(t *testing.T) {
		for name, value := range map[string]string{
			"OS_AUTH_URL": "http://" + hosts["keystone"], "OS_USERNAME": p.name, "OS_PASSWORD": password, "OS_PROJECT_ID": p.id,
			"OS_PROJECT_NAME": p.name, "OS_USER_DOMAIN_NAME": "Default", "OS_PROJECT_DOMAIN_ID": "default", "OS_CLIENT_CONFIG_FILE": "",
		} {
			t.Setenv(name, value)
		}
		p.wantScope(t)
	})
	t.Run("a deleted application credential", func(t *testing.T) {
		p.mustCall(t, http.MethodDelete, keystone+"/users/"+p.user+"/application_credentials/"+application, "")
		useCloud(t, fmt.Sprintf("{auth: {auth_url: %q, application_credential_id: %s, application_credential_secret: hush}}", keystone, application))
		wantError(t, openstack.New(openstack.Options{}).Prepare(t.Context(), p.deployment), "refused the credentials")
	})
}

func TestAWrongPasswordIsNamedAndTriedOnce(t *testing.T) {
	p := newProject(t)
	var logins atomic.Int32
	f := p.behind(t, faults.Options{Hook: func(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
		logins.Add(1)
		return forward(request)
	}})
	useCloud(t, fmt.Sprintf("{auth: {auth_url: %q, username: %s, password: canary, project_id: %s}}", f.identity(), p.name, p.id))
	provider := openstack.New(openstack.Options{})
	for range 3 {
		_, err := provider.Offers(t.Context())
		wantError(t, err, "refused the credentials", os.Getenv("OS_CLIENT_CONFIG_FILE"))
		if strings.Contains(err.Error(), "canary") || logins.Load() != 1 {
			t.Fatalf("after %d logins: %v", logins.Load(), err)
		}
	}
	p.useIdentity(t, f.identity(), "")
	must(t, provider.Prepare(t.Context(), p.deployment))
}

func TestAPrivateAuthorityIsTrustedOnlyWhenNamed(t *testing.T) {
	p := newProject(t)
	f := newFront(t, faults.Options{}, httptest.NewTLSServer)
	p.useIdentity(t, f.identity(), "")
	_, err := openstack.New(openstack.Options{}).Offers(t.Context())
	wantError(t, err, "not trusted", "cacert")

	authority := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.servers["keystone"].Certificate().Raw}), 0o600))
	p.useIdentity(t, f.identity(), "cacert: "+authority)
	_, err = openstack.New(openstack.Options{}).Offers(t.Context())
	must(t, err)
}

// The token is revoked before any service has seen it, since they cache what they have checked.
func TestATokenThatNoLongerHoldsIsRenewed(t *testing.T) {
	p := newProject(t)
	tokens := make(chan string, 10)
	p.behind(t, faults.Options{Hook: func(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
		reply := forward(request)
		if isLogin(request) {
			tokens <- reply.Header.Get("X-Subject-Token")
		}
		return reply
	}})
	provider := openstack.New(openstack.Options{})
	must(t, provider.Prepare(t.Context(), p.deployment))
	revocation, err := http.NewRequestWithContext(t.Context(), http.MethodDelete, keystone+"/auth/tokens", nil)
	must(t, err)
	revocation.Header = http.Header{"X-Auth-Token": {operator.Token()}, "X-Subject-Token": {<-tokens}}
	response, err := http.DefaultClient.Do(revocation)
	must(t, err)
	must(t, response.Body.Close())

	_, err = provider.Offers(t.Context())
	must(t, err)
	if len(tokens) != 1 {
		t.Errorf("the provider logged in %d more times, want once", len(tokens))
	}
}

func TestAMissingPermissionIsNamed(t *testing.T) {
	p := newProject(t)
	p.addUser(t, p.name+"-reader", "reader")
	useCloud(t, fmt.Sprintf("{auth: {auth_url: %q, username: %s-reader, password: %q, project_id: %s}}", keystone, p.name, password, p.id))
	_, err := up(t.Context(), openstack.New(openstack.Options{}), p.order(t, "small"))
	wantError(t, err, "permission is missing", "servers:create", `"member"`)
	p.useIdentity(t, keystone, "")
	p.release(t)
}

func TestQuotaIsCheckedFirstAndNamedWhenItRunsOut(t *testing.T) {
	p := newProject(t)
	setQuota := func(cores, addresses int) {
		operator.mustCall(t, http.MethodPut, nova+"/os-quota-sets/"+p.id, fmt.Sprintf(`{"quota_set": {"cores": %d}}`, cores))
		operator.mustCall(t, http.MethodPut, neutron+"/quotas/"+p.id, fmt.Sprintf(`{"quota": {"floatingip": %d}}`, addresses))
	}
	provider, orders := openstack.New(openstack.Options{}), []launcher.Order{p.order(t, "medium")}
	setQuota(1, 0)
	wantError(t, provider.Admit(t.Context(), orders), "cores: 2 more needed, 0 of 1 in use", "floating addresses: 1 more needed")
	p.wantOnly(t, nil)
	_, err := up(t.Context(), provider, orders[0])
	wantError(t, err, "quota is exhausted", "cores")

	setQuota(2, 0)
	_, err = up(t.Context(), provider, orders[0])
	wantError(t, err, "quota is exhausted", "floatingip")

	// The server that exists by now fills the quota of cores, and must not be counted again.
	setQuota(2, 1)
	must(t, provider.Admit(t.Context(), orders))
	_, err = up(t.Context(), provider, orders[0])
	must(t, err)
	p.wantOneOfEach(t)
	p.release(t)
}
