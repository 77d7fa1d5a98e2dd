package zephyrus

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/solver"
)

// A pool is a set of machines that nothing tells apart.
type pool struct {
	// Location is the first of them, or the one with a count that stands for them.
	*Location
	// members names them, unless the location has a count.
	members []string
	size    int
	// held counts by service the instances that each has at the start.
	held map[int]int
	// classes names its classes: one for each repository that its machines may use.
	classes []string
}

// A class is the machines of a pool that use one repository.
type class struct {
	pool       *pool
	repository string
	shelf      *shelf
	installed  []int
	installer  *installer
	// idle machines are unused, and have only changed their repository.
	idle bool
}

// addPools singles out the machines that the specification names or that hold instances, and
// gathers the others.
func (t *translation) addPools() error {
	held := map[string]map[int]int{}
	for _, c := range t.Start.Components {
		if held[c.Location] == nil {
			held[c.Location] = map[int]int{}
		}
		held[c.Location][t.service[serviceName(c.Type, c.State)]]++
		t.singled[c.Location] = true
	}
	numbered := map[string][]string{}
	for _, name := range t.singled.Keys() {
		if stem, number := splitNumber(name); number > 0 {
			numbered[stem] = append(numbered[stem], name)
		}
	}
	alike := map[string]*pool{}
	for i := range t.Start.Locations {
		l := &t.Start.Locations[i]
		if l.Count == 0 {
			t.addMachine(l, held[l.Name], alike)
			continue
		}
		t.addCounted(l, numbered[l.Name], func(one *Location) { t.addMachine(one, held[one.Name], alike) })
	}
	for _, c := range t.Start.Components {
		if t.poolOf[c.Location] == nil {
			return fmt.Errorf("component %q is on %q, which is not among the locations", c.Name, c.Location)
		}
	}
	return nil
}

func (t *translation) addCounted(l *Location, singled []string, add func(*Location)) {
	rest := &pool{Location: l, size: l.Count}
	for _, name := range singled {
		if _, number := splitNumber(name); number <= l.Count {
			one := *l
			one.Name, one.Count = name, 0
			add(&one)
			rest.size--
		}
	}
	if rest.size > 0 {
		t.pools = append(t.pools, rest)
	}
}

func (t *translation) addMachine(l *Location, held map[int]int, alike map[string]*pool) {
	if last := len(t.pools) - 1; last >= 0 && held == nil && !t.named[l.Name] && t.pools[last].takes(l, t.named) {
		t.enrol(t.pools[last], l.Name)
		return
	}
	key := "only " + l.Name
	if !t.named[l.Name] {
		key = fmt.Sprintf("%d %q %#v %q %v", l.Cost, l.Repository, l.Resources, l.Packages, held)
	}
	if alike[key] == nil {
		alike[key] = &pool{Location: l, held: held}
		t.pools = append(t.pools, alike[key])
	}
	t.enrol(alike[key], l.Name)
}

// takes reports whether an empty machine belongs in the pool. It spares a run of equal machines their keys.
func (p *pool) takes(l *Location, named Map[bool]) bool {
	return p.Count == 0 && p.held == nil && !named[p.Name] && p.Cost == l.Cost && p.Repository == l.Repository &&
		slices.Equal(p.Packages, l.Packages) && maps.Equal(p.Resources, l.Resources)
}

func (t *translation) enrol(p *pool, machine string) {
	p.members, p.size, t.poolOf[machine] = append(p.members, machine), p.size+1, p
}

// machines names those of a pool, in the order of use.
func (t *translation) machines(p *pool) iter.Seq[string] {
	if p.Count == 0 {
		return slices.Values(p.members)
	}
	return func(yield func(string) bool) {
		for n := 1; n <= p.Count; n++ {
			if name := p.Name + "-" + strconv.Itoa(n); !t.singled[name] && !yield(name) {
				return
			}
		}
	}
}

func repositoryLabel(name string) string { return "repository " + name }

// addClasses lets a machine take any repository that is of use, preferring the one that it declares.
func (t *translation) addClasses() {
	useful := t.useful.Keys()
	t.problem.Classes, t.classes = make([]solver.Class, 0, len(t.pools)), make([]*class, 0, len(t.pools))
	var repositories []string
	for _, p := range t.pools {
		repositories = slices.DeleteFunc(append(repositories[:0], useful...), func(r string) bool { return r == p.Repository })
		if len(repositories) == 0 || t.useful[p.Repository] || t.filtersRepositories || len(p.Packages) > 0 {
			repositories = slices.Insert(repositories, 0, p.Repository)
		}
		for _, repository := range repositories {
			c := solver.Class{Name: p.Name, Cost: p.Cost, Limit: p.size, Resources: p.Resources}
			if repository != "" {
				c.Labels = []string{repositoryLabel(repository)}
			}
			if len(repositories) > 1 {
				c.Name += " with " + cmp.Or(strings.Join(c.Labels, ""), "no repository")
			}
			if t.Objective == Conservative {
				c.Cost = 1
			}
			p.classes, t.problem.Classes = append(p.classes, c.Name), append(t.problem.Classes, c)
			t.classes = append(t.classes, &class{pool: p, repository: repository, shelf: t.shelves[repository]})
			if t.filtersRepositories && repository != p.Repository {
				t.addIdleClass(p, repository)
			}
		}
		if len(repositories) > 1 {
			used := solver.Sum{{Weight: 1, Of: solver.Machines{On: p.classes}}}
			t.problem.Rules = append(t.problem.Rules, solver.Rule{
				Name:    fmt.Sprintf("a machine has one repository, and those like %s number %d", p.Name, p.size),
				Formula: solver.Compare{Sum: used, Relation: solver.AtMost, Value: int64(p.size)},
			})
		}
	}
}
