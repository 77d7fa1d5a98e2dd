package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/aws"
)

// A recordPlanner decides who keeps the DNS record of each domain. It changes nothing.
type recordPlanner struct {
	*Plan
	settings design.DNS
	// zones holds a connection for each profile.
	zones map[string]launcher.Zones
}

// planRecords gives the layout its DNS records. A rehearsal has none, and neither has a local machine
// unless the design asks.
func (p *Plan) planRecords(ctx context.Context) error {
	planner := &recordPlanner{Plan: p, settings: p.design.DNS, zones: map[string]launcher.Zones{}}
	p.layout.DNSRecords, p.dnsWarnings = nil, nil
	for _, e := range p.layout.NamedEndpoints() {
		id := p.layout.Machine(e.Machine).Target
		on := p.wanted[slices.IndexFunc(p.wanted, func(t design.Target) bool { return t.ID() == id })]
		if p.targets[id].Simulated || on.Kind == localKind && planner.settings.Provider == "" {
			continue
		}
		for _, name := range e.Domains {
			if strings.HasSuffix("."+name, ".localhost") {
				continue
			}
			r := &inventory.DNSRecord{Name: name, Service: e.Service, Machine: e.Machine}
			if err := planner.choose(ctx, r, on, e.Domains); err != nil {
				return err
			}
			p.layout.DNSRecords = append(p.layout.DNSRecords, r)
		}
	}
	return nil
}

func (p *recordPlanner) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.dnsWarnings, warning) {
		p.dnsWarnings = append(p.dnsWarnings, warning)
	}
}

// leaveToUser makes a record the user's to keep.
func (p *recordPlanner) leaveToUser(r *inventory.DNSRecord) {
	r.Keeper, r.Profile, r.Zone = design.DNSManual, "", ""
	if p.settings.Provider == design.DNSNone || p.settings.Wait() == 0 {
		r.Keeper = design.DNSNone
	}
}

// choose takes Route 53 if the design says so, or if it says nothing, the front is on AWS and the
// account has the zone. siblings are all the front's names.
func (p *recordPlanner) choose(ctx context.Context, r *inventory.DNSRecord, on design.Target, siblings []string) error {
	known := cmp.Or(p.before.inventory.DNSRecords[r.Name], &inventory.DNSRecord{})
	if p.settings.Provider != design.DNSRoute53 && (p.settings.Provider != "" || on.Kind != awsKind) {
		p.leaveToUser(r)
		return nil
	}
	r.Keeper, r.Profile = design.DNSRoute53, p.settings.Profile
	if on.Kind == awsKind {
		r.Profile = cmp.Or(r.Profile, on.Settings["profile"])
	}
	found, err := p.read(ctx, r, known)
	switch guessed := p.settings.Provider == ""; {
	case guessed && errors.Is(err, launcher.ErrDenied) && known.Keeper != design.DNSRoute53:
		p.warn("%v, so the DNS records are yours to keep", err)
		p.leaveToUser(r)
	case guessed && errors.Is(err, launcher.ErrNoZone):
		p.leaveToUser(r)
	case err != nil:
		return p.refusal(r, err.Error(), `mend that, name a zone by its id as in "dns: {zone: ID}", or keep the record yourself with "dns: manual"`)
	default:
		return p.judge(r, known, found, siblings)
	}
	return nil
}

// read finds the record's zone, and what that holds. A record stays in the zone that it was written to.
func (p *recordPlanner) read(ctx context.Context, r, known *inventory.DNSRecord) (found launcher.Destination, err error) {
	if p.zones[r.Profile] == nil {
		p.zones[r.Profile] = aws.Route53(r.Profile)
	}
	zones, record := p.zones[r.Profile], launcher.Record{Name: r.Name, Zone: p.settings.Zone}
	if p.before.stored != nil {
		record.Deployment = p.before.stored.ID
	}
	if record.Zone == "" && known.Profile == r.Profile {
		record.Zone = known.Zone
	}
	if r.Zone = record.Zone; r.Zone != "" {
		if found, err = zones.Read(ctx, record); p.settings.Zone != "" || !errors.Is(err, launcher.ErrNoZone) {
			return found, err
		}
	}
	if record.Zone, err = zones.Find(ctx, r.Name); err != nil {
		return found, err
	}
	r.Zone = record.Zone
	return zones.Read(ctx, record)
}

// judge decides about what a name leads to now.
func (p *recordPlanner) judge(r, known *inventory.DNSRecord, found launcher.Destination, siblings []string) error {
	if found.IPv6 && p.targets[p.layout.Machine(r.Machine).Target].Cloud {
		p.warn("%s has an AAAA record, which takes visitors and certificate authorities elsewhere over IPv6; remove it", r.Name)
	}
	if known.Zone != "" && known.Zone != r.Zone {
		p.warn("the DNS record of %s goes to another hosted zone; remove any that is left in %s", r.Name, known.Zone)
	}
	const remedy = `have Lipari replace it with "dns: {replace: true}", or change it yourself with "dns: manual"`
	switch {
	case found.Text == "" && known.Settled && known.Zone == r.Zone:
		r.Fault = "the record of " + r.Name + " was removed"
	case found.Own && found.Target != known.Value && known.Settled:
		r.Fault = "the record of " + r.Name + " is out of date"
	case found.Text == "" || found.Own:
	case found.Target != "" && (found.Target == p.foreseenAddress(r.Machine) || slices.Contains(siblings, found.Target)):
		p.leaveToUser(r)
	case p.settings.Replace:
		r.Replaces = found.Text
		p.warn("the DNS record of %s, %s, is replaced, and is not put back when the deployment is removed", r.Name, found.Text)
	case known.Name == "":
		return p.refusal(r, fmt.Sprintf("%s already has the record %s on Route 53, which this deployment did not write", r.Name, found.Text), remedy)
	default:
		// Somebody has taken the name elsewhere, which must not hold up a repair.
		p.warn("%s has the record %s on Route 53, which this deployment did not write, and which stays; %s", r.Name, found.Text, remedy)
		r.Keeper, r.Profile, r.Zone = design.DNSNone, "", ""
	}
	return nil
}

// refusal is an error at the line that gives the domain.
func (p *recordPlanner) refusal(r *inventory.DNSRecord, cause, remedy string) error {
	domains := slices.Clone(p.design.Domains)
	for _, s := range p.design.Services {
		domains = append(domains, s.Domains...)
	}
	at := p.settings.At
	if i := slices.IndexFunc(domains, func(domain design.Reference) bool { return domain.Name == r.Name }); i >= 0 {
		at = domains[i].At
	}
	return diag.Error(at, cause, remedy)
}
