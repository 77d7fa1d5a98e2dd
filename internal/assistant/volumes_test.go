package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/report"
)

// dbWith is a design in which a database, with these keys, has a machine to itself.
func dbWith(keys string) string {
	return "services: {app: {}, db: {" + keys + "}}\nplacement: {apart: [app, db]}\n"
}

// zonedVolumes has volumes in several zones, and remembers where each is. It can fail one attachment after
// it has taken effect.
type zonedVolumes struct {
	*rig
	// volumeZones is by token. No machine can be had in the zone named full.
	volumeZones map[string]string
	full        string
	loseReply   bool
}

func newZonedRig(t *testing.T) *zonedVolumes {
	z := &zonedVolumes{rig: newRig(t), volumeZones: map[string]string{}}
	z.Assistant.options.Targets[0].Provider, z.Assistant.options.Targets[0].Volumes = z, z
	return z
}

func (z *zonedVolumes) Offers(ctx context.Context) ([]launcher.Offer, error) {
	offers, err := z.Simulation.Offers(ctx)
	offers = slices.Clone(offers)
	for i := range offers {
		offers[i].Zones = []string{"a", "b", "c"}
	}
	return offers, err
}

func (z *zonedVolumes) Boot(ctx context.Context, order launcher.Order, waiting func(string)) (launcher.Machine, error) {
	if order.Zone == z.full {
		return launcher.Machine{}, &launcher.NoCapacity{Offer: order.Offer, Zone: order.Zone, Cause: "it is full"}
	}
	return z.rig.Boot(ctx, order, waiting)
}

func (z *zonedVolumes) AttachVolume(ctx context.Context, order launcher.VolumeOrder, waiting func(string)) (launcher.Volume, error) {
	z.mu.Lock()
	defer z.mu.Unlock()
	if zone, made := z.volumeZones[order.Token]; made && zone != order.Zone {
		return launcher.Volume{}, fmt.Errorf("the volume is in zone %s, and the machine in %s", zone, order.Zone)
	}
	z.volumeZones[order.Token] = order.Zone
	v, err := z.Simulation.AttachVolume(ctx, order, waiting)
	if z.loseReply {
		z.loseReply = false
		return v, errors.New("the reply was lost")
	}
	return v, err
}

func (r *rig) deploymentID() string {
	r.t.Helper()
	d, err := r.load(r.t.Context(), "site")
	if err != nil {
		r.t.Fatal(err)
	}
	return d.stored.ID
}

func (r *rig) loseMachines(p *report.Plan, instances ...string) {
	r.t.Helper()
	for _, instance := range instances {
		if err := r.Destroy(r.t.Context(), r.deploymentID(), machineOf(p, instance)); err != nil {
			r.t.Fatal(err)
		}
	}
}

// wantVolumes compares what the provider has, as "NAME GIB MACHINE".
func (r *rig) wantVolumes(want ...string) {
	r.t.Helper()
	listed, err := r.ListVolumes(r.t.Context(), r.deploymentID())
	var got []string
	for _, v := range listed {
		got = append(got, fmt.Sprint(v.Name, " ", v.GiB, " ", v.Machine))
	}
	if err != nil || !slices.Equal(got, want) {
		r.t.Fatalf("the volumes are %q (%v), want %q", got, err, want)
	}
}

// upWithoutLoss is up for a plan that must not need consent.
func (r *rig) upWithoutLoss(body string) *report.Plan {
	r.t.Helper()
	p := r.up(body)
	if len(p.DataLoss) > 0 {
		r.t.Fatalf("the plan would lose %q", p.DataLoss)
	}
	return p
}

// wantChain checks that each step, named by the start of its title, waits for the one before.
func wantChain(t *testing.T, p *report.Plan, titles ...string) {
	t.Helper()
	var waits func(id, on int) bool
	waits = func(id, on int) bool {
		return id == on || slices.ContainsFunc(p.Steps[id-1].After, func(before int) bool { return before >= on && waits(before, on) })
	}
	last := 0
	for _, title := range titles {
		id := slices.IndexFunc(p.Steps, func(s report.Step) bool { return strings.HasPrefix(s.Title, title) }) + 1
		if id == 0 || last > 0 && !waits(id, last) {
			var all []string
			for _, s := range p.Steps {
				all = append(all, fmt.Sprint(s.ID, " ", s.Title, " ", s.After))
			}
			t.Fatalf("%q is missing or out of order in:\n%s", title, strings.Join(all, "\n"))
		}
		last = id
	}
}

