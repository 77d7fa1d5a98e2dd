package spec

import "github.com/lipari-deploy/lipari/internal/solver"

// Names says what the names in a specification stand for. Compile gives each error its position.
type Names interface {
	// Count returns a sum of solver.Instances, with no On.
	Count(Thing) (solver.Sum, error)
	Machines(Filter) (Pool, error)
	// Variable returns an error to refuse a bare name.
	Variable(name string) error
}

// A Thing is what # counts. It sets one of Type, Port, and Repository with Package.
type Thing struct {
	// Type is as written: "Type" or "Type:State".
	Type string
	// Port begins with @.
	Port                string
	Repository, Package string
}

// A Filter selects machines. The zero value selects all.
type Filter struct {
	// Names are those of at{}, which has no other filter.
	Names        []string
	Limits       []Limit
	Repositories []string
}

// A Limit asks for an amount of a resource.
type Limit struct {
	Resource string
	Relation solver.Relation
	Amount   int64
}

// All reports whether the filter selects every machine.
func (f Filter) All() bool { return f.Names == nil && f.Limits == nil && f.Repositories == nil }

// Admits reports whether a machine with these resources keeps the filter's limits.
func (f Filter) Admits(resources map[string]int64) bool {
	for _, limit := range f.Limits {
		if !related(resources[limit.Resource], limit.Relation, limit.Amount) {
			return false
		}
	}
	return true
}

func related(a int64, relation solver.Relation, b int64) bool {
	switch {
	case a < b:
		return relation == solver.Less || relation == solver.AtMost || relation == solver.Unequal
	case a > b:
		return relation == solver.More || relation == solver.AtLeast || relation == solver.Unequal
	}
	return relation == solver.Equal || relation == solver.AtMost || relation == solver.AtLeast
}

// A Pool is a set of machines.
type Pool struct {
	// Classes is nil for all classes, and empty for none.
	Classes []string
	// Size counts machines that exist even when unused, and are then judged as empty. If it is 0,
	// only machines in use are judged.
	Size int64
	// Drawn names the classes whose machines come out of Size, if those are not just Classes.
	Drawn []string
}
