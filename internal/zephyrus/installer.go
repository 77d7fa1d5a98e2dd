package zephyrus

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/zephyrus/internal/install"
)

// An installer chooses the packages for what the solver puts on a machine of some classes.
// The solver itself places only the packages that the specification names.
type installer struct {
	ctx     context.Context
	shelf   *shelf
	classes []string
	// needs lists sets of packages, and need gives each service's place there, or -1.
	needs [][]int
	need  []int
	// named gives, by service, the package that it stands for, or -1.
	named     []int
	installed []int
	// room, and uses by service, are nil unless packages take resources.
	room []int64
	uses [][]int64

	results map[string]*install.Result
	key     []byte
	// everything serves any machine, if it is set.
	everything *install.Result
	// unproved means that the time limit cut a search short.
	unproved bool
}

// addInstallers shares an installer among the classes for which it would say the same.
func (t *translation) addInstallers(ctx context.Context) {
	for _, c := range t.classes {
		if c.shelf != nil && t.Objective == Conservative && c.shelf.name == c.pool.Repository {
			c.installed = c.shelf.take(c.pool.Packages...)
			slices.Sort(c.installed)
			c.installed = slices.Compact(c.installed)
		}
	}
	resources, known := t.sealShelves(), map[string]*installer{}
	for i, c := range t.classes {
		if c.shelf == nil || len(c.shelf.reached) == 0 {
			continue
		}
		var room []int64
		if c.shelf.consuming {
			room = amounts(c.pool.Resources, resources)
		}
		key := fmt.Sprint(room, c.installed, c.shelf.name)
		if known[key] == nil {
			known[key] = &installer{ctx: ctx, shelf: c.shelf, installed: c.installed, room: room, results: map[string]*install.Result{}}
			known[key].learn(t.services, resources)
			t.installers = append(t.installers, known[key])
		}
		c.installer = known[key]
		c.installer.classes = append(c.installer.classes, t.problem.Classes[i].Name)
	}
	for _, in := range t.installers {
		if in.everything == nil {
			t.problem.Rules = append(t.problem.Rules, in.rule(t.problem.Services))
		}
	}
}

// sealShelves returns the resources that packages take.
func (t *translation) sealShelves() []string {
	taken := Map[bool]{}
	for _, s := range t.shelves {
		s.seal(taken)
	}
	resources := taken.Keys()
	for _, s := range t.shelves {
		s.weigh(resources)
	}
	return resources
}

func (in *installer) learn(services []service, resources []string) {
	easy := in.room == nil
	for _, s := range services {
		options, need, named := s.options[in.shelf.name], -1, -1
		if len(options) > 0 {
			if need = slices.IndexFunc(in.needs, func(n []int) bool { return slices.Equal(n, options) }); need < 0 {
				need, in.needs = len(in.needs), append(in.needs, options)
			}
			if s.of == nil {
				named, easy = options[0], false
			}
		}
		in.need, in.named = append(in.need, need), append(in.named, named)
		if in.room != nil && s.of != nil {
			in.uses = append(in.uses, amounts(s.of.Consume, resources))
		}
	}
	if easy {
		if all := in.choose(slices.Repeat([]int{1}, len(services))); all.Found {
			in.everything = all
		}
	}
}

// choose is given the count of each service on one machine.
func (in *installer) choose(counts []int) *install.Result {
	in.key = append(in.key[:0], make([]byte, len(in.needs))...)
	for s, count := range counts {
		if count > 0 && in.need[s] >= 0 {
			in.key[in.need[s]] |= 1
			if in.named[s] >= 0 {
				in.key[in.need[s]] |= 2
			}
		}
	}
	room := slices.Clone(in.room)
	for r := range room {
		for s, uses := range in.uses {
			room[r] -= uses[r] * int64(counts[s])
		}
		in.key = binary.AppendVarint(in.key, room[r])
	}
	result := in.results[string(in.key)]
	if result == nil {
		result = in.search(counts, room)
		in.results[string(in.key)] = result
	}
	return result
}

func (in *installer) search(counts []int, room []int64) *install.Result {
	request := install.Request{Installed: in.installed, Room: room}
	for s, count := range counts {
		if count > 0 && in.need[s] >= 0 {
			request.Needs = append(request.Needs, in.needs[in.need[s]])
		} else if in.named[s] >= 0 {
			request.Forbidden = append(request.Forbidden, in.named[s])
		}
	}
	result := install.Solve(in.ctx, in.shelf.packages, request)
	if in.unproved = in.unproved || !result.Proved; !result.Found && in.everything != nil {
		return in.everything
	}
	return &result
}

// computed is a function of the choice of packages that only gets worse as a machine holds more instances.
func (in *installer) computed(services []solver.Service, low, high int, value func(*install.Result) int) solver.Computed {
	c := solver.Computed{Low: int64(low), High: int64(high)}
	for s, service := range services {
		if c.Services = append(c.Services, service.Name); in.named[s] >= 0 {
			c.Lowering = append(c.Lowering, service.Name)
		}
	}
	c.Value = func(counts []int) int64 { return int64(min(value(in.choose(counts)), high)) }
	return c
}

func (in *installer) rule(services []solver.Service) solver.Rule {
	obstacles := in.computed(services, 0, 1, func(r *install.Result) int {
		if r.Found {
			return 0
		}
		return 1
	})
	return solver.Rule{
		Name:    fmt.Sprintf("the dependencies, conflicts and sizes of the packages in %s", in.shelf.name),
		Formula: solver.Everywhere(solver.Compare{Sum: solver.Sum{{Weight: 1, Of: obstacles}}, Relation: solver.AtMost}, in.classes...),
	}
}

// changes counts packages added and removed, less what would be removed if the machine went unused.
func (in *installer) changes(services []solver.Service) solver.Term {
	before := len(in.installed)
	c := in.computed(services, -before, len(in.shelf.packages), func(r *install.Result) int { return r.Changes - before })
	c.On = in.classes
	return solver.Term{Weight: 1, Of: c}
}
