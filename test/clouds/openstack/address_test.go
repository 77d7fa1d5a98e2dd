//go:build linux

package openstack_test

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/openstack"
	"github.com/lipari-deploy/lipari/internal/providertest"
	"github.com/lipari-deploy/lipari/test/internal/faults"
)

// Each call is ended as its first change to an address takes effect, and is then made again.
func TestAStableAddressOutlivesItsMachineDespiteFaultsAndKills(t *testing.T) {
	p := newProject(t)
	machines := map[string]launcher.Machine{}
	provider := openstack.New(openstack.Options{})
	must(t, provider.Secure(t.Context(), p.deployment, []launcher.Group{{Name: "front", Machines: []string{"m1", "m2"}}}))
	for _, name := range []string{"m1", "m2"} {
		machine, err := provider.Boot(t.Context(), providertest.NewOrder(t, p.deployment, name, "small", "front"), func(string) {})
		must(t, err)
		machines[name] = machine
	}

	var kill atomic.Pointer[context.CancelFunc]
	aboutAddresses := func(request faults.Request) bool { return strings.Contains(request.Target, "/floatingips") }
	p.behind(t, faults.Options{
		Rules: []faults.Rule{{Fault: faults.Throttled, Share: 0.1, Match: aboutAddresses}, {Fault: faults.Failed, Share: 0.03, Match: aboutAddresses}},
		Hook: func(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
			reply := forward(request)
			if isChange(request) && aboutAddresses(request) {
				(*kill.Load())()
			}
			return reply
		},
	})
	provider = openstack.New(openstack.Options{})
	persist := func(run func(context.Context) error) {
		t.Helper()
		for range 10 {
			ctx, cancel := context.WithCancel(t.Context())
			kill.Store(&cancel)
			if err := run(ctx); ctx.Err() == nil {
				must(t, err)
				return
			}
		}
		t.Fatal("the changes do not end")
	}
	attach := func(from, machine string) (ip string) {
		t.Helper()
		persist(func(ctx context.Context) (err error) {
			ip, err = provider.Attach(ctx, launcher.AddressOrder{Deployment: p.deployment, Name: "address-1", Machine: machine, From: from}, func(string) {})
			return err
		})
		return ip
	}
	public := func() map[string]string {
		t.Helper()
		listed, err := provider.List(t.Context(), p.deployment)
		must(t, err)
		addresses := map[string]string{}
		for _, m := range listed {
			addresses[m.Name] = m.PublicAddress
		}
		return addresses
	}

	stable := attach("", "m1")
	if stable != machines["m1"].PublicAddress {
		t.Errorf("m1 went from %s to %s, which breaks its connections", machines["m1"].PublicAddress, stable)
	}
	if moved, now := attach("m1", "m2"), public(); moved != stable || now["m2"] != stable || now["m1"] == "" || len(p.mustList(t, "floatingips")) != 2 {
		t.Errorf("after %s moved to m2 as %s, the machines have %v", stable, moved, now)
	}
	if host, err := provider.Expose(t.Context(), machines["m2"], 80); err != nil || host != stable+":80" {
		t.Errorf("m2 is exposed at %s: %v", host, err)
	}
	persist(func(ctx context.Context) error { return provider.Destroy(ctx, p.deployment, "m2") })
	if back := attach("m2", "m1"); back != stable || public()["m1"] != stable {
		t.Errorf("%s did not outlive m2: m1 got %s", stable, back)
	}

	persist(func(ctx context.Context) error {
		return provider.Relinquish(ctx, p.deployment, "address-1", func(string) {})
	})
	if left := p.remains(t, "stable"); len(left) > 0 || public()["m1"] != stable {
		t.Errorf("after the release there are %q, and m1 has %s", left, public()["m1"])
	}
	attach("", "m1")
	if !slices.Equal(p.remains(t, "stable"), []string{"floatingips  (Lipari deployment " + p.deployment + ", stable address-1)"}) {
		t.Errorf("the project has %q", p.remains(t, ""))
	}
	persist(func(ctx context.Context) error { return provider.Release(ctx, p.deployment) })
	p.wantOnly(t, nil)
}
