package placement

import (
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/solver"
)

// An Offer is one of a target's.
type Offer struct {
	launcher.Offer
	Target string
}

type offerID struct{ target, name string }

// addClasses gives the solver the running machines that hold something, and then what is for sale.
func (p *problem) addClasses(in *Input, holds map[string]map[string]int) {
	claimed, soldOut := map[offerID]*inventory.Machine{}, map[offerID]bool{}
	for _, m := range in.Running.MachineList() {
		id := offerID{m.Target, m.Offer}
		soldOut[id] = soldOut[id] || m.Unavailable && !in.hopeful
		if m.Owned && !in.Lost[m.Name] {
			claimed[id] = m
		}
		if holds[m.Name] != nil {
			p.addClass(m.Name, m, holds[m.Name])
		}
	}
	for _, o := range in.Offers {
		id := offerID{o.Target, o.Name}
		if m := claimed[id]; m != nil && holds[m.Name] == nil {
			p.addClass(m.Name, m, nil)
		}
		if claimed[id] != nil || soldOut[id] {
			continue
		}
		// Zones are chosen after solving, unless the design makes them matter.
		zones := []string{""}
		if in.Topology.Design.Survive.Loss == zoneLoss && len(o.Zones) > 0 {
			zones = o.Zones
		}
		for _, system := range in.systems.of(o) {
			for _, zone := range zones {
				p.addClass(strings.TrimSpace(fmt.Sprintf("%s with %s on %s %s", o.Name, system, o.Target, zone)), &inventory.Machine{
					Target: o.Target, Offer: o.Name, System: system, Architecture: o.Architecture, Features: o.Features,
					Resources: o.Resources, Cents: o.Cents, Estimated: o.Estimated, Owned: o.Owned, Container: o.Container, Zone: zone, Zones: o.Zones,
				}, nil)
			}
		}
	}
}

func (p *problem) addClass(name string, m *inventory.Machine, holds map[string]int) {
	class := solver.Class{
		Name: name, Cost: m.Cents, Resources: worded(m.Resources), Holds: holds,
		Labels: append([]string{m.System, m.Architecture, targetLabel(m.Target)}, m.Features...),
	}
	if m.Owned {
		class.Limit = 1
		class.Labels = append(class.Labels, ownSystem)
	}
	p.machines, p.Classes = append(p.machines, m), append(p.Classes, class)
}

func targetLabel(id string) string { return "target " + id }

// worded names each resource with its unit, since the solver's explanations give bare numbers.
func worded(resources map[string]int64) map[string]int64 {
	out := make(map[string]int64, len(resources))
	for name, amount := range resources {
		switch name {
		case "memory", "disk":
			out[name+" (bytes)"] = amount
		default:
			out[name+" (thousandths)"] = amount
		}
	}
	return out
}
