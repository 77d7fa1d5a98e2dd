package zephyrus

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/solver"
)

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
