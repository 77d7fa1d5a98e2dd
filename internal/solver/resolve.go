package solver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxDepth bounds the nesting of a formula.
const maxDepth = 1000

// A resolver turns formulas into clauses. It keeps the first error, and carries on with nonsense.
type resolver struct {
	*index
	depth   int
	err     error
	classes map[string][]int
	sites   map[string][]bool
}

func (r *resolver) fail(err error) { r.err = cmp.Or(r.err, err) }

// clause resolves a formula, which is local if it speaks of one machine.
func (r *resolver) clause(f Formula, local bool) *clause {
	defer func() { r.depth-- }()
	if r.depth++; r.depth > maxDepth {
		r.fail(fmt.Errorf("it is nested more than %d deep", maxDepth))
		return &clause{}
	}
	switch f := f.(type) {
	case All:
		return join(false, r.clauses(f, local)...)
	case Any:
		return join(true, r.clauses(f, local)...)
	case Not:
		return r.clause(f.Formula, local).negated()
	case Compare:
		return r.comparison(f, local)
	}
	r.fail(errors.New("a part of it is not a Compare, All, Any or Not"))
	return &clause{}
}

func (r *resolver) clauses(formulas []Formula, local bool) []*clause {
	clauses := make([]*clause, len(formulas))
	for i, f := range formulas {
		clauses[i] = r.clause(f, local)
	}
	return clauses
}

func (r *resolver) comparison(f Compare, local bool) *clause {
	const limit = MaxWeights * maxInstances
	if f.Value < -limit || f.Value > limit {
		r.fail(fmt.Errorf("it compares with %d, and the limit is %d", f.Value, int64(limit)))
	}
	terms := r.terms(f.Sum, local)
	if r.err != nil {
		return &clause{}
	}
	from := func(n int64) *clause { return newAtom(slices.Clone(terms), n) }
	upTo := func(n int64) *clause { return newAtom(opposite(terms), -n) }
	switch f.Relation {
	case Less:
		return upTo(f.Value - 1)
	case AtMost:
		return upTo(f.Value)
	case Equal:
		return join(false, from(f.Value), upTo(f.Value))
	case AtLeast:
		return from(f.Value)
	case More:
		return from(f.Value + 1)
	case Unequal:
		return join(true, upTo(f.Value-1), from(f.Value+1))
	}
	r.fail(fmt.Errorf("%q is not a relation", f.Relation))
	return &clause{}
}

// terms resolves a sum, with one term for the total of each service.
func (r *resolver) terms(sum Sum, local bool) []term {
	terms := make([]term, 0, len(sum))
	var weights float64
	for _, written := range sum {
		t := r.term(written.Of, local)
		t.weight = written.Weight
		size := max(float64(t.weight), -float64(t.weight))
		if f := t.function; f != nil {
			size *= max(float64(f.High), -float64(f.Low), 1)
		}
		if weights += size; weights > MaxWeights {
			r.fail(fmt.Errorf("its weights add up to more than %d", int64(MaxWeights)))
		}
		if local && (t.on != nil || t.where != nil) {
			r.fail(errors.New("what it says of one machine speaks of other machines"))
		}
		same := -1
		if t.total() {
			same = slices.IndexFunc(terms, func(u term) bool { return u.total() && u.service == t.service })
		}
		if same >= 0 {
			terms[same].weight += t.weight
		} else {
			terms = append(terms, t)
		}
	}
	return slices.DeleteFunc(terms, func(t term) bool { return t.weight == 0 })
}

func (r *resolver) term(q Quantity, local bool) term {
	switch q := q.(type) {
	case Instances:
		return term{service: r.serviceNamed(q.Service), on: r.site(q.On)}
	case Variable:
		return term{service: r.variable(string(q))}
	case Machines:
		if q.Where == nil || local {
			return term{on: r.site(q.On), where: &clause{}}
		}
		return term{on: r.site(q.On), where: r.clause(q.Where, true)}
	case Computed:
		if q.Value == nil || q.Low > q.High {
			r.fail(errors.New("a Computed needs a Value, and a Low that is not above its High"))
		}
		f := &function{q, r.servicesNamed(q.Services), r.servicesNamed(q.Lowering), make([]int, len(q.Services))}
		return term{on: r.site(q.On), function: f}
	}
	r.fail(errors.New("a term is not of Instances, Machines, a Variable or a Computed"))
	return term{}
}

func (r *resolver) serviceNamed(name string) int {
	s, known := r.service[name]
	if !known {
		r.fail(fmt.Errorf("%s is not a service", name))
	}
	return s
}

func (r *resolver) servicesNamed(names []string) []int {
	services := make([]int, len(names))
	for i, name := range names {
		services[i] = r.serviceNamed(name)
	}
	return services
}

// variable returns the service whose number of instances is the variable's value.
func (r *resolver) variable(name string) int {
	i := slices.Index(r.variables, name)
	if i < 0 {
		i, r.variables = len(r.variables), append(r.variables, name)
	}
	return r.realServices + i
}

// site marks the named classes. It is nil if that is all of them.
func (r *resolver) site(names []string) []bool {
	if names == nil {
		return nil
	}
	key := fmt.Sprint(len(names), strings.Join(names, "\x00"))
	if on, known := r.sites[key]; known {
		return on
	}
	if r.classes == nil {
		r.classes, r.sites = map[string][]int{}, map[string][]bool{}
		for c, class := range r.Classes {
			r.classes[class.Name] = append(r.classes[class.Name], c)
		}
	}
	on := make([]bool, len(r.Classes))
	for _, name := range names {
		if r.classes[name] == nil {
			r.fail(fmt.Errorf("%s is not a class", name))
		}
		for _, c := range r.classes[name] {
			on[c] = true
		}
	}
	if slices.Contains(on, false) {
		r.index.sites = append(r.index.sites, on)
	} else {
		on = nil
	}
	r.sites[key] = on
	return on
}
