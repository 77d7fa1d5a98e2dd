package assistant

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/report"
)

func wantProbeEverywhere(t *testing.T, p *report.Plan) {
	t.Helper()
	for _, m := range p.Machines {
		probes := slices.DeleteFunc(slices.Clone(m.Instances), func(i report.Instance) bool { return i.Service != "probe" })
		if len(probes) != 1 || len(m.Instances) == 1 || m.Used["memory"] > m.Resources["memory"] {
			t.Errorf("%s has %+v, in %d of %d bytes", m.Name, m.Instances, m.Used["memory"], m.Resources["memory"])
		}
	}
}

func TestWhatRunsEverywhereFollowsTheMachines(t *testing.T) {
	r := newRig(t)
	scaled := func(replicas int) {
		p := r.up(fmt.Sprintf("services: {notary: {replicas: %d}, probe: {}}", replicas))
		if wantProbeEverywhere(t, p); len(p.Machines) != replicas {
			t.Fatalf("%d replicas are on %d machines", replicas, len(p.Machines))
		}
	}
	scaled(1)
	scaled(3)
	r.wantCount("probe", 2)
	scaled(2)
	r.wantCount("probe", 0)
	if p := r.up("services: {notary: {replicas: 2}}"); len(p.Machines) != 2 || machineOf(p, "probe-1") != "" {
		t.Errorf("without the service, the machines are %+v", p.Machines)
	}
	scaled(2)
	if p := r.up("services: [probe]"); len(p.Machines) != 1 {
		t.Errorf("alone, it has %d machines", len(p.Machines))
	}
}

// The solver must do as well as it does when every machine is smaller by what runs everywhere.
func TestWhatRunsEverywhereCostsOnlyItsRoom(t *testing.T) {
	smaller := local.Offers()
	for i := range smaller {
		smaller[i].Resources["memory"] -= 64 << 20
	}
	with, without := newRig(t), newRig(t)
	with.addCloud(openstackKind, local.Offers())
	without.addCloud(openstackKind, smaller)
	for _, services := range []string{"app: {}", "a: {component: app}, notary: {replicas: 2}", "app: {replicas: 3}, notary: {replicas: 2}"} {
		got := with.plan(onOpenStack + "services: {probe: {}, " + services + "}").Report
		want := without.plan(onOpenStack + "services: {" + services + "}").Report
		if wantProbeEverywhere(t, got); got.Cost != want.Cost || got.Status != report.Optimal {
			t.Errorf("%s: the cost is %d and %s, want %d", services, got.Cost, got.Status, want.Cost)
		}
	}
}

func TestWhatRunsEverywhereTakesNoOtherPlace(t *testing.T) {
	r := newRig(t)
	for design, want := range map[string]string{
		"services: {notary: {}, probe: {replicas: 2}}":                   "site.yaml:1:42: probe has one replica on every machine",
		"services: [notary, probe]\nplacement: {apart: [notary, probe]}": "probe runs on every machine, and so beside notary",
	} {
		if _, err := r.Plan(t.Context(), Request{Design: parse(t, design)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
