//go:build linux

package openstack_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack"
	"github.com/lipari-deploy/lipari/internal/providertest"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

const password = "it's: a #secret"

// A project is one test's own, with a user who is a plain member.
type project struct {
	caller
	id, name, user string
	// deployment is an id for tests that need only one.
	deployment string
}

// newProject also writes the clouds.yaml that providers will read.
func newProject(t *testing.T) *project {
	t.Helper()
	p := &project{name: providertest.NewDeployment(), deployment: providertest.NewDeployment()}
	p.id = operator.mustCreate(t, keystone+"/projects", "project", `"name": %q`, p.name)
	p.user = p.addUser(t, p.name, "member")
	var err error
	p.caller, err = logIn(t.Context(), p.name, password, p.name)
	must(t, err)
	p.useIdentity(t, keystone, "")
	return p
}

func (p *project) addUser(t *testing.T, name, role string) string {
	t.Helper()
	id := operator.mustCreate(t, keystone+"/users", "user", `"name": %q, "password": %q`, name, password)
	operator.mustCall(t, http.MethodPut, fmt.Sprintf("%s/projects/%s/users/%s/roles/%s", keystone, p.id, id, roles[role]), "")
	return id
}

func (p *project) useIdentity(t *testing.T, url, more string) {
	t.Helper()
	useCloud(t, fmt.Sprintf("{auth: {auth_url: %q, username: %s, password: %q, project_name: %[2]s}, %[4]s}", url, p.name, password, more))
}

func useCloud(t *testing.T, cloud string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "clouds.yaml")
	must(t, os.WriteFile(path, []byte("clouds:\n  lab: "+cloud+"\n"), 0o600))
	t.Setenv("OS_CLIENT_CONFIG_FILE", path)
}

// A resource has the fields that tests look at, of every kind.
type resource struct {
	ID, Name, Description, Status string
	Metadata                      map[string]string
	Zone                          string `json:"OS-EXT-AZ:availability_zone"`
	ConfigDrive                   string `json:"config_drive"`
	UserData                      []byte `json:"OS-EXT-SRV-ATTR:user_data"`
	Device                        string `json:"device_id"`
	DeviceOwner                   string `json:"device_owner"`
	Port                          string `json:"port_id"`
	Floating                      string `json:"floating_ip_address"`
	Fixed                         []struct {
		Address string `json:"ip_address"`
	} `json:"fixed_ips"`
	// Groups are ids in a port, and objects in a server.
	Groups []any `json:"security_groups"`
	Rules  []struct {
		Direction string
		First     int    `json:"port_range_min"`
		Last      int    `json:"port_range_max"`
		Group     string `json:"remote_group_id"`
		Range     string `json:"remote_ip_prefix"`
	} `json:"security_group_rules"`
}

func (p *project) list(ctx context.Context, kind string) ([]resource, error) {
	url := neutron + "/" + strings.ReplaceAll(kind, "_", "-") + "?project_id=" + p.id
	if kind == "servers" {
		url = nova + "/servers/detail"
	}
	var all []resource
	for url != "" {
		var page map[string]json.RawMessage
		if err := p.call(ctx, http.MethodGet, url, "", &page); err != nil {
			return nil, err
		}
		var items []resource
		if err := json.Unmarshal(page[kind], &items); err != nil {
			return nil, err
		}
		all, url = append(all, items...), ""
		var links []struct{ Rel, Href string }
		_ = json.Unmarshal(page[kind+"_links"], &links) // The last page may have none.
		for _, link := range links {
			if link.Rel == "next" {
				url = link.Href
			}
		}
	}
	return all, nil
}

func (p *project) mustList(t *testing.T, kind string) []resource {
	t.Helper()
	all, err := p.list(context.Background(), kind)
	must(t, err)
	return all
}

// remains names what the project has with that text in its name or description, but for what Neutron
// makes by itself.
func (p *project) remains(t *testing.T, text string) []string {
	t.Helper()
	var names []string
	for _, kind := range []string{"servers", "ports", "floatingips", "security_groups", "routers", "subnets", "networks"} {
		for _, r := range p.mustList(t, kind) {
			if strings.Contains(r.Name+r.Description, text) && r.Name != "default" && !strings.HasPrefix(r.DeviceOwner, "network:") {
				names = append(names, fmt.Sprintf("%s %s (%s)", kind, r.Name, r.Description))
			}
		}
	}
	slices.Sort(names)
	return names
}

