package assistant

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/provider/simulated"
	"github.com/lipari-deploy/lipari/internal/report"
)

// systemsByService gives "SERVICE=VERSION" once for each pair that the plan has, in order.
func systemsByService(p *report.Plan) string {
	var pairs []string
	for _, m := range p.Machines {
		for _, i := range m.Instances {
			pairs = append(pairs, i.Service+"="+strings.TrimPrefix(m.System, "debian-"))
		}
	}
	slices.Sort(pairs)
	return strings.Join(slices.Compact(pairs), " ")
}

func (r *rig) sell(offers []launcher.Offer) {
	r.Simulation = simulated.New(simulated.Options{Folder: r.t.TempDir(), Offers: offers})
}

func TestEachServiceGetsItsSystem(t *testing.T) {
	r := newRig(t)
	for body, want := range map[string]string{
		"services: {app: {}, ring: {}}":                                               "app=12 relay=12 ring=12",
		"system: Debian 13\nservices: {app: {}, ring: {}}":                            "app=13 relay=13 ring=13",
		"services: {app: {system: trixie}, ring: {}}":                                 "app=13 relay=13 ring=12",
		"system: 13\nservices: {app: {system: debian-12}, ring: {}}":                  "app=12 relay=12 ring=13",
		"services: {app: {}, ring: {}, relay: {system: debian-13}}":                   "app=13 relay=13 ring=12",
		"services: {app: {system: 13}, ring: {}}\nplacement: {together: [app, ring]}": "app=13 relay=13 ring=13",
	} {
		if got := systemsByService(r.plan(body).Report); got != want {
			t.Errorf("%q gives %s, want %s", body, got, want)
		}
	}
}

func TestASystemThatIsLackingIsNamedAtItsLine(t *testing.T) {
	r := newRig(t)
	refuses := func(body, want string) {
		t.Helper()
		if _, err := r.Plan(t.Context(), Request{Design: parse(t, body)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", body, err, want)
		}
	}
	refuses("system: debian-13\nservices: {app: {}}", `site.yaml:1:9: db runs on debian-12, and not on debian-13; write "system: debian-12" under the service db`)
	if _, err := r.ParseDesign("site.yaml", []byte("services: {app: {system: ubuntu}}")); err == nil || !strings.Contains(err.Error(), `1:26: machines cannot run "ubuntu"`) {
		t.Errorf("an unknown system gives %v", err)
	}
	const pair = "services: {postgresql: {system: 12}, postgresql-replica: {system: 13}}"
	refuses(pair, "site.yaml:1:67: postgresql-replica must run the same system as postgresql, which runs debian-12")
	if got := systemsByService(r.plan(strings.Replace(pair, "system: 12", "", 1)).Report); got != "postgresql-replica=13 postgresql=13" {
		t.Errorf("a primary does not follow its replica: %s", got)
	}
	r = newRig(t)
	offers := local.Offers()
	for i := range offers {
		offers[i].Systems = []string{"debian-12"}
	}
	r.sell(offers)
	refuses("services: {ring: {system: debian-13}}", "site.yaml:1:27: local has no machine with debian-13, only with debian-12")
}

func TestOwnHostsRunWhatTheyRunButAGroupKeepsToOneSystem(t *testing.T) {
	r := newRig(t)
	var hosts []launcher.Offer
	for i, version := range strings.Fields("12 12 13 13 13") {
		host := local.Offers()[0]
		host.Name, host.Owned, host.Systems = "host"+string(rune('a'+i)), true, []string{"debian-" + version}
		hosts = append(hosts, host)
	}
	r.sell(hosts)
	if got := systemsByService(r.plan("services: {app: {replicas: 5}, ring: {}}").Report); got != "app=12 app=13 relay=12 relay=13 ring=13" {
		t.Errorf("got %s", got)
	}
}

func TestAChangeOfSystemReplacesInstancesAndAsksBeforeDataGoes(t *testing.T) {
	r := newRig(t)
	r.up("services: {app: {replicas: 2}, ring: {}}")
	const moved = "services: {app: {replicas: 2, system: debian-13}, ring: {}}"
	p := r.up(moved)
	if got := systemsByService(p); got != "app=13 relay=13 ring=12" || len(p.DataLoss) > 0 || !strings.Contains(strings.Join(p.Warnings, "\n"), "app-1 is replaced") {
		t.Errorf("moving the application gives %s, the losses %q and the warnings %q", got, p.DataLoss, p.Warnings)
	}
	r.wantOrder("hello from localhost", "hello from localhost", "stop")
	r.wantCount("leave", 0)

	all := r.plan("system: debian-13\n" + moved)
	if _, err := r.Start(context.Background(), all, RunOptions{}); !errors.As(err, new(*DataLoss)) || systemsByService(all.Report) != "app=13 relay=13 ring=13" {
		t.Errorf("moving the database gives %v, and %s", err, systemsByService(all.Report))
	}
}
