package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/provider/simulated"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
)

// A cloud has zones, a firewall and public addresses, and shares a rig's agents.
type cloud struct {
	*simulated.Simulation
	rig   *rig
	scope string
	// full holds "OFFER ZONE" for what cannot be had.
	full map[string]bool
	// walls holds each firewall that was set, as "GROUP PORTS SOURCE", with groups by their first service.
	walls [][]string
}

func (r *rig) addCloud(kind string, offers []launcher.Offer) *cloud {
	c := &cloud{rig: r, scope: "account 1", full: map[string]bool{}}
	c.Simulation = simulated.New(simulated.Options{Folder: r.t.TempDir(), Offers: offers})
	t := &target.Target{Kind: kind, Provider: c, Agents: r}
	if kind != hostsKind {
		t.Cloud, t.AdminFrom = true, []string{"203.0.113.0/24"}
	}
	r.options.Targets = append(r.options.Targets, t)
	return c
}

func zoned(factor int64) []launcher.Offer {
	offers := local.Offers()
	for i := range offers {
		offers[i].Zones, offers[i].Cents = []string{"a", "b", "c"}, offers[i].Cents*factor
	}
	return offers
}

func (c *cloud) Scope(context.Context) (string, error) { return c.scope, nil }

func (c *cloud) Boot(ctx context.Context, order launcher.Order, waiting func(string)) (launcher.Machine, error) {
	if c.full[order.Offer+" "+order.Zone] {
		return launcher.Machine{}, &launcher.NoCapacity{Offer: order.Offer, Zone: order.Zone, Cause: "sold out"}
	}
	m, err := c.Simulation.Boot(ctx, order, waiting)
	m.PublicAddress, m.HostKey = strings.Replace(m.Address, "198.18", "192.0", 1), order.OneTimeHostKey.Public
	return m, err
}

func (c *cloud) Secure(_ context.Context, _ string, groups []launcher.Group) error {
	short := func(group string) string { return strings.Split(group, "-")[0] }
	var wall []string
	for _, g := range groups {
		for _, r := range g.Rules {
			wall = append(wall, fmt.Sprintf("%s %d-%d %s", short(g.Name), r.First, r.Last, short(r.FromGroup)+r.FromRange))
		}
	}
	c.rig.mu.Lock()
	defer c.rig.mu.Unlock()
	c.walls = append(c.walls, wall)
	c.rig.trace = append(c.rig.trace, "firewall")
	return nil
}

func (c *cloud) wall() []string { return c.walls[len(c.walls)-1] }

const onOpenStack = "target: openstack\n"

func TestTheFirewallFollowsFromTheBindings(t *testing.T) {
	r := newRig(t)
	c := r.addCloud(openstackKind, zoned(1))
	p := r.up(onOpenStack + strings.Replace(ringSite(2, 3), "[gate, ring]", "[gate, ring], [gate, app]", 1))
	want := []string{
		"app 22-22 203.0.113.0/24", "app 8080-8080 gate",
		"gate 80-80 0.0.0.0/0", "gate 22-22 203.0.113.0/24",
		"ring 22-22 203.0.113.0/24", "ring 7000-7001 app", "ring 7000-7001 ring", "ring 7010-7010 ring",
	}
	if diff := cmp.Diff(want, c.wall()); diff != "" || len(c.walls) != executions() {
		t.Errorf("set %d times: %s", len(c.walls), diff)
	}
	if len(p.PublicPorts) != 1+len(p.Machines) {
		t.Errorf("the plan lists %+v", p.PublicPorts)
	}
}

func TestAPortIsClosedOnlyAfterItsLastUse(t *testing.T) {
	r := newRig(t)
	c := r.addCloud(openstackKind, zoned(1))
	r.up(onOpenStack + "services: {app: {}}\nplacement: {apart: [app, db]}")
	r.up(onOpenStack + ringSite(1, 3))
	r.wantOrder("firewall", "hello from localhost", "not alone", "firewall")
	during, after := strings.Join(c.walls[1], "\n"), strings.Join(c.wall(), "\n")
	for _, rule := range []string{"db 5000-5000 app", "app 8080-8080 0.0.0.0/0"} {
		if !strings.Contains(during, rule) || strings.Contains(after, rule) {
			t.Errorf("%q should hold during the run and not after:\n%s\n\n%s", rule, during, after)
		}
	}
}

func zonesOf(machines []report.Machine, service string) (zones []string) {
	for _, m := range machines {
		if slices.ContainsFunc(m.Instances, func(i report.Instance) bool { return i.Service == service }) {
			zones = append(zones, m.Zone)
		}
	}
	return slices.Sorted(slices.Values(zones))
}

func TestReplicasSpreadOverZonesAndPlantedKeysAreReplaced(t *testing.T) {
	r := newRig(t)
	r.addCloud(openstackKind, zoned(1))
	p := r.up(onOpenStack + ringSite(3, 3))
	for _, service := range []string{"app", "ring"} {
		if zones := zonesOf(p.Machines, service); !slices.Equal(zones, []string{"a", "b", "c"}) {
			t.Errorf("%s is in %q", service, zones)
		}
	}
	for _, m := range r.plan(onOpenStack + ringSite(3, 3)).before.inventory.Machines {
		if m.HostKey != "7" || m.OneTimeKey != nil {
			t.Errorf("%s has the host key %q", m.Name, m.HostKey)
		}
	}
}

