package schedule

import (
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/render"
)

// staleness says why a task that ran before must run again.
type staleness struct {
	reason string
	// force is set when the machine is at fault, and not the rendering.
	force bool
}

// findStale renders every task that has run, and compares. A task that runs again may give other
// outputs, which makes those that use them stale in turn.
func (b *builder) findStale() error {
	b.Pending = map[render.Source]bool{}
	for _, e := range b.Layout.Endpoints {
		known := b.Inventory.Endpoints[e.Key()]
		if !b.usable(e.Machine) || b.seen.Moved[e.Machine] || known != nil && (known.Machine != e.Machine || !slices.Equal(known.Domains, e.Domains)) {
			b.Pending[render.Exposing(e.Key())] = true
		}
	}
	// A machine that is started again may get another public address.
	for _, m := range b.Layout.Machines {
		if !b.usable(m.Name) {
			b.Pending[render.Booting(m.Name)] = true
		}
	}
	b.findNaming()
	for known := -1; known != len(b.Pending); {
		known = len(b.Pending)
		for _, wanted := range b.Layout.Instances {
			if err := b.compareInstance(wanted); err != nil {
				return err
			}
		}
		for _, wanted := range b.Layout.Bindings {
			made := b.Inventory.Bindings[wanted.Key()]
			if made == nil {
				continue
			}
			work, err := b.Bind(wanted)
			if err != nil {
				return err
			}
			b.compare(render.Binding(made.Key()), work, &made.Applied, b.Layout.Instance(wanted.Provider).Machine, true)
		}
	}
	return nil
}

func (b *builder) compareInstance(wanted *inventory.Instance) error {
	running := b.Inventory.Instances[wanted.Name]
	if running == nil {
		return nil
	}
	for _, state := range b.Layout.Service(wanted).Path[:b.reached(running)] {
		work, err := b.Enter(wanted, state.Name, false)
		if err != nil {
			return err
		}
		applied := &inventory.Applied{}
		if stage := running.Stage(state.Name); stage != nil {
			applied = &stage.Applied
		}
		b.compare(render.Entering(wanted.Name, state.Name), work, applied, wanted.Machine, state.Name == running.State)
	}
	return nil
}

// compare notes a task as stale if it is. If checked, its checks tell whether its effect
// lasts, so it is done again on a machine that could not be asked.
func (b *builder) compare(source render.Source, work *render.Work, applied *inventory.Applied, machine string, checked bool) {
	switch fault := b.seen.Faults[applied]; {
	case fault != "":
		b.stale[source] = staleness{fault, true}
	case applied.Digest == "":
		b.stale[source] = staleness{reason: "it did not finish"}
	case checked && len(applied.Checks) > 0 && !b.usable(machine):
		b.stale[source] = staleness{fmt.Sprintf("machine %s is %s", machine, b.seen.Machines[machine]), true}
	case applied.Digest != work.Digest || len(work.Awaits) > 0:
		b.stale[source] = staleness{reason: "its settings change"}
	default:
		return
	}
	if len(work.Outputs) > 0 {
		b.Pending[source] = true
	}
}

// reached counts the states of a surviving instance's path that it has passed.
func (b *builder) reached(running *inventory.Instance) int {
	s, entered := b.Layout.Service(running), running.Entered()
	for i := len(entered) - 1; i >= 0; i-- {
		if depth := s.Depth(entered[i].Name); depth >= 0 {
			return depth + 1
		}
	}
	return 0
}
