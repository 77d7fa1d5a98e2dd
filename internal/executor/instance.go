package executor

import (
	"context"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/planner"
)

// enter takes an instance into the step's state, or brings that state up to date.
func (e *execution) enter(ctx context.Context, name string, founder, force bool) error {
	wanted := e.Renderer.Layout.Instance(name)
	service := e.Renderer.Layout.Service(wanted)
	depth := service.Depth(e.step.To)
	state, advance := service.Path[depth], e.step.Do == string(planner.Change)
	if advance {
		if err := e.unwind(ctx, name, e.step.From, state.Name); err != nil {
			return err
		}
	}
	a := application{machine: wanted.Machine, force: force || advance}
	var err error
	e.locked(func() {
		if a.work, err = e.Renderer.Enter(wanted, state.Name, founder); err != nil {
			return
		}
		instance := e.inv.Instances[name]
		stage := instance.Stage(state.Name)
		if stage == nil {
			// A state that the component has gained goes before the later ones of its path.
			at := slices.IndexFunc(instance.Stages, func(s *inventory.Stage) bool { return service.Depth(s.Name) > depth })
			if at < 0 {
				at = len(instance.Stages)
			}
			stage = &inventory.Stage{Name: state.Name}
			instance.Stages = slices.Insert(instance.Stages, at, stage)
		}
		stage.Needs, stage.Serves = state.Needs, state.Serves
		instance.Resources, instance.Claims, instance.Data = wanted.Resources, wanted.Claims, wanted.Data
		a.applied, a.record, a.first = &stage.Applied, instance, obsoleteFiles(instance, &stage.Applied, a.work)
		a.first = append(a.work.Owed(a.applied), a.first...)
		instance.AlwaysLeave = service.Component.AlwaysLeave
		if advance {
			a.succeeded = func() { instance.State = state.Name }
		}
	})
	if err != nil {
		return err
	}
	return e.apply(ctx, a)
}

func (e *execution) leave(ctx context.Context) error {
	return e.unwind(ctx, e.step.Instance, e.step.To, "")
}

func (e *execution) delete(ctx context.Context) error {
	if err := e.unwind(ctx, e.step.Instance, "", ""); err != nil {
		return err
	}
	if err := e.unmount(ctx); err != nil {
		return err
	}
	e.locked(func() {
		e.Journal.Delete(e.inv.Instances[e.step.Instance])
		delete(e.inv.Instances, e.step.Instance)
	})
	return nil
}

// unwind undoes, last first, the stages beyond a state, those only begun included. It stops short
// at the stage named spare, which is about to be tried again.
func (e *execution) unwind(ctx context.Context, name, state, spare string) error {
	for {
		var instance *inventory.Instance
		var last *inventory.Stage
		var undo agent.Task
		e.locked(func() {
			instance = e.inv.Instances[name]
			if n := len(instance.Stages); n > 0 && !e.stops(instance, instance.Stages[n-1], state, spare) {
				// Until it is undone in full, the stage counts as not done.
				last = instance.Stages[n-1]
				last.Digest, last.Attempt, undo = "", nil, undoing(instance, &last.Applied)
				e.Journal.Put(instance)
			}
		})
		if last == nil {
			return nil
		}
		if err := e.undo(ctx, undo); err != nil {
			return err
		}
		e.locked(func() {
			instance.Pop()
			e.Journal.Put(instance)
		})
	}
}

// stops reports whether unwinding to a state ends at this stage.
func (e *execution) stops(instance *inventory.Instance, stage *inventory.Stage, state, spare string) bool {
	if stage.Name == state || stage.Name == spare {
		return true
	}
	// The instance may never have entered a state that its component has gained since.
	s := e.Renderer.Layout.Service(instance)
	return s != nil && s.Component.Name == instance.Component && s.Depth(stage.Name) >= 0 && s.Depth(stage.Name) < s.Depth(state)
}

func (e *execution) bind(ctx context.Context) error {
	wanted := e.Renderer.Layout.Binding(e.step.Key)
	a := application{machine: e.step.Machine, force: e.step.Force}
	var superseded agent.Task
	var err error
	e.locked(func() {
		if a.work, err = e.Renderer.Bind(wanted); err != nil {
			return
		}
		binding := *wanted
		if made := e.inv.Bindings[e.step.Key]; made != nil {
			binding.Applied, binding.Drained = made.Applied, made.Drained
		}
		e.inv.Bindings[e.step.Key] = &binding
		a.applied, a.record = &binding.Applied, &binding
		a.first = obsoleteFiles(e.inv.Instances[binding.Provider], a.applied, a.work)
		if binding.Digest != a.work.Digest && supersedes(a.work.Undo, binding.Undo) {
			binding.Digest, superseded = "", binding.Undo
			e.Journal.Put(&binding)
		}
	})
	if err == nil {
		err = e.undo(ctx, superseded)
	}
	if err != nil {
		return err
	}
	return e.apply(ctx, a)
}

func (e *execution) unbind(ctx context.Context) error {
	var binding *inventory.Binding
	var undo agent.Task
	e.locked(func() {
		binding = e.inv.Bindings[e.step.Key]
		binding.Digest, binding.Attempt, undo = "", nil, undoing(e.inv.Instances[binding.Provider], &binding.Applied)
		e.Journal.Put(binding)
	})
	if err := e.undo(ctx, undo); err != nil {
		return err
	}
	e.locked(func() {
		delete(e.inv.Bindings, e.step.Key)
		e.Journal.Delete(binding)
	})
	return nil
}
