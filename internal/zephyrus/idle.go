package zephyrus

import "github.com/lipari-deploy/lipari/internal/solver"

// The solver knows only machines that hold something. To let an unused machine change its
// repository for a specification that counts by repository, it holds this placeholder on a class
// that costs nothing and takes nothing else.
const (
	placeholder = "the mark of an unused machine"
	idleLabel   = "nothing on it"
	inUseLabel  = "room for instances"
)

// addPlaceholder comes after every other service.
func (t *translation) addPlaceholder() {
	for i := range t.problem.Services {
		s := &t.problem.Services[i]
		s.Needs = append(s.Needs, []string{inUseLabel})
	}
	for i, c := range t.classes {
		if !c.idle {
			t.problem.Classes[i].Labels = append(t.problem.Classes[i].Labels, inUseLabel)
		}
	}
	t.addService(service{}, solver.Service{Name: placeholder, PerMachine: 1, Needs: [][]string{{idleLabel}}})
}

func (t *translation) addIdleClass(p *pool, repository string) {
	c := solver.Class{Name: p.Name + " unused with " + repositoryLabel(repository), Limit: p.size, Labels: []string{idleLabel}}
	p.classes, t.problem.Classes = append(p.classes, c.Name), append(t.problem.Classes, c)
	t.classes = append(t.classes, &class{pool: p, repository: repository, idle: true})
}
