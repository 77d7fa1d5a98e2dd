package zephyrus

import (
	"iter"
	"slices"
	"strconv"

	"github.com/lipari-deploy/lipari/internal/solver"
)

// A Status says what is proved of an answer.
type Status string

// Optimal means best by every measure of the objective.
const (
	Optimal    Status = "optimal"
	Feasible   Status = "feasible"
	Infeasible Status = "infeasible"
)

// An Answer is a configuration that lists only the machines that are in use or change their
// repository, or else the causes that there is none.
type Answer struct {
	Status Status `json:"status"`
	Cost   int64  `json:"cost"`
	// Bound is a proved lower bound on the first number of Score, which has one for each measure of the objective.
	Bound     int64          `json:"bound"`
	Score     []int64        `json:"score"`
	Variables map[string]int `json:"variables,omitempty"`
	Causes    []string       `json:"causes,omitempty"`
	Configuration
}

func (t *translation) answer(config *solver.Configuration) *Answer {
	a := &Answer{Status: Feasible, Bound: config.Bound + t.offsets[0], Variables: config.Variables}
	if config.Optimal {
		a.Status = Optimal
	}
	for i, score := range config.Score[:len(t.offsets)] {
		a.Score = append(a.Score, score+t.offsets[i])
	}
	a.Bound, a.Version, a.Locations = max(a.Bound, 0), 1, t.locations(config)
	for _, machine := range config.Machines {
		if c := t.classes[machine.Class]; !c.idle {
			a.Cost += c.pool.Cost
		}
	}
	names := t.instanceNames(config, a.Locations)
	a.Components, a.Bindings = make([]Component, 0, len(names)), make([]Binding, len(config.Bindings))
	for i, instance := range config.Instances {
		if s := t.services[instance.Service]; s.of != nil {
			a.Components = append(a.Components, Component{names[i], s.of.Name, s.state.Name, a.Locations[instance.Machine].Name})
		}
	}
	for i, b := range config.Bindings {
		a.Bindings[i] = Binding{b.Requirement, names[b.Requirer], names[b.Provider]}
	}
	if len(t.Start.Bindings) > 0 {
		t.keepBindings(&a.Configuration)
	}
	return a
}

func (t *translation) locations(config *solver.Configuration) []Location {
	locations := make([]Location, len(config.Machines))
	unused := map[*pool]func() (string, bool){}
	rest, counts := config.Instances, make([]int, len(t.services))
	for m, machine := range config.Machines {
		c := t.classes[machine.Class]
		if unused[c.pool] == nil {
			next, stop := iter.Pull(t.machines(c.pool))
			defer stop()
			unused[c.pool] = next
		}
		name, _ := unused[c.pool]()
		locations[m] = Location{Name: name, Repository: c.repository, Resources: c.pool.Resources, Cost: c.pool.Cost}
		for clear(counts); len(rest) > 0 && rest[0].Machine == m; rest = rest[1:] {
			counts[rest[0].Service]++
		}
		if c.installer != nil {
			locations[m].Packages = c.shelf.names(c.installer.choose(counts).Packages)
		}
	}
	return locations
}

// instanceNames lets an instance that stays on its machine keep its name, even in another state.
// New ones are numbered by type, passing over every name that was there at the start.
func (t *translation) instanceNames(config *solver.Configuration, locations []Location) []string {
	names, taken, before := make([]string, len(config.Instances)), map[string]bool{}, map[string][]Component{}
	for _, c := range t.Start.Components {
		taken[c.Name], before[c.Location] = true, append(before[c.Location], c)
	}
	for _, anyState := range []bool{false, true} {
		for i, instance := range config.Instances {
			s, where := t.services[instance.Service], locations[instance.Machine].Name
			j := slices.IndexFunc(before[where], func(c Component) bool {
				return s.of != nil && c.Type == s.of.Name && (anyState || c.State == s.state.Name)
			})
			if j >= 0 && names[i] == "" {
				names[i] = before[where][j].Name
				before[where] = slices.Delete(before[where], j, j+1)
			}
		}
	}
	numbers := map[*Type]int{}
	for i, instance := range config.Instances {
		for of := t.services[instance.Service].of; of != nil && names[i] == ""; {
			numbers[of]++
			if name := of.Name + "-" + strconv.Itoa(numbers[of]); !taken[name] {
				names[i] = name
			}
		}
	}
	return names
}

// keepBindings leaves a port wired as it was at the start, if that still serves every requirer.
func (t *translation) keepBindings(c *Configuration) {
	states := map[string]Ports{}
	for _, i := range c.Components {
		states[i.Name] = t.services[t.service[serviceName(i.Type, i.State)]].state.Ports
	}
	var kept []Binding
	// tally counts bindings whole, by requirer and by provider; short counts by port those still missing.
	tally, short := map[Binding]Arity{}, map[string]int{}
	for _, b := range c.Bindings {
		short[b.Port]++
	}
	for _, b := range t.Start.Bindings {
		requirer, provider := Binding{Port: b.Port, Requirer: b.Requirer}, Binding{Port: b.Port, Provider: b.Provider}
		if tally[b] == 0 && tally[requirer] < states[b.Requirer].Require[b.Port] && tally[provider] < states[b.Provider].Provide[b.Port] {
			tally[b], tally[requirer], tally[provider] = 1, tally[requirer]+1, tally[provider]+1
			kept, short[b.Port] = append(kept, b), short[b.Port]-1
		}
	}
	c.Bindings = append(
		slices.DeleteFunc(c.Bindings, func(b Binding) bool { return short[b.Port] == 0 }),
		slices.DeleteFunc(kept, func(b Binding) bool { return short[b.Port] > 0 })...)
}
