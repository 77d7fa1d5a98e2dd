package assistant

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/certificate"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/firewall"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/placement"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// describe words a plan for front ends.
func describe(p *Plan) *report.Plan {
	l, inv := p.layout, p.before.inventory
	r := &report.Plan{
		Target: strings.Join(p.targets.IDs(), ", "), Simulated: p.targets.Any().Simulated, Estimated: estimated(l.Machines),
		Existing: p.before.stored != nil, Removal: p.design == nil,
		Status: report.Feasible, Cost: report.Money(l.Cents), Bound: report.Money(l.Bound), CostBefore: report.Money(inv.Cents()),
		Bindings: describeBindings(l.Bindings), PublicPorts: []report.PublicPort{}, Values: []report.Value{}, Steps: []report.Step{},
		DataLoss: dataLoss(p),
	}
	if l.Optimal {
		r.Status = report.Optimal
	}
	if r.Removal {
		r.Name = p.before.stored.Name
	} else {
		r.Name, r.Values, r.Warnings = p.design.Name, describeValues(p.values), warnings(p)
		describePolicy(p, r)
		r.Changes, r.HeldBack = changes(p), p.heldBack
	}
	r.Warnings = append(r.Warnings, p.outsideWarnings()...)
	r.Machines = describeMachines(l.Machines, l.Instances, func(i *inventory.Instance, out *report.Instance) {
		out.State, out.New = l.Service(i).Goal().Name, inv.Instances[i.Name] == nil
	})
	for i := range r.Machines {
		r.Machines[i].New = r.Machines[i].Address == "" && (!r.Machines[i].Managed || inv.Machines[r.Machines[i].Name] == nil)
	}
	for _, m := range describeMachines(inv.MachineList(), inv.InstanceList(), func(*inventory.Instance, *report.Instance) {}) {
		if l.Machine(m.Name) == nil {
			r.Leaving = append(r.Leaving, m)
		}
	}
	describeNaming(p, r)
	for _, e := range l.Endpoints {
		r.PublicPorts = append(r.PublicPorts, report.PublicPort{Service: e.Service, Machine: e.Machine, Port: e.Port, Scheme: e.Scheme})
	}
	for _, m := range l.Machines {
		if from := p.targets[m.Target].AdminFrom; len(from) > 0 && !m.Managed {
			r.PublicPorts = append(r.PublicPorts, report.PublicPort{Service: "ssh", Machine: m.Name, Port: firewall.SSHPort, Scheme: "ssh", From: from})
		}
	}
	r.PublicPorts = append(append(r.PublicPorts, crossingPorts(l)...), managedPorts(l)...)
	for _, step := range p.steps {
		r.Steps = append(r.Steps, step.Step)
	}
	for _, m := range l.Machines {
		if services := l.Casualties(m.Name); len(services) > 0 {
			r.WeakPoints = append(r.WeakPoints, report.WeakPoint{Machine: m.Name, Services: services})
		}
	}
	describeStorage(p, r)
	r.Fingerprint = fingerprint(p, r)
	return r
}

// crossingPorts lists those that are open to the machines of another target.
func crossingPorts(l *placement.Layout) []report.PublicPort {
	var ports []report.PublicPort
	for _, b := range l.Bindings {
		if !l.Crosses(b) {
			continue
		}
		provider, port := l.Instance(b.Provider), l.Wire(b).Port()
		from := []string{"the machines of " + l.Instance(b.Requirer).Service}
		for _, number := range append([]int{port.Listen}, port.Also...) {
			open := report.PublicPort{Service: provider.Service, Machine: provider.Machine, Port: number, Scheme: "tcp", From: from}
			if number != 0 && !slices.ContainsFunc(ports, func(other report.PublicPort) bool { return reflect.DeepEqual(other, open) }) {
				ports = append(ports, open)
			}
		}
	}
	return ports
}

// fingerprint covers all that a review shows, and the last run. It covers no secret, since it is shown,
// and no advice, which may differ from one planning to the next.
func fingerprint(p *Plan, r *report.Plan) string {
	shown := *r
	shown.Warnings, shown.Reasons, shown.Repack, shown.Fingerprint = nil, nil, nil, ""
	hash := sha256.New()
	fmt.Fprintln(hash, p.before.lastRun.ID, p.before.lastRun.State)
	// A report always encodes, and a hash takes any write.
	_ = json.NewEncoder(hash).Encode(shown)
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// describeMachines lists machines with their instances, to each of which amend adds.
func describeMachines(machines []*inventory.Machine, instances []*inventory.Instance, amend func(*inventory.Instance, *report.Instance)) []report.Machine {
	described, index := make([]report.Machine, len(machines)), map[string]int{}
	several := slices.ContainsFunc(machines, func(m *inventory.Machine) bool { return m.Target != machines[0].Target })
	for i, m := range machines {
		index[m.Name] = i
		described[i] = report.Machine{
			Name: m.Name, Offer: m.Offer, System: m.System, Cost: report.Money(m.Cents), Address: m.Address, Zone: m.Zone,
			Resources: maps.Clone(m.Resources), Used: map[string]int64{}, Instances: []report.Instance{},
		}
		if m.Managed {
			described[i].Managed, described[i].Offer = true, report.ByUse
		}
		if several {
			described[i].Target = m.Target
		}
	}
	for _, i := range instances {
		m := &described[index[i.Machine]]
		out := report.Instance{Name: i.Name, Service: i.Service, Component: i.Component, State: i.State}
		amend(i, &out)
		m.Instances = append(m.Instances, out)
		for resource, amount := range i.Resources {
			m.Used[resource] += amount
		}
	}
	return described
}

func estimated(machines []*inventory.Machine) bool {
	return slices.ContainsFunc(machines, func(m *inventory.Machine) bool { return m.Estimated })
}

func describeBindings(bindings []*inventory.Binding) []report.Binding {
	described := make([]report.Binding, len(bindings))
	for i, b := range bindings {
		described[i] = report.Binding{Port: b.Port, Requirer: b.Requirer, Provider: b.Provider, Indirect: b.Indirect}
	}
	return described
}

func describeValues(values *filler.Values) []report.Value {
	described := make([]report.Value, len(values.All()))
	for i, v := range values.All() {
		described[i] = report.Value{Name: v.Name, Value: shown(v), Secret: v.Secret, Origin: string(v.Origin), From: v.From}
	}
	return described
}

func describeEndpoints(inv *inventory.Inventory) []report.Endpoint {
	endpoints := []report.Endpoint{}
	for _, e := range inv.EndpointList() {
		if e.Host == "" || e.Unlisted {
			continue
		}
		for _, url := range e.URLs() {
			// Replicas answer the same names.
			if endpoint := (report.Endpoint{Service: e.Service, URL: url}); len(e.Domains) == 0 || !slices.Contains(endpoints, endpoint) {
				endpoints = append(endpoints, endpoint)
			}
		}
	}
	return append(endpoints, managedEndpoints(inv)...)
}

func describeLogins(names []string, values *filler.Values) []report.Login {
	var logins []report.Login
	for _, name := range names {
		if v, known := values.Get(name); known {
			logins = append(logins, report.Login{Name: name, Value: shown(v), Secret: v.Secret})
		}
	}
	return logins
}

func shown(v filler.Value) string {
	if v.Secret {
		return ""
	}
	if bytes, err := strconv.ParseInt(v.Text.Reveal(), 10, 64); v.Size && err == nil {
		return units.FormatSize(bytes)
	}
	return certificate.Summary(v.Text.Reveal())
}
