package zephyrus

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver"
)

// A translation is a problem in the solver's terms, with what is needed to read the answer.
type translation struct {
	Problem
	problem solver.Problem
	// services and classes run parallel to those of problem.
	services []service
	service  map[string]int
	classes  []*class

	pools []*pool
	// poolOf knows every machine but those that a count leaves anonymous, and stock counts them all.
	poolOf map[string]*pool
	stock  int64
	// named marks the machines in at{}, and singled those too that hold an instance.
	named, singled Map[bool]

	shelves    map[string]*shelf
	installers []*installer
	// useful marks the repositories that a machine may have a reason to change to.
	useful              Map[bool]
	filtersRepositories bool
	// offsets has, for each goal, what the solver's score leaves out.
	offsets []int64
}

// A service is a type in one of its states, or without a type a package that the specification
// names, or the placeholder.
type service struct {
	of    *Type
	state *State
	// options lists by repository the packages of which it needs one.
	options map[string][]int
}

func serviceName(typeName, state string) string {
	if state == "" {
		return typeName
	}
	return typeName + ":" + state
}

func translate(ctx context.Context, p Problem) (*translation, error) {
	t := &translation{
		Problem: p, service: map[string]int{}, poolOf: map[string]*pool{}, shelves: map[string]*shelf{},
		named: Map[bool]{}, singled: Map[bool]{}, useful: Map[bool]{},
	}
	for _, r := range p.Universe.Repositories {
		shelf, err := newShelf(r)
		if err != nil {
			return nil, err
		}
		t.shelves[r.Name] = shelf
	}
	for _, l := range p.Start.Locations {
		t.stock += int64(max(l.Count, 1))
	}
	if err := cmp.Or(p.Start.Check(p.Universe), t.addTypes()); err != nil {
		return nil, err
	}
	if err := p.Spec.Survey(survey{t}); err != nil {
		return nil, err
	}
	if err := t.addPools(); err != nil {
		return nil, err
	}
	t.addClasses()
	if slices.ContainsFunc(t.classes, func(c *class) bool { return c.idle }) {
		t.addPlaceholder()
	}
	for _, part := range p.Spec.Conjuncts() {
		formula, err := part.Compile(t)
		if err != nil {
			return nil, err
		}
		t.problem.Rules = append(t.problem.Rules, solver.Rule{Name: fmt.Sprintf("line %d: %s", part.Line(), part), Formula: formula})
	}
	t.addInstallers(ctx)
	return t, t.addGoals()
}

func (t *translation) addService(s service, placed solver.Service) {
	t.service[placed.Name] = len(t.services)
	t.services, t.problem.Services = append(t.services, s), append(t.problem.Services, placed)
}

func (t *translation) addTypes() error {
	for _, name := range t.Universe.Implementation.Keys() {
		if t.Universe.Type(name) == nil {
			return fmt.Errorf("the universe has an implementation of %q, which is not among its types", name)
		}
	}
	for i := range t.Universe.Types {
		of := &t.Universe.Types[i]
		options, err := t.options(of.Name)
		if err != nil {
			return fmt.Errorf("nothing implements %s: %w", of.Name, err)
		}
		var labels []string
		for _, repository := range options.Keys() {
			labels, t.useful[repository] = append(labels, repositoryLabel(repository)), true
		}
		for j := range of.States {
			placed := newService(of, &of.States[j])
			if labels != nil {
				placed.Needs = [][]string{labels}
			}
			t.addService(service{of, &of.States[j], options}, placed)
		}
	}
	return nil
}

// options passes over a missing package as long as the type has another.
func (t *translation) options(typeName string) (Map[[]int], error) {
	options := Map[[]int]{}
	var missing error
	for _, p := range t.Universe.Implementation[typeName] {
		switch shelf := t.shelves[p.Repository]; {
		case shelf == nil:
			missing = missingRepository(p.Repository)
		case shelf.all[p.Package] == nil:
			missing = shelf.lacks(p.Package)
		default:
			options[p.Repository] = append(options[p.Repository], shelf.take(p.Package)...)
		}
	}
	if len(options) > 0 {
		return options, nil
	}
	return nil, missing
}

func newService(of *Type, state *State) solver.Service {
	s := solver.Service{Name: serviceName(of.Name, state.Name), Consumes: of.Consume, Provides: map[string]int{}}
	for port, arity := range state.Provide {
		if s.Provides[port] = int(arity); arity == Infinite {
			s.Provides[port] = solver.Unlimited
		}
	}
	for _, port := range state.Require.Keys() {
		s.Requires = append(s.Requires, solver.Requirement{Name: port, Port: port, Count: int(state.Require[port])})
	}
	for _, port := range state.Conflict {
		s.Conflicts = append(s.Conflicts, solver.Conflict{Port: port})
	}
	return s
}
