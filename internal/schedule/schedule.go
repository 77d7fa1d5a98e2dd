// Package schedule works out the steps of a run: it finds what is out of date, words the change for
// the planner, and adds what the planner does not know of, such as endpoints and the flow of values.
package schedule

import (
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/planner"
)

// The verbs of a step, besides the planner's.
const (
	Found   = "found"   // start a group again, from its most advanced member
	Expose  = "expose"  // make an endpoint public
	Conceal = "conceal" // undo that
	Release = "release" // remove all that is left of a deployment
)

// A Step is a node of a plan, with all that is needed to execute it. Its ID is its index plus one.
type Step struct {
	report.Step
	// Key is that of the binding or endpoint that the step is about.
	Key string
	// Leave marks a change back to the parent state.
	Leave bool
	// Force repeats a task even if it renders as it did last time.
	Force bool
	// Founder makes the instance start its group.
	Founder bool
	// Offline marks a step on a machine that is going and cannot be reached: only the books change.
	Offline bool
	// Lenient marks a step on a machine that is going, whose failure must not keep it alive.
	Lenient bool
	// Weight estimates its duration in seconds.
	Weight int
}

// Build returns the steps that bring the renderer's inventory to its layout.
func Build(r *render.Renderer, seen *observe.Observation) ([]Step, error) {
	b := &builder{Renderer: r, seen: seen, stale: map[render.Source]staleness{}}
	if err := b.findStale(); err != nil {
		return nil, err
	}
	types, current, wanted := b.model()
	planned, err := planner.Plan(types, current, wanted)
	if err != nil {
		return nil, err
	}
	for _, step := range planned {
		if err := b.adopt(step); err != nil {
			return nil, err
		}
	}
	b.addEndpoints()
	b.addFoundings()
	b.orderAdapters()
	b.orderValues()
	return b.graph.sorted()
}

// Removal returns the steps that remove a deployment. Its machines go with all that is on them, so
// no instance is asked to leave, and no agent has to be alive.
func Removal(inv *inventory.Inventory) ([]Step, error) {
	var current planner.Configuration
	for _, m := range inv.MachineList() {
		current.Machines = append(current.Machines, m.Name)
	}
	planned, err := planner.Plan(nil, current, planner.Configuration{})
	if err != nil {
		return nil, err
	}
	var g graph
	release := &node{Step: Step{Step: report.Step{Do: Release, Title: "remove the network and confirm that nothing is left"}}}
	for _, step := range planned {
		release.after = append(release.after, g.add(&node{Step: destroy(step.Machine)}))
	}
	g.add(release)
	return g.sorted()
}

type builder struct {
	*render.Renderer
	seen  *observe.Observation
	stale map[render.Source]staleness
	graph graph
}

// usable reports whether steps can run on a machine without booting it first.
func (b *builder) usable(machine string) bool { return b.seen.Machines[machine] == observe.Running }