func TestACapacityErrorTriesAnotherZoneAndThenAnotherOffer(t *testing.T) {
	r := newRig(t)
	c := r.addCloud(openstackKind, zoned(1))
	c.full["small a"] = true
	r.up(onOpenStack + "services: {db: {}}")
	if zones := zonesOf(r.wantState(report.Ready).Machines, "db"); zones[0] != "b" {
		t.Errorf("it is in %q", zones)
	}

	c.full["small b"], c.full["small c"] = true, true
	const more = onOpenStack + "services: {db: {}, app: {}}\nplacement: {apart: [app, db]}"
	if err := r.try(r.plan(more)); err == nil || !strings.Contains(err.Error(), "sold out") {
		t.Fatalf("got %v", err)
	}
	if p := r.up(more); p.Cost != 600+1100 || !strings.Contains(p.Warnings[0], "does without that offer") {
		t.Errorf("the cost is %d, and the warnings %q", p.Cost, p.Warnings)
	}
}

func TestSeveralTargetsAreComparedAndCrossedOnlyIfAllowed(t *testing.T) {
	r := newRig(t)
	dear, cheap := r.addCloud(awsKind, zoned(2)), r.addCloud(openstackKind, zoned(1))
	const both = "target: {far: {aws: {region: r}}, near: openstack}\n"
	if p := r.plan(both + "services: {app: {}}").Report; p.Cost != 600 || p.Status != report.Optimal {
		t.Errorf("left free, it costs %d (%s)", p.Cost, p.Status)
	}
	if p := r.plan(both + "services: {app: {target: far}}").Report; p.Cost != 1200 {
		t.Errorf("pinned, it costs %d", p.Cost)
	}
	const split = both + "services: {app: {target: far}, db: {target: near}}\n"
	if _, err := r.Plan(t.Context(), Request{Design: parse(t, split)}); !errors.As(err, new(*NoPlacement)) || !strings.Contains(err.Error(), "allow_clear_text") {
		t.Errorf("got %v", err)
	}
	r.up(split + "allow_clear_text: true")
	r.wantOrder("hello from 192.0.0.2")
	if !slices.Contains(cheap.wall(), "db 5000-5000 192.0.0.1/32") || !slices.Contains(dear.wall(), "app 8080-8080 0.0.0.0/0") {
		t.Errorf("the firewalls are %q and %q", cheap.wall(), dear.wall())
	}

	r.up("target: {near: openstack}\nservices: {app: {}, db: {}}")
	if status := r.wantState(report.Ready); status.Target != "near" {
		t.Errorf("the dropped target is still there: %s", status.Target)
	}
}

func TestABudgetRefusesADearerPlan(t *testing.T) {
	r := newRig(t)
	r.plan("services: {app: {}}\nbudget: 6")
	_, err := r.Plan(t.Context(), Request{Design: parse(t, "services: {app: {}}\nbudget: 5.99")})
	if !errors.As(err, new(*NoPlacement)) || !strings.Contains(err.Error(), "site.yaml:2:9: budget: 5.99") {
		t.Errorf("got %v", err)
	}
}

func TestCredentialsOfAnotherAccountTouchNothing(t *testing.T) {
	r := newRig(t)
	c := r.addCloud(openstackKind, zoned(1))
	r.up(onOpenStack + "services: {db: {}}")
	c.scope = "account 2"
	_, planned := r.Plan(t.Context(), Request{Design: parse(t, onOpenStack+"services: {db: {}}")})
	_, removed := r.PlanRemoval(t.Context(), "site")
	for _, err := range []error{planned, removed} {
		if err == nil || !strings.Contains(err.Error(), "is in account 1") {
			t.Errorf("got %v", err)
		}
	}
}

func TestOwnHostsAreUsedOnceEachAndClearedBeforeTheyAreHandedBack(t *testing.T) {
	r := newRig(t)
	offers := local.Offers()[:2]
	for i := range offers {
		offers[i].Owned = true
	}
	r.addCloud(hostsKind, offers)
	const hosts = "target: {hosts: [small, medium]}\n"
	if _, err := r.Plan(t.Context(), Request{Design: parse(t, hosts+"services: {ring: {}}")}); !errors.As(err, new(*NoPlacement)) {
		t.Errorf("three replicas on two hosts: %v", err)
	}
	r.up(hosts + "services: {vault: {}}")
	r.up(hosts + "services: {app: {}}\nplacement: {apart: [app, db]}")
	p, err := r.PlanRemoval(t.Context(), "site")
	if err == nil {
		err = r.try(p)
	}
	if err != nil {
		t.Fatal(err)
	}
	r.wantOrder("stop", "not alone")
}

func TestTheRegionOfAWSIsAskedForAndNeverTakenFromTheEnvironment(t *testing.T) {
	t.Setenv("AWS_REGION", "eu-north-1")
	r := newRig(t)
	r.wantPlanRefused("target: aws\nservices: [db]", `the target aws needs a setting: Which AWS region; add "region" under aws`)
	if q := r.unclearSetting(t.Context(), design.Target{Kind: awsKind}); q == nil || q.ID != "region" || q.Default != "eu-north-1" {
		t.Errorf("the question is %+v", q)
	}
}