func (p *project) wantOnly(t *testing.T, want []string) {
	t.Helper()
	if got := p.remains(t, ""); !slices.Equal(got, want) {
		t.Errorf("the project has %q, want %q", got, want)
	}
}

func (p *project) named(t *testing.T, kind, deployment, name string) resource {
	t.Helper()
	all := p.mustList(t, kind)
	i := slices.IndexFunc(all, func(r resource) bool { return r.Name == "lipari-"+deployment+"-"+name })
	if i < 0 {
		t.Fatalf("%s has no %s", kind, name)
	}
	return all[i]
}

func (p *project) rules(t *testing.T, deployment, machine string) []launcher.Rule {
	t.Helper()
	groups := map[any]resource{}
	for _, group := range p.mustList(t, "security_groups") {
		groups[group.ID] = group
	}
	var rules []launcher.Rule
	for _, id := range p.named(t, "ports", deployment, machine).Groups {
		for _, r := range groups[id].Rules {
			if r.Direction == "ingress" {
				source := strings.TrimPrefix(groups[r.Group].Name, "lipari-"+deployment+"-")
				rules = append(rules, launcher.Rule{First: r.First, Last: r.Last, FromGroup: source, FromRange: r.Range})
			}
		}
	}
	return rules
}

// act has a server's owner do something to it, and waits for the status that follows.
func (p *project) act(t *testing.T, machine launcher.Machine, action, status string) {
	t.Helper()
	server := func() resource { return p.named(t, "servers", machine.Deployment, machine.Name) }
	p.mustCall(t, http.MethodPost, nova+"/servers/"+server().ID+"/action", fmt.Sprintf(`{%q: null}`, action))
	rig.Eventually(t, "the status "+status, func() bool { return server().Status == status })
}

func (p *project) subject() providertest.Subject {
	return providertest.Subject{
		New:   func(*testing.T) launcher.Provider { return openstack.New(openstack.Options{}) },
		Offer: "small", Remains: p.remains, Rules: p.rules,
		Stop: func(t *testing.T, machine launcher.Machine) { p.act(t, machine, "os-stop", "SHUTOFF") },
	}
}

// addNetwork makes a network of the user's own, with a router to the public one if it is routed.
func (p *project) addNetwork(t *testing.T, name, cidr string, routed bool) {
	t.Helper()
	network := p.mustCreate(t, neutron+"/networks", "network", `"name": %q`, name)
	subnet := p.mustCreate(t, neutron+"/subnets", "subnet", `"network_id": %q, "ip_version": 4, "cidr": %q`, network, cidr)
	if routed {
		router := p.mustCreate(t, neutron+"/routers", "router", `"name": %q, "external_gateway_info": {"network_id": %q}`, name, publicNetwork)
		p.mustCall(t, http.MethodPut, neutron+"/routers/"+router+"/add_router_interface", fmt.Sprintf(`{"subnet_id": %q}`, subnet))
	}
}

func (p *project) order(t *testing.T, offer string) launcher.Order {
	t.Helper()
	return providertest.NewOrder(t, p.deployment, "m1", offer, "front")
}

// up does for one machine what a run does.
func up(ctx context.Context, provider launcher.Provider, order launcher.Order) (launcher.Machine, error) {
	front := launcher.Group{Name: "front", Machines: []string{"m1"}, Rules: []launcher.Rule{{First: 22, Last: 22, FromRange: "0.0.0.0/0"}}}
	if err := provider.Secure(ctx, order.Deployment, []launcher.Group{front}); err != nil {
		return launcher.Machine{}, err
	}
	return provider.Boot(ctx, order, func(string) {})
}

func (p *project) release(t *testing.T, kept ...string) {
	t.Helper()
	must(t, openstack.New(openstack.Options{}).Release(t.Context(), p.deployment))
	p.wantOnly(t, kept)
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

// onlyInFull skips a test of a rarer case, since each machine costs Neutron many seconds.
func onlyInFull(t *testing.T) {
	t.Helper()
	if os.Getenv("LIPARI_TEST_FULL") != "1" {
		t.Skip("set LIPARI_TEST_FULL=1 to run this slow test")
	}
}
