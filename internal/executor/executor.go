// Package executor carries out single steps, and records each in the journal before and after.
// When a step runs is the runner's business.
package executor

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/store"
	"github.com/lipari-deploy/lipari/internal/target"
)

// Options are what the steps of one run have in common.
type Options struct {
	Targets     target.Set
	Credentials target.Credentials
	Journal     *store.Journal
	// Nonce is random, and the same in every process that has a turn at the run.
	Nonce string
	// Renderer holds the layout to reach, and the inventory, which the executor keeps up to date.
	Renderer *render.Renderer
	// Lost is the set of machines that are gone, and Moved of those with a new public address.
	Lost, Moved map[string]bool
	// Zones returns the DNS zones that a profile of credentials leads to.
	Zones func(profile string) launcher.Zones
	// ForceRemoval goes on when the undoing of a state or a binding fails.
	ForceRemoval bool
}

// An Executor is safe for concurrent use.
type Executor struct {
	Options
	sessions *sessions
	hider    *hider

	// mu guards the renderer and its inventory.
	mu  sync.Mutex
	inv *inventory.Inventory
	// layers holds those of each machine, from when the first is ordered.
	layers map[string][]launcher.Layer
}

// New returns the executor of one run. It must be closed.
func New(options Options) *Executor {
	return &Executor{
		Options: options, inv: options.Renderer.Inventory,
		sessions: newSessions(options.Targets, options.Credentials),
		hider:    newHider(options.Renderer.Values, options.Renderer.Inventory),
	}
}

// Close closes the connections to machines.
func (x *Executor) Close() { x.sessions.close() }

// RecordIntent writes down every machine and instance of the layout before any is made, so that a
// run that is cut short leaves nothing unknown, and the next one takes up the same placement.
func (x *Executor) RecordIntent() error {
	x.mu.Lock()
	var records []inventory.Record
	for _, wanted := range x.Renderer.Layout.Machines {
		if x.inv.Machines[wanted.Name] == nil {
			m := *wanted
			x.inv.Machines[m.Name] = &m
			records = append(records, &m)
		} else if x.Moved[wanted.Name] {
			records = append(append(records, x.inv.Machines[wanted.Name]), x.forgetEndpoints(wanted.Name)...)
		}
	}
	for _, wanted := range x.Renderer.Layout.Instances {
		if x.inv.Instances[wanted.Name] == nil {
			i := *wanted
			x.inv.Instances[i.Name] = &i
			records = append(records, &i)
		}
	}
	records = append(records, x.intendStorage()...)
	x.Journal.Put(records...)
	x.mu.Unlock()
	return x.Journal.Flush()
}

// forgetEndpoints clears the hosts of a machine whose public address has changed, and returns those
// records. They are stored with the new address, so that the old one cannot outlive a crash.
func (x *Executor) forgetEndpoints(machine string) []inventory.Record {
	var records []inventory.Record
	for _, e := range x.inv.Endpoints {
		if e.Machine == machine {
			e.Host, records = "", append(records, e)
		}
	}
	return records
}

// Execute carries out one step, and tells the journal of its start and end. A step that another
// process began, or did in full, can be executed again: no task of it runs twice.
func (x *Executor) Execute(ctx context.Context, step *schedule.Step) error {
	e := x.newExecution(step)
	e.post(report.StepStarted, "")
	err := e.dispatch(ctx)
	if err == nil {
		e.post(report.StepDone, "")
		return nil
	}
	if ctx.Err() != nil {
		err = errors.New("cancelled")
	}
	failure := e.event(report.StepFailed, err.Error())
	failure.Tail = e.tail
	x.Journal.Post(failure)
	return errors.New(failure.Text)
}

// An execution is one attempt at one step.
type execution struct {
	*Executor
	step *schedule.Step
	// tail holds the last lines of output.
	tail []string
	// sent counts the tasks by what they do, to give each its own key.
	sent map[string]int
}

