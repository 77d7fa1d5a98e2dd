package solver

import "slices"

// An index is a valid problem with its names resolved to positions in Problem.Services.
type index struct {
	Problem
	statements
	service map[string]int
	// resources names those that some service consumes, in order.
	resources []string
	// uses gives by service, and room by class, the amount of each of resources.
	uses, room [][]int64
	// stocks bounds the machines of each class.
	stocks []int
	// ports lists those that are required. One that is required both locally and not is there twice.
	ports []*port
	// providers gives the providers of every port, required or not.
	providers map[string][]provider
	// held totals the instances that must stay, by service.
	held []int
	// running counts the classes that hold any.
	running int
	// leaders lists, by service, the others whose machines it must run on.
	leaders [][]int
}

func newIndex(p Problem) (*index, error) {
	x := &index{
		Problem: p, service: map[string]int{}, providers: map[string][]provider{},
	}
	for s, service := range p.Services {
		x.service[service.Name] = s
		for resource, amount := range service.Consumes {
			if amount > 0 {
				x.resources = append(x.resources, resource)
			}
		}
		for name, capacity := range service.Provides {
			if capacity == Unlimited || capacity > endless {
				capacity = endless
			}
			x.providers[name] = append(x.providers[name], provider{s, capacity})
		}
	}
	slices.Sort(x.resources)
	x.resources = slices.Compact(x.resources)
	if err := x.gatherStatements(); err != nil {
		return nil, err
	}
	x.held = make([]int, len(x.Services))
	x.gatherPorts()
	x.gatherLeaders()
	x.uses = x.amounts(len(x.Services), func(s int) map[string]int64 { return x.Services[s].Consumes })
	x.room = x.amounts(len(x.Classes), func(c int) map[string]int64 { return x.Classes[c].Resources })
	x.stocks = make([]int, len(x.Classes))
	for c := range x.Classes {
		class := &x.Classes[c]
		if x.stocks[c] = orNoBound(class.Limit); !class.running() {
			continue
		}
		x.stocks[c], x.running = 1, x.running+1
		for name, count := range class.Holds {
			x.held[x.service[name]] += count
		}
	}
	return x, nil
}

// amounts lays out n maps of resources as rows, of at least one column.
func (x *index) amounts(n int, of func(int) map[string]int64) [][]int64 {
	width := max(len(x.resources), 1)
	rows, cells := make([][]int64, n), make([]int64, n*width)
	for i := range rows {
		rows[i] = cells[i*width : (i+1)*width]
		for r, resource := range x.resources {
			rows[i][r] = of(i)[resource]
		}
	}
	return rows
}

func (x *index) gatherPorts() {
	for s, service := range x.Services {
		for _, r := range service.Requires {
			if r.Count == 0 && !r.All {
				continue
			}
			i := slices.IndexFunc(x.ports, func(p *port) bool { return p.name == r.Port && p.local == r.Local })
			if i < 0 {
				i = len(x.ports)
				x.ports = append(x.ports, &port{name: r.Port, local: r.Local, providers: x.providers[r.Port]})
			}
			x.ports[i].demands = append(x.ports[i].demands, demand{s, r})
		}
	}
}

func (x *index) gatherLeaders() {
	for _, rule := range x.Rules {
		for _, name := range rule.Together {
			if leader, s := x.service[rule.Together[0]], x.service[name]; s != leader {
				x.leaders[s] = append(x.leaders[s], leader)
			}
		}
	}
}

// running reports whether the class is one machine with instances that must stay.
func (c *Class) running() bool {
	if len(c.Holds) == 0 {
		return false
	}
	for _, count := range c.Holds {
		if count > 0 {
			return true
		}
	}
	return false
}

// unmetNeed returns a list of labels of which the service needs one and the class has none, or nil.
func (c *Class) unmetNeed(s *Service) []string {
	for _, labels := range s.Needs {
		if !slices.ContainsFunc(labels, func(label string) bool { return slices.Contains(c.Labels, label) }) {
			return labels
		}
	}
	return nil
}

// fits is the number of instances of a service for which an empty machine has the labels and resources.
func (x *index) fits(class, s int) int {
	if x.Classes[class].unmetNeed(&x.Services[s]) != nil {
		return 0
	}
	count := int64(maxInstances)
	for r, amount := range x.uses[s] {
		if amount > 0 {
			count = min(count, x.room[class][r]/amount)
		}
	}
	return int(count)
}
