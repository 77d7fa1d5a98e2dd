//go:build linux

package openstack_test

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/provider/openstack"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

func TestWordPressServesAndDownLeavesNothing(t *testing.T) {
	p := newProject(t)
	rig.Follow(t, p.guests)
	l := rig.NewLipari(t, "blog")
	l.Blog(t, `{openstack: {admin_from: [`+rig.AdminAddress+`/32]}}`)
	l.Up(t)
	l.CheckWordPress(t)
	l.CheckNothingToDo(t)
	p.wantOneOfEach(t)
	l.Down(t)
	p.wantOnly(t, nil)
}

func TestAMachineIsReachedThroughAJumpHost(t *testing.T) {
	p := newProject(t)
	p.addNetwork(t, "office", "10.4.0.0/24", false)
	before := p.remains(t, "")
	rig.BootHost(t, "bastion", "203.0.113.200", false)
	fleet := rig.Follow(t, p.guests)
	provider := openstack.New(openstack.Options{JumpHost: "bastion"})
	machine, err := up(t.Context(), provider, p.order(t, "small"))
	must(t, err)
	fleet.Guest(t, p.named(t, "servers", p.deployment, "m1").ID)

	conn, err := provider.Dial(t.Context(), machine, 22)
	must(t, err)
	defer conn.Close()
	greeting := make([]byte, 64)
	if n, err := conn.Read(greeting); err != nil || !strings.HasPrefix(string(greeting[:n]), "SSH-2.0-") {
		t.Errorf("the machine said %q (%v)", greeting[:n], err)
	}
	if address, err := provider.Expose(t.Context(), machine, 80); err != nil || address != machine.Address+":80" {
		t.Errorf("with no router, it is exposed at %q (%v)", address, err)
	}
	p.release(t, before...)
}

// guests tells the rig of each server that Nova has started, with what Neutron lets in to it.
func (p *project) guests(ctx context.Context) ([]rig.Server, error) {
	all := map[string][]resource{}
	for _, kind := range []string{"ports", "floatingips", "security_groups"} {
		var err error
		if all[kind], err = p.list(ctx, kind); err != nil {
			return nil, err
		}
	}
	var guests []rig.Server
	for _, port := range all["ports"] {
		if !strings.HasPrefix(port.DeviceOwner, "compute:") {
			continue
		}
		// Only the operator may read user data.
		var reply struct{ Server resource }
		if err := operator.call(ctx, http.MethodGet, nova+"/servers/"+port.Device, "", &reply); err != nil {
			return nil, err
		}
		guest := rig.Server{
			ID: port.Device, Hostname: reply.Server.Name, UserData: reply.Server.UserData, Stopped: reply.Server.Status == "SHUTOFF",
			Private: netip.MustParseAddr(port.Fixed[0].Address), Hidden: true, Filtered: true, Rules: rulesOf(port, all),
		}
		for _, address := range all["floatingips"] {
			if address.Port == port.ID {
				guest.Public = netip.MustParseAddr(address.Floating)
			}
		}
		guests = append(guests, guest)
	}
	return guests, nil
}

func rulesOf(port resource, all map[string][]resource) []rig.Rule {
	var rules []rig.Rule
	for _, group := range all["security_groups"] {
		for _, rule := range group.Rules {
			if rule.Direction != "ingress" || !slices.Contains(port.Groups, any(group.ID)) {
				continue
			}
			if from, err := netip.ParsePrefix(rule.Range); err == nil && from.Addr().Is4() {
				rules = append(rules, rig.Rule{First: rule.First, Last: rule.Last, From: from})
			}
			for _, member := range all["ports"] {
				if slices.Contains(member.Groups, any(rule.Group)) {
					rules = append(rules, rig.Rule{First: rule.First, Last: rule.Last, From: netip.MustParsePrefix(member.Fixed[0].Address + "/32")})
				}
			}
		}
	}
	return rules
}
