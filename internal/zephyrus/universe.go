package zephyrus

import (
	"errors"
	"fmt"
	"slices"
)

// A Universe lists the component types and the packages that implement them.
// It marshals in the stateful dialect.
type Universe struct {
	Version        int                `json:"version"`
	Types          []Type             `json:"component_types"`
	Implementation Map[[]PackageName] `json:"implementation,omitempty"`
	Repositories   []Repository       `json:"repositories,omitempty"`
}

// A Type is a component. One that was read without a lifecycle has one initial state, whose name is empty.
type Type struct {
	Name    string     `json:"name"`
	Consume Map[int64] `json:"consume,omitempty"`
	States  []State    `json:"states"`
}

// A State is a stage in the life of a type.
type State struct {
	Name       string   `json:"name"`
	Initial    bool     `json:"initial,omitempty"`
	Final      bool     `json:"final,omitempty"`
	Successors []string `json:"successors,omitempty"`
	Ports
}

// Ports are what a state offers to, asks of and forbids in others.
type Ports struct {
	Provide  Map[Arity] `json:"provide,omitempty"`
	Require  Map[Arity] `json:"require,omitempty"`
	Conflict []string   `json:"conflict,omitempty"`
}

// A Repository is a set of packages. A machine uses one.
type Repository struct {
	Name     string    `json:"name"`
	Packages []Package `json:"packages"`
	// byName is set by check.
	byName map[string]*Package
}

// A Package needs one package of each list in Depend, and none of Conflict.
type Package struct {
	Name     string     `json:"name"`
	Depend   [][]string `json:"depend,omitempty"`
	Conflict []string   `json:"conflict,omitempty"`
	Consume  Map[int64] `json:"consume,omitempty"`
}

// ReadUniverse reads a universe in any dialect.
func ReadUniverse(path string) (*Universe, error) { return read("universe", path, ParseUniverse) }

// ParseUniverse is ReadUniverse for text in memory.
func ParseUniverse(data []byte) (*Universe, error) {
	var file struct {
		Universe
		Types []struct {
			Type
			Ports
		} `json:"component_types"`
		Locations []struct{} `json:"locations"`
	}
	if err := decode(data, &file); err != nil {
		return nil, err
	}
	if file.Types == nil && file.Locations != nil {
		return nil, errors.New("it has locations and no component_types, so it is a configuration")
	}
	u := &file.Universe
	for _, t := range file.Types {
		if len(t.States) == 0 {
			t.States = []State{{Initial: true, Ports: t.Ports}}
		} else if len(t.Provide)+len(t.Require)+len(t.Conflict) > 0 {
			return nil, fmt.Errorf("type %q has states, so its ports belong in them", t.Name)
		}
		u.Types = append(u.Types, t.Type)
	}
	return u, u.check()
}

// ReadRepository reads a list of packages.
func ReadRepository(name, path string) (Repository, error) {
	return read("repository", path, func(data []byte) (Repository, error) {
		r := Repository{Name: name}
		if err := decode(data, &r.Packages); err != nil {
			return r, err
		}
		err := r.check()
		return r, err
	})
}

// AddRepository adds a repository, in place of any of the same name.
func (u *Universe) AddRepository(r Repository) {
	u.Repositories = append(slices.DeleteFunc(u.Repositories, func(old Repository) bool { return old.Name == r.Name }), r)
}

// Type returns the type of that name, or nil.
func (u *Universe) Type(name string) *Type {
	if i := slices.IndexFunc(u.Types, func(t Type) bool { return t.Name == name }); i >= 0 {
		return &u.Types[i]
	}
	return nil
}

// State returns the state of that name, or nil.
func (t *Type) State(name string) *State {
	if i := slices.IndexFunc(t.States, func(s State) bool { return s.Name == name }); i >= 0 {
		return &t.States[i]
	}
	return nil
}

func (u *Universe) check() error {
	types, repositories := names{}, names{}
	for _, t := range u.Types {
		if err := errors.Join(types.declare("type", t.Name), checkAmounts("type "+t.Name, t.Consume), t.checkStates()); err != nil {
			return err
		}
	}
	for i := range u.Repositories {
		r := &u.Repositories[i]
		if err := errors.Join(repositories.declare("repository", r.Name), r.check()); err != nil {
			return err
		}
	}
	return checkVersion(u.Version)
}

func (t *Type) checkStates() error {
	states, initial := names{}, 0
	for _, s := range t.States {
		if len(t.States) > 1 || s.Name != "" {
			if err := states.declare("state", s.Name); err != nil {
				return fmt.Errorf("in type %q, %w", t.Name, err)
			}
		}
		if s.Initial {
			initial++
		}
	}
	for _, s := range t.States {
		for _, next := range s.Successors {
			if !states[next] {
				return fmt.Errorf("state %q of type %q leads to %q, which is not one of its states", s.Name, t.Name, next)
			}
		}
	}
	if initial != 1 {
		return fmt.Errorf("type %q has %d initial states, and needs one", t.Name, initial)
	}
	return nil
}

func (r *Repository) check() error {
	r.byName = make(map[string]*Package, len(r.Packages))
	for i := range r.Packages {
		p := &r.Packages[i]
		if r.byName[p.Name] = p; p.Name == "" || len(r.byName) <= i {
			return fmt.Errorf("in repository %q, package %d has no name of its own: %q", r.Name, i+1, p.Name)
		}
		if err := checkAmounts(p.Name, p.Consume); err != nil {
			return fmt.Errorf("in repository %q, %w", r.Name, err)
		}
	}
	return nil
}
