package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/packing"
)

// Solve returns the configuration of least cost, then fewest machines, then fewest instances,
// or else the best by the problem's Goals.
//
// Machines of classes with Holds come first, then the others, each in the order of their classes.
// Instances are in order of machine, then service; bindings in order of requirer, requirement and
// provider. A binding stays on its machine where capacity allows, and otherwise goes to the least
// loaded provider. An instance may bind to itself.
//
// If the problem has no answer, the error is an *Infeasible. If ctx ends first, Solve returns the
// best answer so far, with Optimal false, or else the context's error.
//
// An answer has at most a million instances of a thousand services. A cost, and what an instance
// consumes of a resource, is at most 10^12. A port that is required both locally and not must have
// Unlimited capacity. Services whose requirements multiply each other in a circle need a bound:
// a Max, a PerMachine or a resource.
func Solve(ctx context.Context, p Problem) (*Configuration, error) {
	config, err := solve(ctx, p)
	if errors.Is(err, packing.ErrInfeasible) {
		return nil, explain(ctx, p)
	}
	if err != nil && !errors.Is(err, ctx.Err()) {
		return nil, fmt.Errorf("cannot place services: %w", err)
	}
	return config, err
}

func solve(ctx context.Context, p Problem) (*Configuration, error) {
	if err := cmp.Or(validate(p), ctx.Err()); err != nil {
		return nil, err
	}
	x, err := newIndex(p)
	if err != nil {
		return nil, err
	}
	if err := x.validateSizes(); err != nil {
		return nil, err
	}
	if config := solveIgnoringStock(ctx, x); config != nil {
		return config, nil
	}
	c, err := compile(x)
	if err != nil {
		return nil, err
	}
	solution, err := packing.Solve(ctx, &c.model)
	if err != nil {
		return nil, err
	}
	return c.configuration(solution), nil
}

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
