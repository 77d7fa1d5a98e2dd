//go:build linux

package openstack_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	sdk "github.com/gophercloud/gophercloud/v2/openstack"
)

// The roots of the services' APIs.
var (
	keystone = "http://" + hosts["keystone"] + "/v3"
	glance   = "http://" + hosts["glance"] + "/v2"
	neutron  = "http://" + hosts["neutron"] + "/v2.0"
	nova     = "http://" + hosts["nova"] + "/v2.1"
)

// A caller uses the API directly, to set the scene and to see what the provider has done.
type caller struct{ *gophercloud.ProviderClient }

// What seed makes.
var (
	operator      caller
	publicNetwork string
	debianImage   string
	roles         = map[string]string{}
)

func logIn(ctx context.Context, user, password, project string) (caller, error) {
	client, err := sdk.AuthenticatedClient(ctx, gophercloud.AuthOptions{
		IdentityEndpoint: keystone, Username: user, Password: password, TenantName: project, DomainID: "default", AllowReauth: true,
	})
	return caller{client}, err
}

// call sends JSON text, and decodes the reply unless reply is nil.
func (c caller) call(ctx context.Context, method, url, body string, reply any) error {
	options := &gophercloud.RequestOpts{
		JSONResponse: reply, OkCodes: []int{200, 201, 202, 204},
		MoreHeaders: map[string]string{"Content-Type": "application/json", "X-OpenStack-Nova-API-Version": "2.3"},
	}
	if strings.HasSuffix(url, "/file") {
		options.MoreHeaders["Content-Type"] = "application/octet-stream"
	}
	if body != "" {
		options.RawBody = strings.NewReader(body)
	}
	_, err := c.Request(ctx, method, url, options) //nolint:bodyclose // Request closes it.
	return err
}

// create returns the id of what it made.
func (c caller) create(ctx context.Context, url, kind, fields string) (string, error) {
	var reply map[string]struct{ ID any }
	err := c.call(ctx, http.MethodPost, url, fmt.Sprintf(`{%q: {%s}}`, kind, fields), &reply)
	return fmt.Sprint(reply[kind].ID), err
}

func (c caller) mustCall(t *testing.T, method, url, body string) {
	t.Helper()
	must(t, c.call(context.Background(), method, url, body, nil))
}

func (c caller) mustCreate(t *testing.T, url, kind, format string, values ...any) string {
	t.Helper()
	id, err := c.create(t.Context(), url, kind, fmt.Sprintf(format, values...))
	must(t, err)
	return id
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// seed does what a cloud's operator does once. There are more flavors and images than fit on a page.
func seed(ctx context.Context) (err error) {
	if operator, err = logIn(ctx, "admin", "lab-admin", "admin"); err != nil {
		return err
	}
	var listed struct{ Roles []struct{ ID, Name string } }
	err = operator.call(ctx, http.MethodGet, keystone+"/roles", "", &listed)
	for _, role := range listed.Roles {
		roles[role.Name] = role.ID
	}
	return errors.Join(err, seedFlavors(ctx), seedZones(ctx), seedImages(ctx), seedPublicNetwork(ctx))
}

// seedFlavors includes one that no host can run, and one that lab/serve.py makes fail.
func seedFlavors(ctx context.Context) error {
	for _, f := range []struct {
		name             string
		cores, ram, disk int
	}{
		{"broken", 6, 12288, 40}, {"cramped", 1, 512, 1}, {"diskless", 2, 4096, 0}, {"large", 4, 8192, 80},
		{"medium", 2, 4096, 40}, {"scarce", 8, 16384, 40}, {"small", 1, 2048, 20},
	} {
		fields := fmt.Sprintf(`"id": "id-%s", "name": %[1]q, "vcpus": %d, "ram": %d, "disk": %d`, f.name, f.cores, f.ram, f.disk)
		if _, err := operator.create(ctx, nova+"/flavors", "flavor", fields); err != nil {
			return err
		}
	}
	return operator.call(ctx, http.MethodPost, nova+"/flavors/id-scarce/os-extra_specs", `{"extra_specs": {"resources:VGPU": "1"}}`, nil)
}

func seedZones(ctx context.Context) error {
	for _, letter := range []string{"a", "b"} {
		id, err := operator.create(ctx, nova+"/os-aggregates", "aggregate", fmt.Sprintf(`"name": %q, "availability_zone": "zone-%[1]s"`, letter))
		if err == nil {
			err = operator.call(ctx, http.MethodPost, nova+"/os-aggregates/"+id+"/action", `{"add_host": {"host": "host-`+letter+`"}}`, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func seedImages(ctx context.Context) (err error) {
	if debianImage, err = addImage(ctx, `"name": "Debian 12", "visibility": "public", "min_disk": 2`); err != nil {
		return err
	}
	for _, name := range []string{"Debian 11", "Debian 13", "Ubuntu 24.04", "Rocky 9", "Fedora 42", "Alpine 3.12"} {
		if _, err := addImage(ctx, fmt.Sprintf(`"name": %q, "visibility": "public"`, name)); err != nil {
			return err
		}
	}
	return nil
}

func addImage(ctx context.Context, fields string) (string, error) {
	var image struct{ ID string }
	if err := operator.call(ctx, http.MethodPost, glance+"/images", `{"disk_format": "raw", "container_format": "bare", `+fields+`}`, &image); err != nil {
		return "", err
	}
	return image.ID, operator.call(ctx, http.MethodPut, glance+"/images/"+image.ID+"/file", "no system", nil)
}

func seedPublicNetwork(ctx context.Context) (err error) {
	if publicNetwork, err = operator.create(ctx, neutron+"/networks", "network", `"name": "public", "router:external": true`); err != nil {
		return err
	}
	_, err = operator.create(ctx, neutron+"/subnets", "subnet",
		fmt.Sprintf(`"network_id": %q, "ip_version": 4, "cidr": "203.0.113.0/25", "enable_dhcp": false`, publicNetwork))
	return err
}
