package solver

import (
	"errors"
	"fmt"
	"slices"
)

// statements are the formulas and goals of a problem, sorted by the cheapest way to keep them.
type statements struct {
	// A variable is a service of its own, on machines of a class of their own that cost nothing.
	// These come after the real services and classes.
	variables                 []string
	realServices, realClasses int
	// sites lists the sets of classes that the formulas tell from the others.
	sites [][]bool

	limits []limits
	apart  [][2]int
	// everywhere and global hold what is left, about each machine and about the whole answer.
	everywhere []localClause
	global     []*clause
	// goals has the terms of each of Problem.Goals.
	goals [][]term
}

// limits bound a service's total, and its number on one machine.
type limits struct{ least, most, perMachine int }

// A localClause holds of each machine in use of some classes.
type localClause struct {
	*clause
	on []bool
}

func (x *index) isVariable(s int) bool { return s >= x.realServices }

// gatherStatements resolves the formulas and goals.
func (x *index) gatherStatements() error {
	x.realServices, x.realClasses = len(x.Services), len(x.Classes)
	r := &resolver{index: x}
	var clauses []*clause
	for _, rule := range x.Rules {
		if rule.Formula == nil {
			continue
		}
		if clauses = append(clauses, r.clause(rule.Formula, false).conjuncts()...); r.err != nil {
			return fmt.Errorf("rule %q: %w", rule.Name, r.err)
		}
	}
	for i, goal := range x.Goals {
		terms := r.terms(goal.Sum, false)
		if goal.Cost && (len(goal.Sum) > 0 || x.costGoal() != i) {
			r.fail(errors.New("the cost is a goal by itself, and only once"))
		}
		if slices.ContainsFunc(terms, func(t term) bool { return t.where != nil && x.variablesOf(t.where) != nil }) {
			r.fail(errors.New("it counts machines by a variable"))
		}
		if x.goals = append(x.goals, terms); r.err != nil {
			return fmt.Errorf("goal %d: %w", i+1, r.err)
		}
	}
	x.addVariables()
	x.leaders = make([][]int, len(x.Services))
	for _, s := range x.Services {
		x.limits = append(x.limits, limits{s.Min, orNoBound(s.Max), orNoBound(s.PerMachine)})
	}
	for _, c := range clauses {
		x.sortGlobal(c)
	}
	return inRange("the number of services and variables", len(x.Services), maxServices)
}

// costGoal is the place of the cost among the goals, or -1.
func (x *index) costGoal() int {
	return slices.IndexFunc(x.Goals, func(g Goal) bool { return g.Cost })
}

func (x *index) addVariables() {
	if len(x.variables) == 0 {
		return
	}
	x.Services, x.Classes = slices.Clip(x.Services), append(slices.Clip(x.Classes), Class{})
	for range x.variables {
		x.Services = append(x.Services, Service{Max: MaxVariable, PerMachine: 1})
	}
}

func (x *index) variablesOf(local *clause) []int {
	services := local.services()
	if i := slices.IndexFunc(services, x.isVariable); i >= 0 {
		return services[i:]
	}
	return nil
}

func clamp(n int64) int { return int(max(min(n, maxInstances+1), -1)) }

func (x *index) sortGlobal(c *clause) {
	if t, least, ok := c.single(); ok {
		if l := &x.limits[t.service]; t.weight > 0 {
			l.least = max(l.least, clamp(least))
		} else {
			l.most = min(l.most, clamp(-least))
		}
		return
	}
	countsOther := func(t term) bool { return t.weight > 0 || t.where == nil || x.variablesOf(t.where) != nil }
	if c.atom == nil || c.atom.least != 0 || slices.ContainsFunc(c.atom.terms, countsOther) {
		x.global = append(x.global, c)
		return
	}
	for _, t := range c.atom.terms {
		for _, local := range t.where.negated().conjuncts() {
			if t.on != nil || !x.sortLocal(local) {
				x.everywhere = append(x.everywhere, localClause{local, t.on})
			}
		}
	}
}

// sortLocal recognises a bound per machine, two services apart, and one that follows another.
func (x *index) sortLocal(c *clause) bool {
	if t, least, ok := c.single(); ok && t.weight < 0 {
		x.limits[t.service].perMachine = min(x.limits[t.service].perMachine, clamp(-least))
		return true
	}
	var absent, present []int
	for _, part := range c.parts {
		switch t, least, ok := part.single(); {
		case ok && t.weight < 0 && least == 0:
			absent = append(absent, t.service)
		case ok && t.weight > 0 && least == 1:
			present = append(present, t.service)
		}
	}
	switch {
	case len(c.parts) != 2:
		return false
	case len(absent) == 2:
		x.apart = append(x.apart, [2]int(absent))
	case len(absent) != 1 || len(present) != 1:
		return false
	case absent[0] != present[0]:
		x.leaders[present[0]] = append(x.leaders[present[0]], absent[0])
	}
	return true
}
