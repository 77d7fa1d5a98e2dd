package picture

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/report"
)

// A group is the machines that are alike: the same offer, holding the same services.
type group struct {
	machines []report.Machine
	rows     []*row
}

// A row is one instance from each machine of a group, all of one service.
type row struct {
	service   string
	instances []report.Instance
	// group and index number its group, and the row itself among all rows.
	group, index int
}

// A bundle is all the bindings between machines that lead to one port of one service.
type bundle struct {
	service, port string
	links         []link
}

// A link stands for the bindings from one row to another.
type link struct{ from, to *row }

// A model is an input with alike things gathered, from the public front down to the data.
type model struct {
	Input
	groups  []*group
	rows    []*row
	bundles []*bundle
	// public lists the rows that can be reached from outside.
	public []*row
}

func gather(in Input) *model {
	m := &model{Input: in}
	m.gatherGroups(depths(in))
	for g, group := range m.groups {
		for _, r := range group.rows {
			r.group, r.index = g, len(m.rows)
			m.rows = append(m.rows, r)
			if slices.ContainsFunc(in.Public, func(p report.PublicPort) bool { return p.Service == r.service && group.holds(p.Machine) }) {
				m.public = append(m.public, r)
			}
		}
	}
	m.gatherBundles()
	return m
}

// holds reports whether a machine is in the group. An empty name stands for any.
func (g *group) holds(machine string) bool {
	return machine == "" || slices.ContainsFunc(g.machines, func(m report.Machine) bool { return m.Name == machine })
}

func (m *model) gatherGroups(depth map[string]int) {
	known := map[string]*group{}
	for _, machine := range m.Machines {
		instances := slices.SortedStableFunc(slices.Values(machine.Instances), func(a, b report.Instance) int {
			return cmp.Or(depth[a.Service]-depth[b.Service], cmp.Compare(a.Service, b.Service))
		})
		key := machine.Offer + "\x00" + strings.Join(each(instances, func(i report.Instance) string { return i.Service }), "\x00")
		g := known[key]
		if g == nil {
			g = &group{rows: each(instances, func(i report.Instance) *row { return &row{service: i.Service} })}
			known[key], m.groups = g, append(m.groups, g)
		}
		g.machines = append(g.machines, machine)
		for i, instance := range instances {
			g.rows[i].instances = append(g.rows[i].instances, instance)
		}
	}
	layer := func(g *group) int {
		if len(g.rows) == 0 {
			return len(depth) + 1
		}
		return depth[g.rows[0].service]
	}
	slices.SortStableFunc(m.groups, func(a, b *group) int { return layer(a) - layer(b) })
}

func (m *model) gatherBundles() {
	type place struct {
		row     *row
		machine int
	}
	places := map[string]place{}
	for _, r := range m.rows {
		for machine, i := range r.instances {
			places[i.Name] = place{r, machine}
		}
	}
	for _, b := range m.Bindings {
		from, to := places[b.Requirer], places[b.Provider]
		if b.Indirect || from.row == nil || to.row == nil || from.row == to.row ||
			from.row.group == to.row.group && from.machine == to.machine {
			continue
		}
		at := slices.IndexFunc(m.bundles, func(known *bundle) bool { return known.service == to.row.service && known.port == b.Port })
		if at < 0 {
			at, m.bundles = len(m.bundles), append(m.bundles, &bundle{service: to.row.service, port: b.Port})
		}
		m.bundles[at].links = appendNew(m.bundles[at].links, link{from.row, to.row})
	}
}

// depths gives each service the length of the longest chain of bindings that leads to it. A public
// service stays at 0, above any other, and a chain that closes a cycle is cut.
func depths(in Input) map[string]int {
	serviceOf, requirers := map[string]string{}, map[string][]string{}
	var services []string
	for _, m := range in.Machines {
		for _, i := range m.Instances {
			serviceOf[i.Name], services = i.Service, appendNew(services, i.Service)
		}
	}
	for _, b := range in.Bindings {
		if from, to := serviceOf[b.Requirer], serviceOf[b.Provider]; from != to {
			requirers[to] = appendNew(requirers[to], from)
		}
	}
	depth := map[string]int{}
	for _, p := range in.Public {
		depth[p.Service] = 0
	}
	var visit func(string) int
	visit = func(service string) int {
		if _, seen := depth[service]; !seen {
			depth[service] = 1
			for _, requirer := range requirers[service] {
				depth[service] = max(depth[service], visit(requirer)+1)
			}
		}
		return depth[service]
	}
	for _, service := range services {
		visit(service)
	}
	return depth
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
