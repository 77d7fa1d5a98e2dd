package assistant

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
)

func (r *rig) noPlacement(body string) *NoPlacement {
	r.t.Helper()
	_, err := r.Plan(r.t.Context(), Request{Design: parse(r.t, body)})
	none, ok := errors.AsType[*NoPlacement](err)
	if !ok {
		r.t.Fatalf("got %v, want no placement", err)
	}
	return none
}

func wantAll(t *testing.T, got []string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !strings.Contains(strings.Join(got, "\n"), text) {
			t.Errorf("no %q in:\n%s", text, strings.Join(got, "\n"))
		}
	}
}

func TestCollidingRulesAreNamedWithWhatToRelax(t *testing.T) {
	none := newRig(t).noPlacement(`services: {app: {use: {database: db}}, ring: {}, vault: {}}
placement:
  apart: [[app, vault], [ring, vault]]
  together: [[app, vault]]
`)
	wantAll(t, none.Causes, "site.yaml:3:11: apart: [app, vault]", "site.yaml:4:14: together: [app, vault]")
	wantAll(t, none.Remedies, "Give up keeping app apart from vault (site.yaml:3:11): then it costs", "Give up keeping app with vault")
	if told := fmt.Sprint(none.Causes, none.Remedies); strings.Contains(told, "ring") {
		t.Errorf("a rule that plays no part is named: %s", told)
	}
}

func TestEachWishHasItsPrice(t *testing.T) {
	reasons, err := newRig(t).Reasons(t.Context(), parse(t, "services: {app: {replicas: 2}}\nplacement: {apart: [app, db]}"))
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, reason := range reasons {
		texts = append(texts, reason.Text)
	}
	wantAll(t, texts, "keeping app apart from db costs 6 a month, and takes 1 more machine", "running 2 of app instead of 1 costs 6 a month")
}

func TestAPreviewPricesEachChoice(t *testing.T) {
	r := newRig(t)
	d, err := r.NewDraft(t.Context(), DraftOptions{From: parse(t, "{target: local, services: {app: {replicas: 1}}}")})
	if err != nil {
		t.Fatal(err)
	}
	preview, err := r.Preview(t.Context(), d)
	if err != nil || preview.Plan.Cost != 600 || preview.Extra["db"] != 0 || preview.Extra["ring"] != 1200 {
		t.Errorf("got %+v, %v", preview, err)
	}
}

func TestWeakPointsAreTheMachinesThatTakeAServiceDown(t *testing.T) {
	p := newRig(t).plan("services: {app: {replicas: 2}}\nplacement: {apart: [app, db]}").Report
	if want := fmt.Sprint([]report.WeakPoint{{Machine: machineOf(p, "db-1"), Services: []string{"app", "db"}}}); fmt.Sprint(p.WeakPoints) != want {
		t.Errorf("got %v, want %v", p.WeakPoints, want)
	}
}

func TestSurvivingAMachineLeavesNoWeakPointOrSaysWhatCannot(t *testing.T) {
	r := newRig(t)
	if p := r.plan("services: {varnish: {}}\nsurvive: machine").Report; len(p.WeakPoints) > 0 || machineOf(p, "galera-3") == "" || machineOf(p, "gluster-3") == "" {
		t.Errorf("the weak points are %v of %+v", p.WeakPoints, p.Machines)
	}
	none := r.noPlacement("services: {wordpress: {}, mariadb: {}}\nsurvive: machine")
	wantAll(t, none.Causes, "site.yaml:2:10: survive: machine", "MariaDB cannot be made redundant")
	wantAll(t, none.Remedies, "Use galera in place of mariadb: then it costs")
	wantAll(t, r.noPlacement("services: {ring: {}}\nsurvive: zone").Causes, "no zones")
}

func TestFormulasShapeThePlacementAndAreNamedWhenTheyCollide(t *testing.T) {
	r := newRig(t)
	const app = "services: {app: {}}\nplacement:\n  rules:\n"
	p := r.up(app + "    - '#App >= 2 * #db'\n    - '#(memory < 2048){_ : #db > 0} = 0'")
	for _, m := range p.Machines {
		if m.Name == machineOf(p, "db-1") && m.Offer == "small" || machineOf(p, "app-2") == "" {
			t.Errorf("the machines are %+v", p.Machines)
		}
	}
	none := r.noPlacement(app + "    - '#app <= 3'\n    - '#db = 1'\n    - '#app > 3'")
	wantAll(t, none.Causes, "site.yaml:4:7: #app <= 3", "site.yaml:6:7: #app > 3")
	none = r.noPlacement(strings.Replace(app, "app: {}", "app: {replicas: 2}", 1) + "    - '#db >= 3'\n    - '#db <= 3'\n    - '#db != 3'\n    - '#app < 2'")
	wantAll(t, none.Causes, "#app < 2", "site.yaml:1:28: app needs at least 2")
	wantAll(t, none.Remedies, ", and ")
	if len(none.Causes) != 2 {
		t.Errorf("a smaller set collides than %q", none.Causes)
	}
	r.plan(app + "    - '#app = 2 * k'")
	for rule, want := range map[string]string{
		"#(ram > 1){_ : #app > 0} = 0": `no machine has the resource "ram"`,
		"#ap > 1":                      `did you mean "app"?`, "app > 1": "write #app", "#app >": "site.yaml:4:7: the rule has a fault", "at{smal}(#app = 0)": `"smal" is no machine`,
	} {
		if _, err := r.Plan(t.Context(), Request{Design: parse(t, app+"    - '"+rule+"'")}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", rule, err, want)
		}
	}
}

func TestSurvivingAZoneSpreadsEveryQuorumOrSaysThatThereAreTooFew(t *testing.T) {
	const site = onOpenStack + "services: {app: {use: {database: ring}}}\nsurvive: zone"
	r := newRig(t)
	r.addCloud(openstackKind, zoned(1))
	p := r.up(site)
	if app, ring := zonesOf(p.Machines, "app"), zonesOf(p.Machines, "ring"); app[0] == app[1] || fmt.Sprint(ring) != "[a b c]" {
		t.Errorf("app is in %q, and ring in %q", app, ring)
	}

	r = newRig(t)
	offers := zoned(1)
	for i := range offers {
		offers[i].Zones = offers[i].Zones[:2]
	}
	r.addCloud(openstackKind, offers)
	wantAll(t, r.noPlacement(site).Causes, "leaves ring a majority without any one of the 2 zones")
}
