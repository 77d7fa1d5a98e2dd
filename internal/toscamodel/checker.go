package toscamodel

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// A Checker finds the faults in a template's values that show before any input is given. All of its
// work comes out of one budget.
type Checker struct{ run *run }

// NewChecker returns a checker for a template that is still being read.
func NewChecker() *Checker {
	r := newUnscopedRun()
	r.static = true
	return &Checker{r}
}

// Conform checks a value against a schema, and returns it converted and with the defaults of its
// fields. The label is what messages call it. Calls are left alone.
func (c *Checker) Conform(v Value, s *Schema, label string, how Strictness) Value {
	return c.run.conform(v, s, label, how, frame{})
}

// Bind gives the checker the finished template, which Property and Value need.
func (c *Checker) Bind(t *Template) { c.run.Template, c.run.unscoped = t, false }

// Property checks what a property's calls refer to, and the rules that depend on other properties.
func (c *Checker) Property(p *Property, scope Scope) {
	switch {
	case !p.Value.Constant():
		c.run.property(p, scope, p.At)
	case p.Value.Given() && p.Schema != nil && slices.ContainsFunc(p.Schema.Constraints, func(c Constraint) bool { return c.Operator == Expression }):
		c.run.constrain(p.Value, p.Schema, diag.Quote(p.Name), frame{Scope: scope})
	}
}

// Value checks what a value's calls refer to. The inputs are those of the workflow that it is in.
func (c *Checker) Value(v Value, scope Scope, inputs Properties) {
	c.run.workflowInputs = inputs
	c.run.evaluate(v, frame{Scope: scope})
	c.run.workflowInputs = nil
}

// Problems returns what has been found.
func (c *Checker) Problems() diag.List { return c.run.problems }

// Fits is Conform without the result or the problems.
func (c *Checker) Fits(v Value, s *Schema, how Strictness) bool {
	before := len(c.run.problems)
	c.Conform(v, s, "", how)
	fits := len(c.run.problems) == before
	if !c.run.exhausted {
		c.run.problems = c.run.problems[:before]
	}
	return fits
}

// Exhausted tells whether the budget ran out, so that some values were not checked.
func (c *Checker) Exhausted() bool { return c.run.exhausted }
