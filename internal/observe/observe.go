// Package observe compares a deployment's real machines with its inventory. It changes nothing.
package observe

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/target"
	"golang.org/x/sync/errgroup"
)

// A Condition is how a machine is doing.
type Condition string

// The conditions.
const (
	Running     Condition = "running"
	Pending     Condition = "pending"     // planned, and never booted
	Unavailable Condition = "unavailable" // planned, and its cloud had none to spare
	Stopped     Condition = "stopped"
	Unreachable Condition = "unreachable" // running, but its agent does not answer
	Lost        Condition = "lost"        // gone, with its disks
)

// An Observation is what was found. The zero value is that of a deployment with no machines.
type Observation struct {
	Machines map[string]Condition
	// Causes says why a machine is unreachable.
	Causes map[string]string
	// Moved holds the machines whose public address has changed. Their records have the new one.
	Moved map[string]bool
	// LostVolumes holds those that are gone, and Attached gives the machine of each other, or "".
	LostVolumes map[string]bool
	Attached    map[string]string
	// Faults says, for the record of a task, why its effect no longer holds.
	Faults map[*inventory.Applied]string
	// Failing holds those among them whose check fails, as opposed to having only a file changed.
	Failing map[*inventory.Applied]bool
	// Readings are set by WithReadings.
	Readings []Reading
}

// Lost returns the set of machines that will never run.
func (o *Observation) Lost() map[string]bool {
	lost := map[string]bool{}
	for name, condition := range o.Machines {
		if condition == Lost || condition == Unavailable {
			lost[name] = true
		}
	}
	return lost
}

// Fault says what is wrong with an instance's own states, or returns "".
func (o *Observation) Fault(i *inventory.Instance) string {
	if condition := o.Machines[i.Machine]; condition != Running {
		return fmt.Sprintf("machine %s is %s", i.Machine, condition)
	}
	for _, stage := range i.Stages {
		if fault := o.Faults[&stage.Applied]; fault != "" {
			return fault
		}
	}
	return ""
}

const (
	connectTimeout = 10 * time.Second
	surveyTimeout  = 45 * time.Second
	// parallel bounds the connections that are open at once.
	parallel = 64
)

// Deployment looks at every machine.
func Deployment(ctx context.Context, targets target.Set, c target.Credentials, inv *inventory.Inventory) (*Observation, error) {
	return look(ctx, targets, c, inv, expectations(inv))
}

func look(ctx context.Context, targets target.Set, c target.Credentials, inv *inventory.Inventory, expected map[string]*expectation) (*Observation, error) {
	o := &Observation{
		Machines: map[string]Condition{}, Causes: map[string]string{}, Moved: map[string]bool{}, Faults: map[*inventory.Applied]string{},
		Failing: map[*inventory.Applied]bool{},
	}
	running := map[string]bool{}
	for _, id := range targets.IDs() {
		listed, err := targets[id].Provider.List(ctx, c.Deployment)
		if err != nil {
			return nil, fmt.Errorf("cannot list the machines of %s: %w", id, err)
		}
		for _, found := range listed {
			m := inv.Machines[found.Name]
			if m == nil || m.Target != id {
				continue
			}
			running[m.Name] = found.Running
			if m.Booted() && found.PublicAddress != "" && found.PublicAddress != m.PublicAddress {
				m.PublicAddress, o.Moved[m.Name] = found.PublicAddress, true
			}
		}
	}
	for name, m := range inv.Machines {
		o.Machines[name] = condition(m, running)
	}
	if err := o.lookAtVolumes(ctx, targets, c, inv); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(parallel)
	for name, e := range expected {
		if condition(inv.Machines[name], running) != Running {
			continue
		}
		group.Go(func() error {
			findings, err := survey(ctx, targets[inv.Machines[name].Target], c, inv.Machines[name], e)
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				o.Machines[name], o.Causes[name] = Unreachable, err.Error()
			}
			e.judge(findings, o)
			return ctx.Err()
		})
	}
	return o, group.Wait()
}

// Assume stands in for Deployment, and takes every machine that has booted to be well.
func Assume(inv *inventory.Inventory) *Observation {
	o := &Observation{Machines: map[string]Condition{}}
	for name, m := range inv.Machines {
		o.Machines[name] = condition(m, map[string]bool{name: true})
	}
	return o
}

func condition(m *inventory.Machine, running map[string]bool) Condition {
	up, exists := running[m.Name]
	switch {
	case m.Managed:
		return Running
	case m.Unavailable:
		return Unavailable
	case !m.Booted():
		return Pending
	case !exists:
		return Lost
	case !up:
		return Stopped
	}
	return Running
}

func survey(ctx context.Context, t *target.Target, c target.Credentials, m *inventory.Machine, e *expectation) (agent.Findings, error) {
	connecting, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	session, err := t.Connect(connecting, c, m, func(string) {})
	if err != nil {
		return agent.Findings{}, err
	}
	defer session.Close()
	limit := surveyTimeout
	if m.Managed { // a cloud answers only so many requests a second
		limit += time.Duration(len(e.survey.Checks)) * time.Second / 2
	}
	surveying, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return session.Survey(surveying, e.survey)
}
