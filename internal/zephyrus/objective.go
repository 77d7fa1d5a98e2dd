package zephyrus

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/solver"
)

// An Objective names what to minimise, in turn.
type Objective string

const (
	// Compact is the cost of the machines in use, then instances, then packages.
	Compact Objective = "compact"
	// Simple is instances.
	Simple Objective = "simple"
	// Spread is instances, then machines that hold none, then packages.
	Spread Objective = "spread"
	// Conservative is instances added or removed, then machines in use, then packages added or removed.
	Conservative Objective = "conservative"
	// None takes any answer.
	None Objective = "none"
)

// Objectives names them all.
var Objectives = []string{string(Compact), string(Simple), string(Spread), string(Conservative), string(None)}

func (t *translation) addGoals() error {
	var all, packages solver.Sum
	for s, service := range t.services {
		if service.of != nil {
			all = append(all, instances(1, t.problem.Services[s].Name))
		}
	}
	for _, in := range t.installers {
		packages = append(packages, in.changes(t.problem.Services))
	}
	switch t.Objective {
	case Compact:
		t.problem.Goals, t.offsets = []solver.Goal{{Cost: true}, {Sum: all}, {Sum: packages}}, []int64{0, 0, 0}
	case Simple:
		t.problem.Goals, t.offsets = []solver.Goal{{Sum: all}}, []int64{0}
	case Spread:
		hosts := solver.Machines{Where: solver.Compare{Sum: all, Relation: solver.More}}
		if len(all) == len(t.services) {
			hosts.Where = nil
		}
		t.problem.Goals = []solver.Goal{{Sum: all}, {Sum: solver.Sum{{Weight: -1, Of: hosts}}}, {Sum: packages}}
		t.offsets = []int64{0, t.stock, 0}
	case Conservative:
		t.problem.Goals = []solver.Goal{{Sum: append(all, t.keptTwice()...)}, {Cost: true}, {Sum: packages}}
		t.offsets = []int64{int64(len(t.Start.Components)), 0, t.packagesAtStart()}
	case None:
		t.problem.Goals, t.offsets = []solver.Goal{{}}, []int64{0}
	default:
		return fmt.Errorf("there is no objective %q; %s", t.Objective, diag.Suggest(string(t.Objective), Objectives))
	}
	if _, ok := t.service[placeholder]; ok {
		t.problem.Goals = append(t.problem.Goals, solver.Goal{Sum: solver.Sum{instances(1, placeholder)}})
	}
	return nil
}

// keptTwice takes off 2 for each instance that stays: it is neither added nor removed.
func (t *translation) keptTwice() solver.Sum {
	var sum solver.Sum
	for _, p := range t.pools {
		for _, s := range slices.Sorted(maps.Keys(p.held)) {
			for n := range int64(p.held[s]) {
				kept := solver.Compare{Sum: solver.Sum{instances(1, t.problem.Services[s].Name)}, Relation: solver.More, Value: n}
				sum = append(sum, solver.Term{Weight: -2, Of: solver.Machines{On: p.classes, Where: kept}})
			}
		}
	}
	return sum
}

func (t *translation) packagesAtStart() (n int64) {
	for _, p := range t.pools {
		n += int64(p.size * len(slices.Compact(slices.Sorted(slices.Values(p.Packages)))))
	}
	return n
}
