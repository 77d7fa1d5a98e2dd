package progress

import (
	"cmp"
	"slices"

	"github.com/lipari-deploy/lipari/internal/report"
)

// A MachineState says what a machine is doing in a run.
type MachineState string

// The states of a machine, with the step that Machine.Step then holds.
const (
	Broken   MachineState = "failed"  // the step that failed
	Working  MachineState = "working" // the step that is running
	Waiting  MachineState = "waiting" // the next step, which needs Machine.Awaited first
	Queued   MachineState = "queued"  // the next step, which only lacks its turn
	Stopped  MachineState = "stopped" // the first step that will not be done
	Finished MachineState = "done"    // none
)

// A Machine is one machine's share of a run. Steps that belong to no machine are gathered under
// the empty name.
type Machine struct {
	Name          string
	State         MachineState
	Step, Awaited *Step
	Counts        Counts
	// Instances carry the state that each has reached.
	Instances []report.Instance
}

type machine struct {
	name      string
	steps     []*Step
	instances []report.Instance
}

func (r *Run) machineNamed(name string) *machine {
	m := r.byMachine[name]
	if m == nil {
		m = &machine{name: name}
		r.byMachine[name] = m
		r.machines = append(r.machines, m)
	}
	return m
}

// Machines returns every machine, in the order of the plan. It takes time in proportion to the
// plan's size, so call it once a frame rather than once an event.
func (r *Run) Machines() []Machine {
	machines := make([]Machine, len(r.machines))
	for i, m := range r.machines {
		machines[i] = r.Machine(m.name)
	}
	return machines
}

// Machine returns one machine. One that the plan does not name has nothing to do.
func (r *Run) Machine(name string) Machine {
	m := r.byMachine[name]
	if m == nil {
		return Machine{Name: name, State: Finished}
	}
	result := Machine{Name: name, Counts: count(m.steps), Instances: slices.Clone(m.instances)}
	for i, instance := range result.Instances {
		if state, moved := r.reached[instance.Name]; moved {
			result.Instances[i].State = state
		}
	}
	result.State, result.Step = r.occupation(m)
	if result.State == Waiting {
		result.Awaited = r.awaited(result.Step)
	}
	return result
}

func (r *Run) occupation(m *machine) (MachineState, *Step) {
	first := map[StepState]*Step{}
	var ready *Step
	for _, step := range m.steps {
		if first[step.State] == nil {
			first[step.State] = step
		}
		if ready == nil && step.State == Pending && r.unfinishedBefore(step) == nil {
			ready = step
		}
	}
	switch {
	case first[Running] != nil:
		return Working, first[Running]
	case first[Failed] != nil:
		return Broken, first[Failed]
	case ready != nil:
		return Queued, ready
	case first[Pending] != nil:
		return Waiting, first[Pending]
	case first[CutShort] != nil || first[Skipped] != nil:
		return Stopped, cmp.Or(first[CutShort], first[Skipped])
	}
	return Finished, nil
}

// awaited returns the nearest step that holds this one up, looking through bookkeeping.
func (r *Run) awaited(step *Step) *Step {
	awaited := r.unfinishedBefore(step)
	for !awaited.Notable() {
		earlier := r.unfinishedBefore(awaited)
		if earlier == nil {
			break
		}
		awaited = earlier
	}
	return awaited
}

// unfinishedBefore returns a step that must end before this one starts, a running one for
// preference, or nil.
func (r *Run) unfinishedBefore(step *Step) *Step {
	var found *Step
	for _, id := range step.After {
		switch before := r.byID[id]; {
		case before == nil || before.State == Done:
		case before.State == Running:
			return before
		case found == nil:
			found = before
		}
	}
	return found
}
