package solver

import (
	"cmp"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/matching"
)

// bind wires instances, which are in order of machine and whose numbers allow it.
func (x *index) bind(instances []Instance) []Binding {
	var bindings []Binding
	for _, p := range x.ports {
		for first := 0; first < len(instances); {
			end := first + 1
			for end < len(instances) && (!p.local || instances[end].Machine == instances[first].Machine) {
				end++
			}
			bindings = p.bind(bindings, instances[first:end], first)
			first = end
		}
	}
	position := func(b Binding) int {
		requires := x.Services[instances[b.Requirer].Service].Requires
		return slices.IndexFunc(requires, func(r Requirement) bool { return r.Name == b.Requirement })
	}
	slices.SortFunc(bindings, func(a, b Binding) int {
		if a.Requirer != b.Requirer {
			return a.Requirer - b.Requirer
		}
		if a.Requirement != b.Requirement {
			return position(a) - position(b)
		}
		return cmp.Compare(a.Provider, b.Provider)
	})
	return bindings
}

// bind appends the port's bindings among instances, of which the first has the given index.
func (p *port) bind(bindings []Binding, instances []Instance, offset int) []Binding {
	var servers []matching.Server
	var clients []matching.Client
	var providers []int
	var requirers, watchers []Binding
	for i, instance := range instances {
		for _, q := range p.providers {
			if q.service == instance.Service {
				servers = append(servers, matching.Server{Place: instance.Machine, Capacity: q.capacity})
				providers = append(providers, offset+i)
			}
		}
		for _, d := range p.demands {
			switch half := (Binding{Requirement: d.Name, Requirer: offset + i}); {
			case d.service != instance.Service:
			case d.All:
				watchers = append(watchers, half)
			default:
				clients = append(clients, matching.Client{Place: instance.Machine, Wants: d.Count})
				requirers = append(requirers, half)
			}
		}
	}
	for i, provider := range providers {
		servers[i].Capacity -= len(watchers)
		for _, b := range watchers {
			b.Provider = provider
			bindings = append(bindings, b)
		}
	}
	for client, chosen := range matching.Match(clients, servers) {
		for _, server := range chosen {
			b := requirers[client]
			b.Provider = providers[server]
			bindings = append(bindings, b)
		}
	}
	return bindings
}
