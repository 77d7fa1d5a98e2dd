// Package install finds the set of packages that meets a machine's needs with the fewest changes.
package install

import (
	"context"
	"math"
	"slices"
)

// A Package names others by their index. Conflicts are listed on both sides.
type Package struct {
	// Depend asks for one package of each inner list.
	Depend    [][]int
	Conflicts []int
	// Uses is what it takes of each resource. It may be nil.
	Uses []int64
}

// A Request is what one machine needs.
type Request struct {
	// Needs asks for one package of each inner list.
	Needs     [][]int
	Forbidden []int
	// Installed lists the packages that are there already. Removing one is a change, as is adding any other.
	Installed []int
	Room      []int64
}

// A Result is the best set that was found, if any.
type Result struct {
	Found    bool
	Packages []int
	Changes  int
	// Proved is false if the context ended first.
	Proved bool
}

type decision uint8

const (
	open decision = iota
	in
	out
)

type search struct {
	ctx      context.Context
	packages []Package
	Request
	before    []bool
	decisions []decision
	// trail lists the decided packages in order, and changes counts those that differ from before.
	trail   []int
	changes int
	claimed []int
	steps   int
	best    Result
}

// Solve searches by branch and bound.
func Solve(ctx context.Context, packages []Package, r Request) Result {
	n := len(packages)
	s := &search{
		ctx: ctx, packages: packages, Request: r, before: make([]bool, n), decisions: make([]decision, n), claimed: make([]int, n),
		best: Result{Changes: math.MaxInt, Proved: true},
	}
	s.Needs, s.Room = slices.Clone(r.Needs), slices.Clone(r.Room)
	for _, p := range r.Installed {
		s.before[p] = true
	}
	for _, p := range r.Forbidden {
		s.decide(p, out)
	}
	s.explore()
	return s.best
}

func (s *search) decide(p int, d decision) {
	if s.decisions[p] != open {
		return
	}
	s.decisions[p], s.trail = d, append(s.trail, p)
	s.account(p, 1)
	if d == in {
		s.Needs = append(s.Needs, s.packages[p].Depend...)
		for _, rival := range s.packages[p].Conflicts {
			s.decide(rival, out)
		}
	}
}

func (s *search) account(p, sign int) {
	installed := s.decisions[p] == in
	if installed != s.before[p] {
		s.changes += sign
	}
	for r, use := range s.packages[p].Uses {
		if installed {
			s.Room[r] -= int64(sign) * use
		}
	}
}

func (s *search) undo(trail, needs int) {
	for _, p := range s.trail[trail:] {
		s.account(p, -1)
		s.decisions[p] = open
	}
	s.trail, s.Needs = s.trail[:trail], s.Needs[:needs]
}

func (s *search) explore() {
	if s.steps++; s.steps%4096 == 0 && s.ctx.Err() != nil {
		s.best.Proved = false
	}
	if !s.best.Proved || slices.ContainsFunc(s.Room, func(room int64) bool { return room < 0 }) {
		return
	}
	next, more, possible := s.survey()
	if !possible || s.changes+more >= s.best.Changes {
		return
	}
	if next < 0 {
		s.record()
		return
	}
	trail, needs := len(s.trail), len(s.Needs)
	for _, d := range []decision{in, out} {
		s.decide(next, d)
		s.explore()
		s.undo(trail, needs)
	}
}

// survey picks a package to decide, from the unmet need with the fewest options, or else -1.
// Unmet needs that share no option bound the changes still to come.
func (s *search) survey() (next, more int, possible bool) {
	next, fewest := -1, math.MaxInt
	for _, need := range s.Needs {
		if slices.ContainsFunc(need, func(p int) bool { return s.decisions[p] == in }) {
			continue
		}
		first, options, separate := -1, 0, true
		for _, p := range need {
			if s.decisions[p] != open {
				continue
			}
			if options++; first < 0 || s.before[p] {
				first = p
			}
			separate, s.claimed[p] = separate && !s.before[p] && s.claimed[p] != s.steps, s.steps
		}
		if options == 0 {
			return -1, 0, false
		}
		if separate {
			more++
		}
		if options < fewest {
			next, fewest = first, options
		}
	}
	if i := slices.IndexFunc(s.Installed, func(p int) bool { return s.decisions[p] == open }); next < 0 && i >= 0 {
		next = s.Installed[i]
	}
	return next, more, true
}

func (s *search) record() {
	s.best.Found, s.best.Changes, s.best.Packages = true, s.changes, nil
	for p, d := range s.decisions {
		if d == in {
			s.best.Packages = append(s.best.Packages, p)
		}
	}
}