func (r *rig) wantPlanRefused(body, want string) {
	r.t.Helper()
	if _, err := r.Plan(r.t.Context(), Request{Design: parse(r.t, body), Local: true}); err == nil || !strings.Contains(err.Error(), want) {
		r.t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestAVolumeIsPricedAndCountsAgainstTheBudget(t *testing.T) {
	r := newRig(t)
	r.wantPlanRefused(dbWith("volume: 20GiB")+"budget: 13", "costs 14 a month")
	p := r.up(dbWith("volume: 20GiB"))
	if status := r.wantState(report.Ready); p.Cost != 1400 || p.Bound != 1400 || status.Cost != 1400 || len(status.Volumes) != 1 || p.Volumes[0].Cost != 200 {
		t.Errorf("the plan costs %d, with %+v; the status has %d, with %+v", p.Cost, p.Volumes, status.Cost, status.Volumes)
	}
	wantChain(t, p, "boot m2", "make volume v1", "mount volume v1", "make db-1 alone")
}

func TestAReplacementMachineGetsTheVolumeWithoutConsent(t *testing.T) {
	r := newRig(t)
	r.loseMachines(r.up(dbWith("volume: 20GiB")), "db-1")
	if problems := r.wantState(report.Degraded).Problems; !strings.Contains(strings.Join(problems, "\n"), "volume v1, with the data of db, is attached to none") {
		t.Errorf("the problems are %q", problems)
	}
	p := r.upWithoutLoss(dbWith("volume: 20GiB"))
	wantChain(t, p, "boot m3", "attach volume v1 to m3", "mount volume v1 for db-2", "make db-2 alone")
	r.wantVolumes("v1 20 m3")
}

func TestAVolumeGrowsAndDoesNotShrink(t *testing.T) {
	r := newRig(t)
	r.up(dbWith("volume: 20GiB"))
	p := r.upWithoutLoss(dbWith("volume: 30GiB"))
	wantChain(t, p, "grow volume v1 to 30 GiB", "grow the filesystem")
	if len(p.Steps) != 2 || p.Cost-p.CostBefore != 100 {
		t.Errorf("growing takes %d steps, and %d more", len(p.Steps), p.Cost-p.CostBefore)
	}
	r.wantVolumes("v1 30 m2")
	r.wantPlanRefused(dbWith("volume: 20GiB"), "site.yaml:1:34: volume v1 of db has 30 GiB, and a volume cannot shrink")
}

func TestDataMovesOntoAVolumeAndOffItWithoutLoss(t *testing.T) {
	r := newRig(t)
	r.up(dbWith(""))
	wantChain(t, r.upWithoutLoss(dbWith("volume: 5GiB")), "make volume v1", "move the data of db-1 to volume v1", "update db-1 (alone)")
	wantChain(t, r.upWithoutLoss(dbWith("")), "move the data of db-1 from volume v1", "update db-1 (alone)", "delete volume v1")
	r.wantVolumes()
}

func TestReplicasMoveToTheirVolumesInTurn(t *testing.T) {
	r := newRig(t)
	r.up("services: {ring: {}}")
	wantChain(t, r.upWithoutLoss("services: {ring: {volume: 5GiB}}"),
		"move the data of ring-1", "see that ring-1 is healthy", "move the data of ring-2", "see that ring-2 is healthy", "move the data of ring-3")
}

func TestAFileServersClientsMountAgainOnceItHasMovedToAVolume(t *testing.T) {
	r := newRig(t)
	const site = "services: {wordpress: {use: {files: nfs-server}}, nfs-server: {%s}}"
	r.up(fmt.Sprintf(site, ""))
	wantChain(t, r.upWithoutLoss(fmt.Sprintf(site, "volume: 5GiB")),
		"move the data of nfs-server-1", "update nfs-server-1 (active)", "bind wordpress-1 to nfs-client-1")
}

func TestLosingWhatIsOnAVolumeTakesConsent(t *testing.T) {
	for name, c := range map[string]struct {
		damage       func(*rig, *report.Plan)
		design, want string
	}{
		"scaling down":       {nil, dbWith("volume: 5GiB"), "/var/lib/db of db, on volume v2"},
		"another component":  {nil, "services: {db: {component: vault, volume: 5GiB}}", "on volume v1"},
		"no machine to move": {func(r *rig, p *report.Plan) { r.loseMachines(p, "db-1") }, dbWith("replicas: 2"), "on volume v1"},
		"a deleted volume": {func(r *rig, _ *report.Plan) {
			if err := r.DeleteVolume(t.Context(), r.deploymentID(), "v1"); err != nil {
				t.Fatal(err)
			}
		}, dbWith("replicas: 2, volume: 5GiB"), "on volume v1 (which is gone)"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if p := r.up(dbWith("replicas: 2, volume: 5GiB")); c.damage != nil {
				c.damage(r, p)
			}
			_, err := r.Start(t.Context(), r.plan(c.design), RunOptions{})
			if loss, refused := errors.AsType[*DataLoss](err); !refused || !strings.Contains(loss.What[0], c.want) {
				t.Fatalf("got %v, want the loss of %q", err, c.want)
			}
			planned := r.up(c.design).Volumes
			if listed, _ := r.ListVolumes(t.Context(), r.deploymentID()); len(listed) != len(planned) {
				t.Errorf("the provider has %+v, and the plan had %+v", listed, planned)
			}
		})
	}
}

func TestAGroupScalesDownWithoutConsentAndItsVolumesGo(t *testing.T) {
	r := newRig(t)
	r.up("services: {ring: {replicas: 4, volume: 5GiB}}")
	wantChain(t, r.upWithoutLoss("services: {ring: {volume: 5GiB}}"), "remove ring-4", "delete volume v4")
	r.wantVolumes("v1 5 m1", "v2 5 m2", "v3 5 m3")
}

func TestAGroupThatLostEveryMachineStartsFromItsNewestVolume(t *testing.T) {
	r := newRig(t)
	r.loseMachines(r.up("services: {ring: {volume: 5GiB}}"), "ring-1", "ring-2", "ring-3")
	r.outputs["m5"] = "9"
	r.upWithoutLoss("services: {ring: {volume: 5GiB}}")
	r.wantCount(": found", 1)
	r.wantOrder("m6: rank", "m5: found")
}

func TestMoreResourcesMoveAServiceOnlyIfItsMachineIsTooSmall(t *testing.T) {
	r := newRig(t)
	r.up(dbWith(""))
	roomy := r.plan(dbWith("resources: {memory: 768MiB}"))
	if roomy.Idle() || len(roomy.Report.Steps) > 0 {
		t.Errorf("the steps are %+v, and the changes %+v", roomy.Report.Steps, roomy.Report.Changes)
	}
	r.up(dbWith("resources: {memory: 768MiB}"))
	if used := r.wantState(report.Ready).Machines[1].Used["memory"]; used != 768<<20 {
		t.Errorf("%d bytes of memory are recorded as used", used)
	}
	bare := r.plan(dbWith("resources: {memory: 2GiB}")).Report
	if len(bare.DataLoss) != 1 || !strings.Contains(strings.Join(bare.Warnings, "\n"), `with "volume" added`) {
		t.Errorf("without a volume, the loss is %q and the warnings %q", bare.DataLoss, bare.Warnings)
	}
	r.up(dbWith("volume: 5GiB"))
	p := r.upWithoutLoss(dbWith("volume: 5GiB, resources: {memory: 2GiB}"))
	wantChain(t, p, "boot m3 (medium", "stop db-1", "detach volume v1 from m2", "attach volume v1 to m3", "mount volume v1 for db-2", "destroy m2")
	r.wantVolumes("v1 5 m3")
}

func TestAWholeGroupMovesToLargerMachinesWithItsVolumes(t *testing.T) {
	r := newRig(t)
	r.up("services: {ring: {volume: 5GiB}}")
	wantChain(t, r.upWithoutLoss("services: {ring: {volume: 5GiB, resources: {memory: 2GiB}}}"), "stop ring-3", "start ring from its most advanced")
	r.wantCount(": found", 1)
	r.wantVolumes("v1 5 m4", "v2 5 m5", "v3 5 m6")
}

func TestAMoveThatFailedCanBeFinishedOrTakenBack(t *testing.T) {
	const small, large = "volume: 5GiB", "volume: 5GiB, resources: {memory: 2GiB}"
	for next, holder := range map[string]string{small: "m2", large: "m3"} {
		for scripts := 0; ; scripts++ {
			r := newRig(t)
			r.up(dbWith(small))
			left := scripts
			r.before = func(context.Context, string) error {
				r.mu.Lock()
				defer r.mu.Unlock()
				if left--; left == -1 {
					return errors.New("the script failed")
				}
				return nil
			}
			if r.try(r.plan(dbWith(large))) == nil {
				break
			}
			r.before = nil
			p := r.upWithoutLoss(dbWith(next))
			if p.Volumes[0].Machine != holder && next == large {
				t.Errorf("after a failure in script %d, the volume is on %s", scripts, p.Volumes[0].Machine)
			}
			r.wantVolumes("v1 5 " + p.Volumes[0].Machine)
			if testing.Short() {
				scripts += 2
			}
		}
	}
}

func TestAReplacementIsMadeInItsVolumesZoneOrNotAtAll(t *testing.T) {
	z := newZonedRig(t)
	z.full = "a"
	z.loseMachines(z.up(dbWith("volume: 5GiB")), "db-1")
	z.full = "b"
	if err := z.try(z.plan(dbWith("volume: 5GiB"))); err == nil || !strings.Contains(err.Error(), "in zone b") {
		t.Fatalf("with the volume's zone full, got %v", err)
	}
	z.full = ""
	if v := z.upWithoutLoss(dbWith("volume: 5GiB")).Volumes[0]; v.Name != "v1" || v.Zone != "b" {
		t.Errorf("the volume is %+v", v)
	}
}

func TestLostMembersAreReplacedInTheZonesOfTheirVolumes(t *testing.T) {
	z := newZonedRig(t)
	z.loseMachines(z.up("services: {ring: {volume: 5GiB}}"), "ring-2", "ring-3")
	var zones []string
	for _, v := range z.upWithoutLoss("services: {ring: {volume: 5GiB}}").Volumes {
		zones = append(zones, v.Name+v.Zone)
	}
	if slices.Sort(zones); !slices.Equal(zones, []string{"v1a", "v2b", "v3c"}) {
		t.Errorf("the volumes are in %q", zones)
	}
}

func TestAVolumeWhoseMakingWasNotHeardOfIsAdoptedOrDeleted(t *testing.T) {
	for next, want := range map[string][]string{"volume: 5GiB": {"v1 5 m2"}, "": nil} {
		z := newZonedRig(t)
		z.full, z.loseReply = "none", true
		if z.try(z.plan(dbWith("volume: 5GiB"))) == nil {
			t.Fatal("the run did not fail")
		}
		z.upWithoutLoss(dbWith(next))
		z.wantVolumes(want...)
	}
}

func TestVolumesAndResourcesThatCannotBeAreRefused(t *testing.T) {
	r := newRig(t)
	r.wantPlanRefused("services: {app: {volume: 5GiB}}", "site.yaml:1:26: app has no data folders")
	r.wantPlanRefused(dbWith("resources: {memory: 128MiB}"), "db needs more memory than that; ask for 256 MiB or more")
	r.wantPlanRefused("services: {s3-bucket: {volume: 5GiB}}", "s3-bucket is managed")
	r.Assistant.options.Targets[0].Volumes = nil
	r.wantPlanRefused(dbWith("volume: 5GiB"), "db cannot have a volume: Lipari cannot make disks for your own hosts")
	r.addCloud("custom-sky", local.Offers())
	r.wantPlanRefused(dbWith("volume: 5GiB")+"target: custom-sky\n", "db cannot have a volume: the provider of custom-sky makes none")
}

func TestProtectionRefusesRemovalUntilItIsLifted(t *testing.T) {
	r := newRig(t)
	r.up(dbWith("volume: 5GiB") + "protect: true")
	id := r.deploymentID()
	_, err := r.PlanRemoval(t.Context(), "site")
	if err == nil || Explain(err).Code != "protected" || !strings.Contains(err.Error(), `take "protect: true" out of its design`) {
		t.Fatalf("got %v", err)
	}
	if r.plan(dbWith("volume: 5GiB")).Idle() {
		t.Fatal("lifting the protection counts as no change")
	}
	r.up(dbWith("volume: 5GiB"))
	p, err := r.PlanRemoval(t.Context(), "site")
	if err == nil {
		err = r.try(p)
	}
	if left, _ := r.ListVolumes(t.Context(), id); err != nil || len(left) > 0 || !slices.Equal(p.Report.DataLoss, []string{"/var/lib/db of db, on volume v1"}) {
		t.Errorf("the removal (%v) left %+v, and lost %q", err, left, p.Report.DataLoss)
	}
}
