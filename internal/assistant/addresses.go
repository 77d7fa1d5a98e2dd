package assistant

import (
	"context"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
)

// addAddresses gives the layout the stable addresses that its domains need.
func (p *Plan) addAddresses(ctx context.Context) error {
	return p.layout.AddAddresses(p.before.inventory, func(id string) (launcher.AddressOffer, error) {
		if p.targets[id].Addresses == nil {
			return launcher.AddressOffer{}, nil
		}
		return p.targets[id].Addresses.AddressOffer(ctx)
	})
}

// renames reports whether a plan makes or gives up an address or a DNS record. That cannot be taken
// back: the user may have published the address, and a replaced record is gone.
func (p *Plan) renames() bool {
	return slices.ContainsFunc(p.layout.Addresses, func(a *inventory.Address) bool { return a.IP == "" }) ||
		slices.ContainsFunc(p.steps, func(s schedule.Step) bool { return s.Do == schedule.Relinquish || s.Do == schedule.Withdraw })
}

// describeNaming adds a plan's addresses and DNS records to its report.
func describeNaming(p *Plan, r *report.Plan) {
	l, inv := p.layout, p.before.inventory
	warn := func(format string, args ...any) { r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...)) }
	r.Addresses, r.Warnings = describeAddresses(l.Addresses), append(r.Warnings, p.dnsWarnings...)
	r.Estimated = r.Estimated || slices.ContainsFunc(l.Addresses, func(a *inventory.Address) bool { return a.Estimated })
	for _, wanted := range l.DNSRecords {
		foreseen := *wanted
		foreseen.Value = p.foreseenAddress(wanted.Machine)
		r.DNSRecords = append(r.DNSRecords, describeRecord(&foreseen))
	}
	for _, e := range l.NamedEndpoints() {
		if l.Topology.Design.Survive.Loss != "" {
			warn(`%s leads only to %s: if that is lost, the site is down under its name until "lipari up" or an automatic repair has run`, e.Domains[0], e.Machine)
		}
		if m := l.Machine(e.Machine); l.AddressOn(m.Name) == nil && p.targets[m.Target].Cloud {
			warn("%s has no stable address for the network of %s, so the DNS record of %s changes if that machine is replaced", m.Target, m.Name, e.Domains[0])
		}
	}
	for _, old := range inv.DNSRecordList() {
		stays := slices.ContainsFunc(l.DNSRecords, func(wanted *inventory.DNSRecord) bool { return wanted.Name == old.Name })
		if !stays && old.Keeper != design.DNSRoute53 && old.Value != "" {
			warn("remove your DNS record of %s: its address, %s, may pass to someone else", old.Name, old.Value)
		}
	}
}

// foreseenAddress is the one at which visitors will reach a machine, or "" if only the run can tell.
func (p *Plan) foreseenAddress(machine string) string {
	if a := p.layout.AddressOn(machine); a != nil {
		return a.IP
	}
	return p.before.inventory.Outer(machine)
}

func describeAddresses(addresses []*inventory.Address) []report.Address {
	var described []report.Address
	for _, a := range addresses {
		described = append(described, report.Address{Kind: a.Kind, Machine: a.Machine, IP: a.IP, Cost: report.Money(a.Cents), Included: a.Included})
	}
	return described
}

func describeRecord(r *inventory.DNSRecord) report.DNSRecord {
	return report.DNSRecord{Name: r.Name, Type: r.Type(), Value: r.Value, Machine: r.Machine, Keeper: r.Keeper, Replaces: r.Replaces}
}

func describeRecords(inv *inventory.Inventory) []report.DNSRecord {
	var described []report.DNSRecord
	for _, r := range inv.DNSRecordList() {
		described = append(described, describeRecord(r))
	}
	return described
}

// addressProblems names the stable addresses that have left their machines.
func addressProblems(inv *inventory.Inventory) []string {
	var problems []string
	for _, a := range inv.AddressList() {
		if inv.Adrift(a) {
			problems = append(problems, fmt.Sprintf("the %s %s, to which %s leads, has left machine %s", a.Kind, a.IP, a.Domains[0], a.Machine))
		}
	}
	return problems
}
