package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/patch"
)

const (
	// rebootTimeout leaves time for a database to stop, and for a physical host's firmware.
	rebootTimeout = 20 * time.Minute
	// knockTimeout bounds one try, since a machine that goes down may leave a connection hanging.
	knockTimeout = 10 * time.Second
)

// reboot returns once the machine's agent answers from a new boot.
func (e *execution) reboot(ctx context.Context) error {
	machine := e.step.Machine
	if err := e.performOn(ctx, machine, patch.Reboot()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, rebootTimeout)
	defer cancel()
	e.waiting("waiting for " + machine + " to go down and come back")
	for {
		e.sessions.drop(machine)
		err := e.knock(ctx, machine)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(reconnectPause / 2):
		case <-ctx.Done():
			return fmt.Errorf("%s is not back after %s: %w; look at its console", machine, rebootTimeout, err)
		}
	}
}

func (e *execution) knock(ctx context.Context, machine string) error {
	ctx, cancel := context.WithTimeout(ctx, knockTimeout)
	defer cancel()
	session, err := e.sessions.get(ctx, e.machine(machine), func(string) {})
	if err != nil {
		return err
	}
	findings, err := session.Survey(ctx, agent.Survey{Checks: []agent.Check{patch.Rebooted()}})
	if err == nil && (len(findings.Faults) != 1 || findings.Faults[0] != "") {
		return errors.New("it has not gone down")
	}
	return err
}
