package assistant

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/sshlink"
)

func warns(p *report.Plan, text string) bool {
	return slices.ContainsFunc(p.Warnings, func(w string) bool { return strings.Contains(w, text) })
}

func TestARollbackReadmitsNobodyAndLiftsNoProtection(t *testing.T) {
	_, key, err := sshlink.NewKey()
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t)
	r.up("services: [app]\ncolleagues: {ops: " + key + "}")
	r.before = func(_ context.Context, what string) error {
		if strings.HasPrefix(what, "oops") {
			return errors.New("a bad greeting")
		}
		return nil
	}
	if err := r.try(r.plan("protect: true\nservices: {app: {set: {greeting: oops}}}")); err == nil || !strings.Contains(err.Error(), "the previous values are back") {
		t.Fatalf("got %v", err)
	}
	if left := r.plan("protect: true\nservices: [app]").Report; len(left.Steps)+len(left.Changes) > 0 {
		t.Errorf("the rollback left the steps %v and the changes %v", left.Steps, left.Changes)
	}
}

func TestAVolumeBeneathSharedFiles(t *testing.T) {
	r := newRig(t)
	const onClient = "services: {wordpress: {replicas: 2, volume: 1GiB}}"
	if p := r.plan(onClient).Report; !warns(p, "but on nfs-server, which has none") {
		t.Errorf("the warnings are %q", p.Warnings)
	}
	if err := r.try(r.plan("services: {wordpress: {replicas: 2}}")); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Plan(t.Context(), Request{Design: parse(t, onClient)}); err == nil || !strings.Contains(err.Error(), `give "volume" to nfs-server`) {
		t.Errorf("a move beneath the mount gives %v", err)
	}
	if p := r.plan("services: {wordpress: {replicas: 2}, nfs-server: {volume: 1GiB}}").Report; warns(p, "which has none") {
		t.Errorf("the warnings are %q", p.Warnings)
	}
}

func TestAFrontTakesItsVolumeAndItsAddressAlong(t *testing.T) {
	r := newRig(t)
	c := r.addAddressedCloud()
	r.options.Targets[len(r.options.Targets)-1].Volumes = c.Simulation
	site := func(keys string) string {
		return onOpenStack + "domain: site.test\ndns: none\nservices: {wordpress: {volume: 1GiB" + keys + "}, mariadb: {volume: 1GiB}}"
	}
	deploy := func(body string) {
		t.Helper()
		p := r.plan(body)
		if err := r.try(p); err != nil {
			t.Fatal(err)
		}
		if len(p.Report.DataLoss) > 0 || len(p.Report.Volumes) != 2 {
			t.Fatalf("the volumes are %+v, and the losses %q", p.Report.Volumes, p.Report.DataLoss)
		}
		for _, v := range p.Report.Volumes {
			if v.Service == "wordpress" && (v.Name != "v1" || v.Machine != c.holder) {
				t.Fatalf("the address is on %s, and the volume is %+v", c.holder, v)
			}
		}
	}
	deploy(site(""))
	if err := c.Destroy(t.Context(), c.deployment, c.holder); err != nil {
		t.Fatal(err)
	}
	deploy(site(""))
	repaired := c.holder
	if deploy(site(", resources: {memory: 3GiB}")); c.holder == repaired {
		t.Error("the front has not moved")
	}
}

func TestAPlanThatMustSurviveSaysWhereTheDomainLeads(t *testing.T) {
	if p := newRig(t).plan("domain: site.test\nsurvive: machine\nservices: [notary]").Report; !warns(p, "site.test leads only to m1") {
		t.Errorf("the warnings are %q", p.Warnings)
	}
}

func TestScalingKeepsTheKeysOfProductionAndShowsNoSecret(t *testing.T) {
	_, key, err := sshlink.NewKey()
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t)
	r.up("domain: site.test\nprotect: true\ncolleagues: {ops: " + key + "}\nalerts: {webhook: 'http://127.0.0.1:1/s3cret'}\n" +
		"services: {app: {}, db: {volume: 2GiB, resources: {memory: 1GiB}}}")
	scaled, err := r.Scale(t.Context(), "site", "app", 2)
	if err != nil {
		t.Fatal(err)
	}
	text := string(scaled.Design.Marshal())
	for _, line := range []string{"domain: site.test", "protect: true", key, "webhook:\n", "volume: 2GiB", "memory: 1GiB"} {
		if !strings.Contains(text, line) {
			t.Errorf("the design lacks %q:\n%s", line, text)
		}
	}
	p, err := r.Plan(t.Context(), scaled)
	if err != nil {
		t.Fatal(err)
	}
	if hook, _ := p.values.Get("alerts.webhook"); strings.Contains(text, "s3cret") || !strings.HasSuffix(hook.Text.Reveal(), "s3cret") {
		t.Errorf("the webhook is shown or lost:\n%s", text)
	}
}
