package zephyrus

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/spec"
)

// A Problem is the input of Zephyrus.
type Problem struct {
	Universe *Universe
	// Start has the machines on offer, and what runs on them.
	Start     *Configuration
	Spec      *spec.Spec
	Objective Objective
	// SpecFile names the specification in errors.
	SpecFile string
}

// Files names the inputs of a problem.
type Files struct {
	Universe, Configuration, Spec string
	// Repositories gives the file of each, by name.
	Repositories Map[string]
}

// Read returns the problem with the objective Compact. A fault in the specification is a diag.List.
func (f Files) Read() (p Problem, err error) {
	p = Problem{Objective: Compact, SpecFile: f.Spec}
	if p.Universe, err = ReadUniverse(f.Universe); err != nil {
		return p, err
	}
	if p.Start, err = ReadConfiguration(f.Configuration); err != nil {
		return p, err
	}
	if p.Spec, err = read("specification", f.Spec, func(text []byte) (*spec.Spec, error) { return spec.Parse(string(text)) }); err != nil {
		return p, p.locate(err)
	}
	for _, name := range f.Repositories.Keys() {
		r, err := ReadRepository(name, f.Repositories[name])
		if err != nil {
			return p, err
		}
		p.Universe.AddRepository(r)
	}
	return p, nil
}

func (p Problem) locate(err error) error {
	if fault, ok := errors.AsType[*spec.Error](err); ok {
		return diag.Error(diag.Position{File: p.SpecFile, Line: fault.Line, Column: fault.Column}, fault.Message, "")
	}
	return err
}

// Solve returns the best answer, or the best so far if ctx ends, or an answer that says why there
// is none. Its error is that of ctx if that ended undecided, and otherwise a fault in the input.
func Solve(ctx context.Context, p Problem) (*Answer, error) {
	t, err := translate(ctx, p)
	if err != nil {
		return nil, p.locate(fmt.Errorf("cannot solve: %w", err))
	}
	config, err := solver.Solve(ctx, t.problem)
	var answer *Answer
	if infeasible, ok := errors.AsType[*solver.Infeasible](err); ok {
		answer = &Answer{Status: Infeasible, Causes: infeasible.Causes}
	} else if err != nil {
		return nil, err
	} else {
		answer = t.answer(config)
	}
	if !slices.ContainsFunc(t.installers, func(in *installer) bool { return in.unproved }) {
		return answer, nil
	}
	// The solver may have been told that packages do not fit which do, so its proofs are void.
	if answer.Status == Infeasible {
		return nil, ctx.Err()
	}
	answer.Status, answer.Bound = Feasible, 0
	return answer, nil
}
