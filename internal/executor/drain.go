package executor

import (
	"context"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/render"
)

// drain has the requirers of an instance stop using it, and waits for what it is doing to end.
func (e *execution) drain(ctx context.Context) error {
	for _, key := range e.step.Bindings {
		e.markDrained(key, true)
		if err := e.onRequirer(ctx, key, e.Renderer.Drain); err != nil {
			return err
		}
	}
	return e.onInstance(ctx, e.Renderer.Settle)
}

// resume waits for an instance to be healthy, and then has its requirers use it again.
func (e *execution) resume(ctx context.Context) error {
	if err := e.onInstance(ctx, e.Renderer.Health); err != nil {
		return err
	}
	for _, key := range e.step.Bindings {
		if err := e.onRequirer(ctx, key, e.Renderer.Resume); err != nil {
			return err
		}
		e.markDrained(key, false)
	}
	return nil
}

func (e *execution) markDrained(key string, drained bool) {
	e.locked(func() {
		e.inv.Bindings[key].Drained = drained
		e.Journal.Put(e.inv.Bindings[key])
	})
}

func (e *execution) onInstance(ctx context.Context, task func(*inventory.Instance) (*render.Work, error)) error {
	instance := e.Renderer.Layout.Instance(e.step.Instance)
	return e.once(ctx, instance.Machine, func() (*render.Work, error) { return task(instance) })
}

func (e *execution) onRequirer(ctx context.Context, key string, task func(*inventory.Binding) (*render.Work, error)) error {
	binding := e.Renderer.Layout.Binding(key)
	err := e.once(ctx, e.Renderer.Layout.Instance(binding.Requirer).Machine, func() (*render.Work, error) { return task(binding) })
	if err != nil {
		return fmt.Errorf("on %s: %w", binding.Requirer, err)
	}
	return nil
}

// once carries out work that leaves no record, and is therefore repeated after a crash.
func (e *execution) once(ctx context.Context, machine string, task func() (*render.Work, error)) error {
	var work *render.Work
	var err error
	e.locked(func() { work, err = task() })
	if err != nil {
		return err
	}
	if len(work.Awaits) > 0 {
		return fmt.Errorf("it needs a value from the step %q, which gave none", work.Awaits[0])
	}
	return e.performOn(ctx, machine, work)
}