func (x *Executor) newExecution(step *schedule.Step) *execution {
	return &execution{Executor: x, step: step, sent: map[string]int{}}
}

const tailLength = 20

func (e *execution) dispatch(ctx context.Context) error {
	switch {
	case e.step.Errand != nil:
		return e.errand(ctx)
	case e.step.Work != nil:
		return e.performOn(ctx, e.step.Machine, e.step.Work)
	case e.removed():
		return nil
	}
	switch e.step.Do {
	case string(planner.Boot):
		return e.boot(ctx)
	case string(planner.Destroy):
		return e.destroy(ctx)
	case schedule.Release:
		return e.release(ctx)
	case schedule.Secure:
		return e.secure(ctx)
	case schedule.Expose:
		return e.expose(ctx)
	case schedule.Associate:
		return e.associate(ctx)
	case schedule.Relinquish:
		return e.relinquish(ctx)
	case schedule.Point:
		return e.point(ctx)
	case schedule.Withdraw:
		return e.withdraw(ctx)
	case schedule.Conceal:
		return e.conceal(ctx)
	case string(planner.Create):
		return nil // RecordIntent has done it
	case string(planner.Delete):
		return e.delete(ctx)
	case string(planner.Change), string(planner.Refresh):
		if e.step.Leave {
			return e.leave(ctx)
		}
		return e.enter(ctx, e.step.Instance, e.step.Founder, e.step.Force)
	case schedule.Tend:
		return e.tend(ctx)
	case schedule.Drain:
		return e.drain(ctx)
	case schedule.Resume:
		return e.resume(ctx)
	case schedule.Attach, schedule.Mount, schedule.Vacate, schedule.HandOver, schedule.Detach, schedule.Discard:
		return e.onVolume(ctx)
	case schedule.Reboot:
		return e.reboot(ctx)
	case schedule.Found:
		return e.found(ctx)
	case string(planner.Bind):
		return e.bind(ctx)
	case string(planner.Unbind):
		return e.unbind(ctx)
	}
	return fmt.Errorf("cannot execute a step of the unknown kind %q", e.step.Do)
}

// removed reports whether the step is to remove a record that is gone: it was done, and its process
// died before saying so.
func (e *execution) removed() (gone bool) {
	e.locked(func() {
		switch key := e.step.Key; e.step.Do {
		case string(planner.Destroy):
			gone = e.inv.Machines[e.step.Machine] == nil
		case string(planner.Delete):
			gone = e.inv.Instances[e.step.Instance] == nil
		case string(planner.Unbind):
			gone = e.inv.Bindings[key] == nil
		case schedule.Conceal:
			gone = e.inv.Endpoints[key] == nil
		case schedule.Relinquish:
			gone = e.inv.Addresses[key] == nil
		case schedule.Withdraw:
			gone = e.inv.DNSRecords[key] == nil
		case schedule.Discard:
			gone = e.inv.Volumes[key] == nil
		case schedule.Tend:
			gone = e.step.Leave && e.inv.Duties[key] == nil
		}
	})
	return gone
}

func (e *execution) event(kind report.EventKind, text string) report.Event {
	return report.Event{Kind: kind, Step: e.step.ID, Machine: e.step.Machine, Title: e.step.Title, Text: e.hider.hide(text)}
}

func (e *execution) post(kind report.EventKind, text string) {
	event := e.event(kind, text)
	if kind == report.StepOutput {
		e.tail = append(e.tail[max(0, len(e.tail)-tailLength+1):], event.Text)
	}
	e.Journal.Post(event)
}

func (e *execution) waiting(cause string) { e.post(report.StepWaiting, cause) }

// locked runs a look at the inventory, or a change to it.
func (x *Executor) locked(use func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	use()
}

// machine returns a copy of a machine's record.
func (x *Executor) machine(name string) *inventory.Machine {
	x.mu.Lock()
	defer x.mu.Unlock()
	m := *x.inv.Machines[name]
	return &m
}

func (e *execution) waitingFor(cause string) { e.waiting("waiting for " + cause) }
