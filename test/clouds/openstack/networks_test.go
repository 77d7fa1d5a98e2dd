//go:build linux

package openstack_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack"
)

func TestWhatCannotBeWorkedOutIsAskedFor(t *testing.T) {
	p := newProject(t)
	p.addNetwork(t, "office", "10.1.0.0/24", false)
	p.addNetwork(t, "storage", "10.2.0.0/24", false)
	second := operator.mustCreate(t, neutron+"/networks", "network", `"name": "partners"`)
	operator.mustCreate(t, neutron+"/rbac-policies", "rbac_policy",
		`"object_type": "network", "object_id": %q, "action": "access_as_external", "target_tenant": %q`, second, p.id)
	_, err := addImage(t.Context(), fmt.Sprintf(`"name": "hardened", "os_distro": "debian", "os_version": "12", "visibility": "private", "owner": %q`, p.id))
	must(t, err)
	for _, c := range []struct {
		options openstack.Options
		setting string
		choices []string
	}{
		{openstack.Options{Region: "Atlantis"}, "region", []string{"RegionOne"}},
		{openstack.Options{}, "external_network", []string{"partners", "public"}},
		{openstack.Options{Network: "office"}, "access", []string{"floating", "jump", "provider"}},
		{openstack.Options{Access: "provider"}, "network", []string{"office", "storage"}},
		{openstack.Options{ExternalNetwork: "public"}, "image", []string{"Debian 12", "hardened"}},
	} {
		_, err := openstack.New(c.options).Offers(t.Context())
		unclear, ok := errors.AsType[*launcher.Unclear](err)
		if !ok || unclear.Setting != c.setting || !slices.Equal(slices.Sorted(slices.Values(unclear.Choices)), c.choices) {
			t.Errorf("with %+v, got %v (%+v), want a choice of %s among %q", c.options, err, unclear, c.setting, c.choices)
		}
	}
	_, err = openstack.New(openstack.Options{ExternalNetwork: "public", Image: "hardened"}).Offers(t.Context())
	must(t, err)
}

func TestANetworkIsReusedAndLeftAsItWas(t *testing.T) {
	onlyInFull(t)
	p := newProject(t)
	p.addNetwork(t, "office", "10.3.0.0/24", true)
	before := p.remains(t, "")
	for _, c := range []struct {
		name            string
		options         openstack.Options
		booted, exposed string
	}{
		{"floating", openstack.Options{Network: "office"}, "203.0.113.", "203.0.113."},
		{"provider", openstack.Options{Access: "provider"}, "", "10.3.0."},
		{"jump", openstack.Options{JumpHost: "bastion"}, "", "203.0.113."},
	} {
		t.Run(c.name, func(t *testing.T) {
			provider := openstack.New(c.options)
			machine, err := up(t.Context(), provider, p.order(t, "small"))
			must(t, err)
			if !strings.HasPrefix(machine.Address, "10.3.0.") || strings.TrimRight(machine.PublicAddress, "0123456789") != c.booted {
				t.Errorf("booted %+v", machine)
			}
			if address, err := provider.Expose(t.Context(), machine, 80); err != nil || !strings.HasPrefix(address, c.exposed) {
				t.Errorf("exposed at %q (%v), want %s*", address, err, c.exposed)
			}
			p.release(t, before...)
		})
	}
}

func TestReleaseSparesAPortThatSomeoneElsePutOnItsNetwork(t *testing.T) {
	onlyInFull(t)
	p := newProject(t)
	provider := openstack.New(openstack.Options{})
	must(t, provider.Secure(t.Context(), p.deployment, []launcher.Group{{Name: "front"}}))
	port := p.mustCreate(t, neutron+"/ports", "port", `"network_id": %q`, p.named(t, "networks", p.deployment, "network").ID)
	wantError(t, provider.Release(t.Context(), p.deployment), port, "not the deployment's")
	p.mustCall(t, http.MethodDelete, neutron+"/ports/"+port, "")
	p.release(t)
}

// There are more groups than fit on a page, and rules that Neutron may store in other words.
func TestSecuringAgainKeepsEveryRule(t *testing.T) {
	onlyInFull(t)
	p := newProject(t)
	groups := []launcher.Group{{Name: "a", Rules: []launcher.Rule{
		{First: 1, Last: 65535, FromGroup: "a"}, {First: 22, Last: 22, FromRange: "192.0.2.7/24"}, {First: 80, Last: 80, FromRange: "::/0"},
	}}, {Name: "b"}, {Name: "c"}, {Name: "d"}, {Name: "e"}, {Name: "f"}}
	provider := openstack.New(openstack.Options{})
	var ids [2][]string
	for i := range ids {
		must(t, provider.Secure(t.Context(), p.deployment, groups))
		for _, rule := range p.mustList(t, "security_group_rules") {
			ids[i] = append(ids[i], rule.ID)
		}
	}
	if !slices.Equal(ids[0], ids[1]) || len(p.named(t, "security_groups", p.deployment, "a").Rules) != 5 {
		t.Errorf("the rules were %q, then %q", ids[0], ids[1])
	}
	p.release(t)
}
