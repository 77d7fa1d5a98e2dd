package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/dnscheck/dnstest"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/report"
)

const stableIP = "203.0.113.7"

// An addressedCloud sells one stable address, which takes the place of its machine's own.
type addressedCloud struct {
	*cloud
	deployment, holder string
	// lose fails the next attachment once it has taken effect.
	lose bool
}

func (r *rig) addAddressedCloud() *addressedCloud {
	c := &addressedCloud{cloud: r.addCloud(openstackKind, local.Offers())}
	t := r.options.Targets[len(r.options.Targets)-1]
	t.Provider, t.Addresses = c, c
	return c
}

func (c *addressedCloud) List(ctx context.Context, deployment string) ([]launcher.Machine, error) {
	machines, err := c.Simulation.List(ctx, deployment)
	c.rig.mu.Lock()
	defer c.rig.mu.Unlock()
	for i, m := range machines {
		if machines[i].PublicAddress = strings.Replace(m.Address, "198.18.0", "192.0.0", 1); m.Name == c.holder {
			machines[i].PublicAddress = stableIP
		}
	}
	return machines, err
}

func (*addressedCloud) Expose(_ context.Context, m launcher.Machine, port int) (string, error) {
	return fmt.Sprintf("%s:%d", m.PublicAddress, port), nil
}

func (*addressedCloud) AddressOffer(context.Context) (launcher.AddressOffer, error) {
	return launcher.AddressOffer{Kind: "floating IP", Cents: 250}, nil
}

func (c *addressedCloud) Attach(_ context.Context, order launcher.AddressOrder, _ func(string)) (string, error) {
	c.rig.mu.Lock()
	defer c.rig.mu.Unlock()
	c.deployment, c.holder, c.rig.trace = order.Deployment, order.Machine, append(c.rig.trace, "attach to "+order.Machine)
	if c.lose {
		c.lose = false
		return "", errors.New("the reply was lost")
	}
	return stableIP, nil
}

func (c *addressedCloud) Relinquish(context.Context, string, string, func(string)) error {
	c.rig.mu.Lock()
	defer c.rig.mu.Unlock()
	c.holder, c.rig.trace = "", append(c.rig.trace, "relinquish")
	return nil
}

const namedNotary = onOpenStack + "domain: site.test\ndns: none\nservices: [notary]\n"

func TestAStableAddressComesWithTheDomainAndOutlivesItsMachine(t *testing.T) {
	r := newRig(t)
	c := r.addAddressedCloud()
	bare := r.up(onOpenStack + "services: [notary]")

	c.lose = true
	if err := r.try(r.plan(namedNotary)); err == nil {
		t.Fatal("the attachment did not fail")
	}
	named := r.up(namedNotary)
	r.wantOrder("attach to m1", "m1: certify https://site.test at "+stableIP)
	if status := r.wantState(report.Ready); named.Cost != bare.Cost+250 || status.Cost != named.Cost || status.DNSRecords[0].Value != stableIP {
		t.Errorf("the plan costs %d after %d, and the status is %+v", named.Cost, bare.Cost, status)
	}

	if err := c.Destroy(t.Context(), c.deployment, "m1"); err != nil {
		t.Fatal(err)
	}
	if p := r.up(namedNotary); p.DNSRecords[0].Value != stableIP {
		t.Errorf("the plan of the repair has the records %+v", p.DNSRecords)
	}
	r.wantOrder("attach to m2", "m2: certify https://site.test at "+stableIP)

	c.holder = ""
	if problems := r.wantState(report.Degraded).Problems; !strings.Contains(problems[0], "has left machine m2") {
		t.Errorf("the problems are %q", problems)
	}
	r.up(namedNotary)
	r.wantOrder("attach to m2")

	p := r.up(onOpenStack + "services: [notary]")
	r.wantOrder("relinquish", "m2: certify https://192.0.0.2 at 192.0.0.2")
	if p.Cost != bare.Cost || !slices.ContainsFunc(p.Warnings, func(w string) bool { return strings.HasPrefix(w, "remove your DNS record of site.test") }) {
		t.Errorf("without the domain, the cost is %d and the warnings are %q", p.Cost, p.Warnings)
	}
}

func TestAnAddressMovesOnlyOnceTheNewFrontListens(t *testing.T) {
	r := newRig(t)
	r.addAddressedCloud()
	r.up(namedNotary)
	r.up(strings.Replace(namedNotary, "[notary]", "{second: {component: notary}}", 1))
	r.wantOrder("m2: listen", "attach to m2", "m1: close")
	r.wantOrder("attach to m2", "m2: certify https://site.test at "+stableIP)
	r.wantCount("relinquish", 0)

	removal, err := r.PlanRemoval(t.Context(), "site")
	if err == nil {
		err = r.try(removal)
	}
	if err != nil {
		t.Fatal(err)
	}
	r.wantCount("relinquish", 1)
}

func TestACertificateWaitsForTheRecordUntilTheDeadline(t *testing.T) {
	r, server := newRig(t), dnstest.Start(t)
	r.addAddressedCloud()
	design := func(wait string) string {
		return fmt.Sprintf("%sdomain: [site.test, www.site.test]\ndns: {wait: %s, name_servers: '%s'}\nservices: [notary]", onOpenStack, wait, server.Address)
	}
	server.Set("site.test", "192.0.2.9")
	server.Set("www.site.test", "CNAME site.test")
	err := r.try(r.plan(design("1ms")))
	if want := `"site.test. 300 IN A ` + stableIP + `" (it now leads to 192.0.2.9)`; err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want %s", err, want)
	}
	r.wantCount("listen", 1)
	r.wantCount("certify", 0)

	asked := server.Asked()
	go func() {
		for server.Asked() == asked && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		server.Set("site.test", stableIP)
	}()
	r.up(design("1m"))
	r.wantCount("certify", 1)

	asked = server.Asked()
	r.up(strings.Replace(design("0"), "www.", "new.", 1))
	if server.Asked() != asked {
		t.Error("the name server was asked, though the design says not to wait")
	}
}

func TestARollbackKeepsAnAddressThatMayHaveBeenPublished(t *testing.T) {
	r := newRig(t)
	c := r.addAddressedCloud()
	r.up(onOpenStack + "services: [app]")
	r.before = func(_ context.Context, what string) error {
		if strings.HasPrefix(what, "oops") {
			return errors.New("a bad greeting")
		}
		return nil
	}
	err := r.try(r.plan(onOpenStack + "domain: site.test\ndns: none\nservices: {app: {set: {greeting: oops}}}"))
	if err == nil || !strings.Contains(err.Error(), "the previous values are back") || c.holder == "" {
		t.Errorf("got %v, and the address is on %q", err, c.holder)
	}
}

func TestTheCatalogAsksForAnACMECertificateOnlyOnceTheRecordIsSeen(t *testing.T) {
	r := newRig(t)
	r.addAddressedCloud()
	steps := r.plan(onOpenStack + "domain: site.test\nservices: {https: {set: {acme: true, acme_accept_terms: true, acme_email: me@site.test}}, wordpress: {}}").Report.Steps
	record := slices.IndexFunc(steps, func(s report.Step) bool { return s.Do == "point" })
	asking := slices.IndexFunc(steps, func(s report.Step) bool { return s.Service == "https" && s.To == "certified" })
	if record < 0 || asking < 0 || !slices.Contains(steps[asking].After, steps[record].ID) {
		t.Errorf("step %d does not wait for step %d: %+v", asking+1, record+1, steps)
	}
}
