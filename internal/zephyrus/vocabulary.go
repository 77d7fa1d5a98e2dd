package zephyrus

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/spec"
)

// A survey reads a specification before there are classes, to learn which machines and
// repositories it tells apart.
type survey struct{ *translation }

func (s survey) Machines(f spec.Filter) (spec.Pool, error) {
	for _, name := range f.Names {
		s.named[name], s.singled[name] = true, true
	}
	for _, name := range f.Repositories {
		declared := slices.ContainsFunc(s.Start.Locations, func(l Location) bool { return l.Repository == name })
		if s.shelves[name] == nil && !declared {
			return spec.Pool{}, missingRepository(name)
		}
		s.useful[name], s.filtersRepositories = true, true
	}
	if f.Repositories != nil {
		// A machine may also have a reason to leave the repositories that are counted.
		for name := range s.shelves {
			s.useful[name] = true
		}
	}
	return spec.Pool{}, nil
}

func missingRepository(name string) error {
	return fmt.Errorf("there is no repository %q; give it with --repository %s=FILE", name, name)
}

// Machines counts an unused machine under the repository that it declares, unless it is in an idle class.
func (t *translation) Machines(f spec.Filter) (spec.Pool, error) {
	if f.All() {
		return spec.Pool{Size: t.stock}, nil
	}
	named := map[*pool]bool{}
	for _, name := range f.Names {
		if t.poolOf[name] == nil {
			return spec.Pool{}, fmt.Errorf("there is no machine %q; %s", name, diag.Suggest(name, t.someMachines()))
		}
		named[t.poolOf[name]] = true
	}
	inRepositories := func(name string) bool { return f.Repositories == nil || slices.Contains(f.Repositories, name) }
	selected := spec.Pool{Classes: []string{}}
	for i, c := range t.classes {
		if f.Names != nil && !named[c.pool] || !f.Admits(c.pool.Resources) {
			continue
		}
		name := t.problem.Classes[i].Name
		if inRepositories(c.repository) {
			selected.Classes = append(selected.Classes, name)
		}
		if inRepositories(c.pool.Repository) && name == c.pool.classes[0] {
			selected.Drawn, selected.Size = append(selected.Drawn, c.pool.classes...), selected.Size+int64(c.pool.size)
		}
	}
	if slices.Equal(selected.Drawn, selected.Classes) {
		selected.Drawn = nil
	}
	return selected, nil
}

func (t *translation) someMachines() []string {
	var names []string
	for _, l := range t.Start.Locations {
		if l.Count > 0 {
			l.Name += "-1"
		}
		names = append(names, l.Name)
	}
	return names
}

func (t *translation) Variable(name string) error {
	if _, known := t.service[name]; known || t.Universe.Type(name) != nil {
		return fmt.Errorf("%s is a type; write #%s to count its instances", name, name)
	}
	return nil
}

func (t *translation) Count(thing spec.Thing) (solver.Sum, error) {
	if thing.Package != "" {
		return t.countPackage(thing)
	}
	if _, known := t.service[thing.Type]; known {
		return solver.Sum{instances(1, thing.Type)}, nil
	}
	var sum solver.Sum
	for s, service := range t.services {
		name := t.problem.Services[s].Name
		if service.of == nil {
			continue
		}
		if arity, provides := service.state.Provide[thing.Port]; provides && thing.Port != "" {
			sum = append(sum, instances(int64(arity), name))
		} else if thing.Type == service.of.Name {
			sum = append(sum, instances(1, name))
		}
	}
	switch {
	case sum != nil:
		return sum, nil
	case thing.Port == "":
		return nil, fmt.Errorf("the universe has no type %q; %s", thing.Type, diag.Suggest(thing.Type, Map[int](t.service).Keys()))
	}
	if ports := t.Universe.ports(); !slices.Contains(ports, thing.Port) {
		return nil, fmt.Errorf("the universe has no port %q; %s", thing.Port, diag.Suggest(thing.Port, ports))
	}
	return nil, nil
}

func instances(weight int64, service string) solver.Term {
	return solver.Term{Weight: weight, Of: solver.Instances{Service: service}}
}

// countPackage makes a service of a package, so that the solver decides where it goes.
func (t *translation) countPackage(thing spec.Thing) (solver.Sum, error) {
	shelf := t.shelves[thing.Repository]
	if shelf == nil {
		return nil, missingRepository(thing.Repository)
	}
	spelling, err := shelf.spelling(thing.Package)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("(%s, %s)", shelf.name, spelling)
	if _, known := t.service[name]; !known {
		t.useful[shelf.name], t.filtersRepositories = true, true
		t.addService(service{options: map[string][]int{shelf.name: shelf.take(spelling)}},
			solver.Service{Name: name, PerMachine: 1, Needs: [][]string{{repositoryLabel(shelf.name)}}})
	}
	return solver.Sum{instances(1, name)}, nil
}

func (u *Universe) ports() []string {
	var ports []string
	for _, t := range u.Types {
		for _, s := range t.States {
			ports = slices.Concat(ports, s.Provide.Keys(), s.Require.Keys(), s.Conflict)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}
