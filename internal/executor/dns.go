package executor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/dnscheck"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/report"
)

// The pause between two looks at a name grows from the one to the other.
const firstLookPause, longestLookPause = 250 * time.Millisecond, 10 * time.Second

// point makes a front's domains lead to it, or has the user do so, and waits until they are seen to.
func (e *execution) point(ctx context.Context) error {
	settings := e.Renderer.Layout.Topology.Design.DNS
	var records, unseen []inventory.DNSRecord
	e.locked(func() {
		for _, wanted := range e.Renderer.Layout.DNSRecords {
			if wanted.Service != e.step.Key {
				continue
			}
			r, known := *wanted, e.inv.DNSRecords[wanted.Name]
			r.Value = e.inv.Outer(r.Machine)
			// A repair does not depend on a record that was seen before and that it does not change.
			r.Settled = known != nil && known.Settled && known.Value == r.Value && known.Keeper == r.Keeper && known.Zone == r.Zone && r.Fault+r.Replaces == ""
			records = append(records, r)
		}
	})
	e.recordDNS(records...)
	if err := e.Journal.Flush(); err != nil {
		return err
	}
	for _, r := range records {
		e.post(report.StepOutput, zoneLine(r))
		if r.Keeper == design.DNSRoute53 && !r.Settled {
			writing, cancel := context.WithTimeout(ctx, providerTimeout)
			err := e.Zones(r.Profile).Write(writing, e.identify(r), r.Value, r.Replaces, e.waitingFor)
			if cancel(); err != nil {
				return err
			}
		}
		if !r.Settled && r.Keeper != design.DNSNone && settings.Wait() > 0 {
			unseen = append(unseen, r)
		}
	}
	if err := e.awaitRecords(ctx, settings, unseen); err != nil {
		return err
	}
	for i := range records {
		records[i].Settled = true
	}
	e.recordDNS(records...)
	return nil
}

func (e *execution) identify(r inventory.DNSRecord) launcher.Record {
	return launcher.Record{Deployment: e.Credentials.Deployment, Zone: r.Zone, Name: r.Name}
}

func (e *execution) recordDNS(records ...inventory.DNSRecord) {
	e.locked(func() {
		for _, r := range records {
			e.inv.DNSRecords[r.Name] = &r
			e.Journal.Put(&r)
		}
	})
}

// zoneLine is a record as a zone file has it.
func zoneLine(r inventory.DNSRecord) string {
	return fmt.Sprintf("%s. %d IN %s %s", r.Name, launcher.RecordTTL, r.Type(), r.Value)
}

// awaitRecords looks until every record is seen, and tells whenever what it sees has changed.
func (e *execution) awaitRecords(ctx context.Context, settings design.DNS, records []inventory.DNSRecord) error {
	checker := dnscheck.New(settings.NameServers)
	deadline, told := time.Now().Add(settings.Wait()), ""
	for pause := firstLookPause; ; pause = min(pause*3/2, longestLookPause) {
		var missing []inventory.DNSRecord
		var causes []string
		for _, r := range records {
			if fault := checker.Fault(ctx, r.Name, r.Value); fault != "" {
				missing, causes = append(missing, r), append(causes, fmt.Sprintf("%q (%s)", zoneLine(r), fault))
			}
		}
		if records = missing; ctx.Err() != nil || len(records) == 0 {
			return ctx.Err()
		}
		cause, act, remedy := strings.Join(causes, ", "), "you to create", "create it at your DNS provider"
		if records[0].Keeper == design.DNSRoute53 {
			act, remedy = "the name servers to show", "check that the registrar names the hosted zone's name servers"
		}
		if time.Now().After(deadline) {
			return fmt.Errorf(`after %s there is still no DNS record %s; %s and run "lipari up" again, or say "dns: {wait: 0}" in the design to go on without`,
				settings.Wait(), cause, remedy)
		}
		if cause != told {
			told = cause
			e.waitingFor(fmt.Sprintf("%s the DNS record %s, until %s", act, cause, deadline.Format(time.TimeOnly)))
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(pause, time.Until(deadline))):
		}
	}
}

// withdraw removes a record that Lipari wrote, and forgets any other.
func (e *execution) withdraw(ctx context.Context) error {
	var old inventory.DNSRecord
	e.locked(func() { old = *e.inv.DNSRecords[e.step.Key] })
	if old.Keeper == design.DNSRoute53 {
		old.Settled = false
		e.recordDNS(old)
		if err := e.Journal.Flush(); err != nil {
			return err
		}
		erasing, cancel := context.WithTimeout(ctx, providerTimeout)
		defer cancel()
		if err := e.Zones(old.Profile).Erase(erasing, e.identify(old)); err != nil && (!e.ForceRemoval || ctx.Err() != nil) {
			return err
		} else if err != nil {
			e.waiting(fmt.Sprintf("going on, so remove the DNS record of %s yourself: %v", old.Name, err))
		}
	}
	e.locked(func() {
		delete(e.inv.DNSRecords, old.Name)
		e.Journal.Delete(&old)
	})
	return nil
}
