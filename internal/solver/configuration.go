package solver

import (
	"cmp"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/packing"
)

// A loadedMachine is a member of a class with its pattern.
type loadedMachine struct {
	class   int
	pattern *packing.Pattern
}

func (c *compiled) configuration(solution *packing.Solution) *Configuration {
	config := &Configuration{Optimal: solution.Optimal}
	members := make([][]int, len(c.model.Items))
	for s, item := range c.item {
		members[item] = append(members[item], s)
	}
	uses := slices.DeleteFunc(slices.Clone(solution.Uses), func(u packing.Use) bool { return c.model.Kinds[u.Pattern.Kind].Virtual })
	for m, machine := range c.deal(uses) {
		config.Machines = append(config.Machines, Machine{Class: machine.class})
		config.Cost += c.Classes[machine.class].Cost
		first := len(config.Instances)
		for _, part := range machine.pattern.Parts {
			for _, s := range slices.Repeat(members[part.Item], part.Count) {
				config.Instances = append(config.Instances, Instance{Service: s, Machine: m})
			}
		}
		slices.SortFunc(config.Instances[first:], func(a, b Instance) int { return a.Service - b.Service })
	}
	c.score(config, solution)
	config.Bindings = c.bind(config.Instances)
	return config
}

// score fills in the variables, the goals and the bound.
func (c *compiled) score(config *Configuration, solution *packing.Solution) {
	if len(c.variables) > 0 {
		config.Variables = map[string]int{}
	}
	for i, name := range c.variables {
		config.Variables[name] = int(solution.Total(c.sum(c.realServices + i)))
	}
	for i, goal := range c.Goals {
		if goal.Cost {
			config.Score = append(config.Score, config.Cost)
		} else {
			config.Score = append(config.Score, solution.Total(c.form(c.goals[i], nil)))
		}
	}
	if config.Bound = config.Cost - solution.Gap; len(c.Goals) > 0 {
		config.Bound = config.Score[0] - solution.Gap
	}
}

// deal hands the patterns of each kind out to its classes, filling the earlier class first.
func (c *compiled) deal(uses []packing.Use) []loadedMachine {
	slices.SortFunc(uses, func(a, b packing.Use) int {
		return slices.CompareFunc(a.Pattern.Parts, b.Pattern.Parts, func(p, q packing.Part) int {
			return cmp.Or(p.Item-q.Item, q.Count-p.Count)
		})
	})
	left, rank := slices.Clone(c.stocks), make([]int, len(c.Classes))
	for _, i := range c.contenders {
		if rank[i] = len(c.Classes) + i; c.Classes[i].running() {
			rank[i] = i
		}
	}
	var machines []loadedMachine
	queues := slices.Clone(c.classes)
	for _, use := range uses {
		queue := &queues[use.Pattern.Kind]
		for range use.Machines {
			class := (*queue)[0]
			machines = append(machines, loadedMachine{class, use.Pattern})
			if left[class]--; left[class] == 0 {
				*queue = (*queue)[1:]
			}
		}
	}
	slices.SortStableFunc(machines, func(a, b loadedMachine) int { return rank[a.class] - rank[b.class] })
	return machines
}
