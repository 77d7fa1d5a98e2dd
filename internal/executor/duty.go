package executor

import (
	"context"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/duty"
	"github.com/lipari-deploy/lipari/internal/inventory"
)

func (e *execution) tend(ctx context.Context) error {
	if e.step.Leave {
		return e.undoDuty(ctx)
	}
	a := application{machine: e.step.Machine, force: e.step.Force}
	var err error
	e.locked(func() {
		var duties []*duty.Duty
		if duties, err = duty.Of(e.Renderer, e.Renderer.Layout.Machine(a.machine)); err != nil {
			return
		}
		at := slices.IndexFunc(duties, func(d *duty.Duty) bool { return d.Record(a.machine).Key() == e.step.Key })
		if at < 0 {
			err = fmt.Errorf("%s no longer has this duty", a.machine)
			return
		}
		record := duties[at].Record(a.machine)
		if done := e.inv.Duties[e.step.Key]; done != nil {
			record.Applied = done.Applied
		}
		e.inv.Duties[e.step.Key] = record
		a.work, a.applied, a.record = &duties[at].Work, &record.Applied, record
		a.first = obsoleteFiles(&inventory.Instance{}, a.applied, a.work)
	})
	if err != nil {
		return err
	}
	return e.apply(ctx, a)
}

func (e *execution) undoDuty(ctx context.Context) error {
	var record *inventory.Duty
	var undo agent.Task
	e.locked(func() {
		record = e.inv.Duties[e.step.Key]
		record.Digest, record.Attempt, undo = "", nil, undoing(&inventory.Instance{}, &record.Applied)
		e.Journal.Put(record)
	})
	if err := e.undo(ctx, undo); err != nil {
		return err
	}
	e.locked(func() {
		delete(e.inv.Duties, e.step.Key)
		e.Journal.Delete(record)
	})
	return nil
}

// forgetDuties drops the records of a machine that is gone. The caller holds the lock.
func (x *Executor) forgetDuties(machine string) {
	for key, record := range x.inv.Duties {
		if record.Machine == machine {
			delete(x.inv.Duties, key)
			x.Journal.Delete(record)
		}
	}
}
