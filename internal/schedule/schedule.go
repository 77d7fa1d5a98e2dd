// Package schedule works out the steps of a run: it finds what is out of date, words the change for
// the planner, and adds what the planner does not know of, such as endpoints and the flow of values.
package schedule

import (
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/observe"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/target"
)

// The verbs of a step, besides the planner's.
const (
	Found   = "found"   // start a group again, from its most advanced member
	Drain   = "drain"   // take a replica out of use, before it is updated
	Resume  = "resume"  // see that it is healthy, and put it back in use
	Tend    = "tend"    // carry out one of a machine's duties, or undo it
	Expose  = "expose"  // make an endpoint public
	Conceal = "conceal" // undo that
	Secure  = "secure"  // set a target's firewall
	Release = "release" // remove all that is left of a deployment
)

// A Step is a node of a plan, with all that is needed to execute it. Its ID is its index plus one.
type Step struct {
	report.Step
	// Key is that of the binding, duty, endpoint or target that the step is about.
	Key string
	// Bindings holds the keys of those that are drained or resumed.
	Bindings []string
	// Leave marks a change back to the parent state, or the firewall that a run leaves behind.
	Leave bool
	// Force repeats a task even if it renders as it did last time.
	Force bool
	// Founder makes the instance start its group.
	Founder bool
	// Heirs names the instances that may found a group from the volume of an earlier member.
	Heirs []string
	// Offline marks a step on a machine that is going and cannot be reached: only the books change.
	Offline bool
	// Lenient marks a step on a machine that is going, whose failure must not keep it alive.
	Lenient bool
	// Update marks a step that changes something which was already there.
	Update bool
	// Lane, if set, stands for the machine as what runs one step at a time.
	Lane string
	// Weight estimates its duration in seconds.
	Weight int
	// Work or Errand, if set, is all that the step does. Only the process that planned it has the errand.
	Work   *render.Work
	Errand Errand `json:"-"`
}

// Build returns the steps that bring the renderer's inventory to its layout, and that release the
// dropped targets.
func Build(r *render.Renderer, seen *observe.Observation, targets target.Set, dropped []string) ([]Step, error) {
	b := &builder{Renderer: r, seen: seen, stale: map[render.Source]staleness{}}
	if err := b.findStale(); err != nil {
		return nil, err
	}
	b.findMovedFiles()
	if err := b.plan(b.model()); err != nil {
		return nil, err
	}
	b.orderEvents()
	b.addEndpoints()
	if err := b.addVolumes(); err != nil {
		return nil, err
	}
	b.addFoundings()
	b.addNaming()
	b.orderAdapters()
	b.orderLateBindings()
	kept := maps.Clone(targets)
	maps.DeleteFunc(kept, func(id string, _ *target.Target) bool { return slices.Contains(dropped, id) })
	b.addFirewalls(kept)
	for _, id := range dropped {
		b.addRelease(id, true)
	}
	b.orderValues()
	if err := b.orderAddressMoves(); err != nil {
		return nil, err
	}
	if err := b.roll(); err != nil {
		return nil, err
	}
	if err := b.addDuties(); err != nil {
		return nil, err
	}
	return b.graph.sorted()
}

// Removal returns the steps that remove a deployment, whose renderer has an empty layout. A machine
// goes with all that is on it, so instances are asked to leave only on the user's own hosts or if they
// always do, and no failure of theirs stops the removal.
func Removal(r *render.Renderer, seen *observe.Observation, targets target.Set) ([]Step, error) {
	b := &builder{Renderer: r, seen: seen}
	types, current, _ := b.model()
	owned := func(machine string) bool { return r.Inventory.Machines[machine].Owned }
	lasting := b.outlastingMachines()
	current.Instances = slices.DeleteFunc(current.Instances, func(i planner.Instance) bool {
		return !owned(i.Machine) && !r.Inventory.Instances[i.Name].AlwaysLeave && !lasting[i.Name]
	})
	if err := b.plan(types, current, planner.Configuration{}); err != nil {
		// Instances that hold each other in place can still be taken down one by one.
		b.graph = graph{}
		current.Bindings = slices.DeleteFunc(current.Bindings, func(binding planner.Binding) bool { return !r.Inventory.Managed(binding.Provider) })
		for _, t := range types {
			for i := range t.States {
				t.States[i].Requires = nil
			}
		}
		if err := b.plan(types, current, planner.Configuration{}); err != nil {
			return nil, err
		}
	}
	b.orderEvents()
	b.orderAdapters()
	b.orderLateBindings()
	b.dropDuties(nil)
	b.findNaming()
	b.addNaming()
	for _, id := range targets.IDs() {
		b.addRelease(id, len(targets) > 1)
	}
	return b.graph.sorted()
}

// addRelease removes what is left on a target once its own machines are gone, whatever happens on others.
func (b *builder) addRelease(id string, named bool) {
	title := "remove the network and confirm that nothing is left"
	if named {
		title += " on " + id
	}
	destroyed := slices.DeleteFunc(slices.Clone(b.graph.nodes), func(n *node) bool {
		return n.Do != string(planner.Destroy) || b.Inventory.Machines[n.Machine].Target != id
	})
	b.awaitNaming(b.graph.add(&node{after: destroyed, Step: Step{Key: id, Step: report.Step{Do: Release, Title: title}}}))
}

func (b *builder) plan(types []planner.Type, current, wanted planner.Configuration) error {
	planned, err := planner.Plan(types, current, wanted)
	for i := 0; err == nil && i < len(planned); i++ {
		err = b.adopt(planned[i])
	}
	return err
}

type builder struct {
	*render.Renderer
	seen  *observe.Observation
	stale map[render.Source]staleness
	graph graph
	// drained holds the instances that an earlier run left out of use. unwell fills it.
	drained map[string]bool
	naming  naming
}

// usable reports whether steps can run on a machine without booting it first.
func (b *builder) usable(machine string) bool {
	return b.seen.Machines[machine] == observe.Running || b.managed(machine)
}
