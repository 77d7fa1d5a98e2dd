package solver

import (
	"fmt"
	"math"
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/packing"
)

// addStatements turns the formulas and goals into checks, rows and choices.
func (c *compiled) addStatements() {
	for _, pair := range c.apart {
		c.keepApart(pair[0], pair[1])
	}
	for _, local := range c.everywhere {
		var counts []int
		count := func(s int) int { return counts[c.item[s]] }
		c.addCheck(local.services(), func(held, _ []int) bool {
			counts = held
			return local.holds(count)
		})
		c.model.Checks[len(c.model.Checks)-1].PerKind = c.perKind(local.on, 1)
	}
	for _, global := range c.global {
		if global.atom != nil && c.variablesWithin(global.atom) == nil {
			c.model.Rows = append(c.model.Rows, c.row(global.atom, nil))
		} else {
			c.model.Choices = append(c.model.Choices, c.choice(global))
		}
	}
	if len(c.Goals) > 0 {
		c.model.Order = &packing.Order{}
	}
	for i, goal := range c.goals {
		switch order := c.model.Order; {
		case c.Goals[i].Cost:
			order.Priced = true
		case order.Priced:
			order.After = append(order.After, c.form(goal, nil))
		default:
			order.Before = append(order.Before, c.form(goal, nil))
		}
	}
}

// perKind gives the weight to the kinds of the marked classes.
func (c *compiled) perKind(on []bool, weight int64) []int64 {
	weights := make([]int64, len(c.classes))
	for k, classes := range c.classes {
		if classes[0] < c.realClasses && (on == nil || on[classes[0]]) {
			weights[k] = weight
		}
	}
	return weights
}

// form adds up terms, given by service the values of the variables that they apply to each machine.
func (c *compiled) form(terms []term, values map[int]int) *packing.Form {
	form := c.sum()
	for _, t := range terms {
		switch {
		case t.total():
			form.PerItem[c.item[t.service]] += t.weight
		case t.where == nil || !t.where.constant():
			form.Extras = append(form.Extras, packing.Extra{Measure: c.measure(t, values), PerKind: c.perKind(t.on, t.weight)})
		case !t.where.any:
			weights := c.perKind(t.on, t.weight)
			for k, weight := range form.PerKind {
				weights[k] += weight
			}
			form.PerKind = weights
		}
	}
	return form
}

func (c *compiled) measure(t term, values map[int]int) *packing.Measure {
	var counts []int
	count := func(s int) int {
		if c.isVariable(s) {
			return values[s]
		}
		return counts[c.item[s]]
	}
	m := &packing.Measure{Width: len(c.model.Items), Value: func(held []int) int64 {
		counts = held
		return t.onOne(count)
	}}
	switch {
	case t.function != nil:
		m.Items, m.Low, m.High = c.items(t.function.services), t.function.Low, t.function.High
		m.Rising = len(t.function.lowering) == 0
	case t.where != nil:
		m.Items, m.High = c.items(slices.DeleteFunc(t.where.services(), c.isVariable)), 1
	default:
		m.Items, m.High, m.Rising = []int{c.item[t.service]}, int64(c.perMachine[t.service]), true
	}
	return m
}

// row starts with a positive weight, so that the two sides of an equation share one form.
func (c *compiled) row(a *atom, values map[int]int) packing.Row {
	if a.terms[0].weight < 0 {
		return packing.Row{Form: c.form(opposite(a.terms), values), Low: -packing.Unbounded, High: -a.least}
	}
	return packing.Row{Form: c.form(a.terms, values), Low: a.least, High: packing.Unbounded}
}

// variablesWithin lists the variables by which an atom counts machines.
func (c *compiled) variablesWithin(a *atom) []int {
	var variables []int
	for _, t := range a.terms {
		if t.where != nil {
			variables = append(variables, c.variablesOf(t.where)...)
		}
	}
	slices.Sort(variables)
	return slices.Compact(variables)
}

// choice keeps a clause lazily: rows are added only in the branches where a point breaks it.
func (c *compiled) choice(global *clause) packing.Choice {
	if global.atom != nil {
		return c.atomChoice(global.atom)
	}
	parts := make([]packing.Choice, len(global.parts))
	for i, part := range global.parts {
		parts[i] = c.choice(part)
	}
	return func(p packing.Point) (all [][]packing.Row, kept bool) {
		for _, part := range parts {
			alternatives, kept := part(p)
			if kept == global.any {
				return alternatives, kept
			}
			all = append(all, alternatives...)
		}
		return all, !global.any
	}
}

// atomChoice is linear once the variables within the atom are fixed, so it offers either their
// present values with that row, or other values.
func (c *compiled) atomChoice(a *atom) packing.Choice {
	variables, rows := c.variablesWithin(a), map[string]packing.Row{}
	if variables == nil {
		row := c.row(a, nil)
		only := [][]packing.Row{{row}}
		return func(p packing.Point) ([][]packing.Row, bool) {
			if p.Keeps(row) {
				return nil, true
			}
			return only, false
		}
	}
	return func(p packing.Point) ([][]packing.Row, bool) {
		values := map[int]int{}
		var fixed []packing.Row
		var others [][]packing.Row
		for _, s := range variables {
			form := c.sum(s)
			top := c.saturation(a, s)
			values[s] = min(int(math.Round(p.Value(form))), top)
			others = append(others, append(slices.Clip(fixed), atMost(form, values[s]-1)))
			if values[s] < top {
				others = append(others, append(slices.Clip(fixed), atLeast(form, values[s]+1)))
				fixed = append(fixed, atMost(form, values[s]))
			}
			fixed = append(fixed, atLeast(form, values[s]))
		}
		key := fmt.Sprint(values)
		if rows[key].Form == nil {
			rows[key] = c.row(a, values)
		}
		if p.Keeps(rows[key]) {
			return nil, true
		}
		return append([][]packing.Row{append(fixed, rows[key])}, others...), false
	}
}

// saturation is a value from which a variable outweighs all that it is compared with within an
// atom, so that larger values make no difference there.
func (c *compiled) saturation(outer *atom, variable int) int {
	var top int64
	visit := func(a *atom) {
		own, others := int64(0), max(a.least, -a.least)
		for _, t := range a.terms {
			switch size := max(t.weight, -t.weight); {
			case t.function != nil:
				others += size * max(t.function.High, -t.function.Low)
			case t.service == variable:
				own = size
			case c.isVariable(t.service):
				others += size * int64(c.most[t.service])
			default:
				others += size * int64(c.perMachine[t.service])
			}
		}
		if own > 0 {
			top = max(top, others/own+1)
		}
	}
	for _, t := range outer.terms {
		if t.where != nil {
			t.where.eachAtom(visit)
		}
	}
	return int(min(top, MaxVariable))
}
