package executor

import (
	"context"
	"sync"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/schedule"
)

// CancelLeftovers stops the tasks that another process left running when it began some steps: those
// whose attempts are on record, and the steps' own work. A machine that does not answer keeps its task.
func (x *Executor) CancelLeftovers(ctx context.Context, begun []*schedule.Step) {
	machines := x.attempts()
	for _, step := range begun {
		if step.Work != nil {
			machines[x.newExecution(step).keyed(step.Work.Task).Key] = step.Machine
		}
	}
	ctx, cancel := context.WithTimeout(ctx, cancelTimeout)
	defer cancel()
	var cancelling sync.WaitGroup
	for key, machine := range machines {
		cancelling.Go(func() {
			if session, err := x.sessions.get(ctx, x.machine(machine), func(string) {}); err == nil {
				_ = session.Cancel(ctx, key) // the next run follows it to its end
			}
		})
	}
	cancelling.Wait()
}

// attempts gives, by its key, the machine of each task whose outcome is unknown.
func (x *Executor) attempts() map[string]string {
	x.mu.Lock()
	defer x.mu.Unlock()
	machines := map[string]string{}
	note := func(applied *inventory.Applied, machine string) {
		if applied != nil && applied.Attempt != nil && x.inv.Machines[machine] != nil {
			machines[applied.Attempt.Key] = machine
		}
	}
	for _, i := range x.inv.Instances {
		note(i.Mount, i.Machine)
		for _, stage := range i.Stages {
			note(&stage.Applied, i.Machine)
		}
	}
	for _, b := range x.inv.Bindings {
		if provider := x.inv.Instances[b.Provider]; provider != nil {
			note(&b.Applied, provider.Machine)
		}
	}
	for _, d := range x.inv.Duties {
		note(&d.Applied, d.Machine)
	}
	return machines
}
