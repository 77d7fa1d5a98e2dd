// Package firewall derives, from a layout's bindings, which connections each machine lets in.
package firewall

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/placement"
)

// Everywhere is the range of all addresses.
const Everywhere = "0.0.0.0/0"

// SSHPort is open only to the administrator's ranges.
const SSHPort = 22

// A Policy is what the firewall of one target follows from.
type Policy struct {
	Target    string
	AdminFrom []string
	Layout    *placement.Layout
	// Inventory knows the addresses of machines on other targets, and the firewall as it is.
	Inventory *inventory.Inventory
}

// Wanted returns the groups that the layout needs. Machines with the same services share a group,
// so the rules do not grow with the replicas. complete is false while a machine on another target,
// which must be let in, has no address.
func (p Policy) Wanted() (groups []inventory.Group, complete bool) {
	w := p.wall()
	return w.groups(), w.complete
}

// Transitional returns the wanted groups, and besides lets in all that the firewall does now. It
// holds while a run moves from one layout to the next.
func (p Policy) Transitional() []inventory.Group {
	w := p.wall()
	current := p.Inventory.Firewalls[p.Target]
	if current == nil {
		return w.groups()
	}
	// successors holds, for each old group, the groups that its machines are in now.
	successors := map[string]map[string]bool{}
	for _, old := range current.Groups {
		successors[old.Name] = map[string]bool{}
		for _, machine := range old.Machines {
			if p.Inventory.Machines[machine] != nil {
				w.groupOf[machine] = cmp.Or(w.groupOf[machine], old.Name)
				successors[old.Name][w.groupOf[machine]] = true
			}
		}
	}
	for _, old := range current.Groups {
		for group := range successors[old.Name] {
			for _, rule := range old.Rules {
				if rule.FromRange != "" {
					w.allow(group, source{cidr: rule.FromRange}, span(rule)...)
				}
				for from := range successors[rule.FromGroup] {
					w.allow(group, source{group: from}, span(rule)...)
				}
			}
		}
	}
	return w.groups()
}

func span(rule inventory.Rule) []int {
	var ports []int
	for port := rule.First; port <= rule.Last; port++ {
		ports = append(ports, port)
	}
	return ports
}

// A wall is a firewall in the making.
type wall struct {
	Policy
	groupOf  map[string]string
	open     map[string]map[source]map[int]bool
	complete bool
}

type source struct{ group, cidr string }

func (p Policy) wall() *wall {
	l := p.Layout
	w := &wall{Policy: p, groupOf: map[string]string{}, open: map[string]map[source]map[int]bool{}, complete: true}
	services := map[string][]string{}
	for _, i := range l.Instances {
		services[i.Machine] = append(services[i.Machine], i.Service)
	}
	for _, m := range l.Machines {
		if m.Target == p.Target && !m.Managed {
			w.groupOf[m.Name] = groupName(services[m.Name])
			for _, cidr := range p.AdminFrom {
				w.allow(w.groupOf[m.Name], source{cidr: cidr}, SSHPort)
			}
		}
	}
	for _, e := range l.Endpoints {
		w.allow(w.groupOf[e.Machine], source{cidr: Everywhere}, e.Port)
	}
	for _, b := range l.Bindings {
		port := l.Wire(b).Port()
		if port.Listen != 0 {
			w.connect(l.Instance(b.Requirer).Machine, l.Instance(b.Provider).Machine, append([]int{port.Listen}, port.Also...))
		}
	}
	for _, s := range l.Topology.Services {
		if s.Component.Peers != nil {
			w.connectPeers(l.Replicas(s.Name), s.Component.Listens)
		}
	}
	return w
}

// groupName is the same for the same services, whatever their order in the design.
func groupName(services []string) string {
	services = slices.Compact(slices.Sorted(slices.Values(services)))
	return fmt.Sprintf("%s-%.3x", services[0], sha256.Sum256([]byte(strings.Join(services, " "))))
}

func (w *wall) connect(from, to string, ports []int) {
	group := w.groupOf[to]
	switch remote := w.Inventory.Machines[from]; {
	case from == to || group == "":
	case w.groupOf[from] != "":
		w.allow(group, source{group: w.groupOf[from]}, ports...)
	case remote != nil && remote.Booted():
		w.allow(group, source{cidr: single(remote.AddressFrom(w.Layout.Machine(to)))}, ports...)
	default:
		w.complete = false
	}
}

// single is the range of just one address.
func single(address string) string {
	if strings.Contains(address, ":") {
		return address + "/128"
	}
	return address + "/32"
}

// connectPeers opens a group's ports among its replicas, which are all on one target.
func (w *wall) connectPeers(replicas []*inventory.Instance, ports []int) {
	members := map[string]int{}
	for _, i := range replicas {
		members[w.groupOf[i.Machine]]++
	}
	for to := range members {
		for from := range members {
			if from != to || members[to] > 1 {
				w.allow(to, source{group: from}, ports...)
			}
		}
	}
}

func (w *wall) allow(group string, from source, ports ...int) {
	if group == "" {
		return // a machine on another target
	}
	if w.open[group] == nil {
		w.open[group] = map[source]map[int]bool{}
	}
	if w.open[group][from] == nil {
		w.open[group][from] = map[int]bool{}
	}
	for _, port := range ports {
		w.open[group][from][port] = true
	}
}

func (w *wall) groups() []inventory.Group {
	machines := map[string][]string{}
	for _, machine := range slices.Sorted(maps.Keys(w.groupOf)) {
		machines[w.groupOf[machine]] = append(machines[w.groupOf[machine]], machine)
	}
	var groups []inventory.Group
	for _, name := range slices.Sorted(maps.Keys(machines)) {
		groups = append(groups, inventory.Group{Name: name, Machines: machines[name], Rules: rules(w.open[name])})
	}
	return groups
}

// rules joins neighbouring ports into ranges.
func rules(open map[source]map[int]bool) []inventory.Rule {
	var list []inventory.Rule
	for _, from := range slices.SortedFunc(maps.Keys(open), func(a, b source) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.cidr, b.cidr))
	}) {
		for _, port := range slices.Sorted(maps.Keys(open[from])) {
			if open[from][port-1] {
				list[len(list)-1].Last = port
			} else {
				list = append(list, inventory.Rule{First: port, Last: port, FromGroup: from.group, FromRange: from.cidr})
			}
		}
	}
	return list
}

// ForProvider converts groups from their stored form.
func ForProvider(groups []inventory.Group) []launcher.Group {
	converted := make([]launcher.Group, len(groups))
	for i, g := range groups {
		converted[i] = launcher.Group{Name: g.Name, Machines: g.Machines}
		for _, rule := range g.Rules {
			converted[i].Rules = append(converted[i].Rules, launcher.Rule(rule))
		}
	}
	return converted
}
