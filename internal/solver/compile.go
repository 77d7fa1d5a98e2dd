package solver

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/packing"
)

// A compiled problem is a model, and what is needed to read its solution.
type compiled struct {
	*ranges
	model packing.Model
	// item gives the model's item for each service.
	item []int
	// classes lists, for each kind of the model, the classes that it stands for.
	classes [][]int
}

// compile returns packing.ErrInfeasible if it already sees that there is no answer.
func compile(x *index) (*compiled, error) {
	c := &compiled{ranges: newRanges(x)}
	c.model.Machines = c.machines
	c.addItems()
	if slices.ContainsFunc(c.model.Items, func(item packing.Item) bool { return item.Min > item.Max }) || !c.addKinds() {
		return nil, packing.ErrInfeasible
	}
	c.addRules()
	c.addStatements()
	for s := range x.Services {
		c.addConflicts(s)
		c.addThrift(s)
	}
	for _, p := range x.ports {
		if p.local {
			c.addLocalPort(p)
		} else {
			c.addGlobalPort(p)
		}
	}
	return c, c.checkBounded()
}

func (c *compiled) addItems() {
	var items int
	c.item, items = c.mergeServices()
	c.model.Items = make([]packing.Item, items)
	for s := range c.Services {
		item := &c.model.Items[c.item[s]]
		if item.Uses == nil {
			item.Max, item.Uses = maxInstances, make([]int64, max(len(c.resources), 1))
		}
		if !c.isVariable(s) {
			item.Weight++
		}
		item.Min, item.Max = max(item.Min, c.least[s]), min(item.Max, c.most[s])
		for r, use := range c.uses[s] {
			item.Uses[r] += use
		}
	}
}

// tally reads counts of items as counts of services.
func (c *compiled) tally(counts []int) tally {
	return func(s int) int { return counts[c.item[s]] }
}

// keepApart keeps two different services off each other's machines.
func (c *compiled) keepApart(s, t int) {
	a, b := c.item[s], c.item[t]
	if a == b {
		c.model.Items[a].Max = 0
		return
	}
	if items := c.model.Items; !slices.Contains(items[a].Excludes, b) {
		items[a].Excludes, items[b].Excludes = append(items[a].Excludes, b), append(items[b].Excludes, a)
	}
}

func (c *compiled) items(services []int) []int {
	items := make([]int, len(services))
	for i, s := range services {
		items[i] = c.item[s]
	}
	return items
}

func (c *compiled) addCheck(services []int, allows func(counts, least []int) bool) {
	c.model.Checks = append(c.model.Checks, packing.Check{Items: c.items(services), Allows: allows})
}

func (c *compiled) addRules() {
	for _, rule := range c.Rules {
		for i, name := range rule.Apart {
			for _, other := range rule.Apart[:i] {
				c.keepApart(c.service[name], c.service[other])
			}
		}
	}
	for s, leaders := range c.leaders {
		for _, leader := range leaders {
			if a, b := c.item[leader], c.item[s]; a != b {
				c.addCheck([]int{leader, s}, func(counts, _ []int) bool { return counts[a] == 0 || counts[b] > 0 })
			}
		}
	}
}

// addConflicts excludes other services. The ranges already keep a service from meeting itself.
func (c *compiled) addConflicts(s int) {
	for _, conflict := range c.Services[s].Conflicts {
		for _, q := range c.providers[conflict.Port] {
			if q.service == s {
				continue
			}
			c.keepApart(s, q.service)
			if !conflict.Local {
				c.addImplication(s, atMost(c.sum(q.service), 0))
			}
		}
	}
}

// addThrift drops the patterns in which a service that only serves its own machine has nothing to serve.
func (c *compiled) addThrift(s int) {
	item := c.item[s]
	if c.model.Items[item].Weight > 1 || c.wantedAnywhere(s) > 0 || c.wants[s].tied() {
		return
	}
	scope := append(c.causes(s), s)
	for _, role := range c.roles[s] {
		if role.local {
			scope = append(scope, role.requirers()...)
		}
	}
	c.addCheck(scope, func(counts, least []int) bool {
		return counts[item] <= least[item] || counts[item] <= c.wantedBeside(s, c.tally(counts))
	})
}

func (c *compiled) addLocalPort(p *port) {
	c.addCheck(append(p.requirers(), p.providerServices()...), func(counts, _ []int) bool {
		return p.bindable(c.tally(counts))
	})
}
