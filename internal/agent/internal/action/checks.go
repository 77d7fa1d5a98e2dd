package action

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/pace"
)

// probePatience bounds one try of a check, so that one that hangs is tried afresh.
const probePatience = time.Minute

// awaitChecks returns when all the checks pass in one round.
func (p *performance) awaitChecks(ctx context.Context, checks []agent.Check) error {
	for _, check := range checks {
		if err := validateCheck(check); err != nil {
			return fmt.Errorf("cannot check %s: %w", awaited(check), err)
		}
	}
	var last *fault
	for pacer := pace.New(30*time.Millisecond, time.Second); ; {
		found := p.firstFault(ctx, checks)
		if found == nil {
			return nil
		}
		// A try that the deadline cut says less than the one before it.
		if ctx.Err() == nil || last == nil || last.check != found.check {
			last = found
		}
		p.announce(last)
		if err := p.failedUnit(ctx); err != nil {
			return fmt.Errorf("%w while waiting for %s: %w", err, awaited(last.check), last.cause)
		}
		if err := pacer.Pause(ctx); err != nil {
			p.showEvidence(ctx, last)
			return fmt.Errorf("%w while waiting for %s: %w", err, awaited(last.check), last.cause)
		}
	}
}

func (p *performance) firstFault(ctx context.Context, checks []agent.Check) *fault {
	for _, check := range checks {
		if found := p.scripts.probe(ctx, check, probePatience); found != nil {
			return found
		}
	}
	return nil
}

// announce lets a script that says what it waits for speak for itself.
func (p *performance) announce(found *fault) {
	if n := len(found.output); n > 0 && strings.HasPrefix(found.output[n-1], "waiting for ") {
		p.log.Relay(found.output[n-1])
		return
	}
	p.log.Wait("waiting for %s: %v", awaited(found.check), found.cause)
}

// failedUnit looks for a unit that the task started and that systemd has given up on.
func (p *performance) failedUnit(ctx context.Context) error {
	for _, unit := range p.started {
		if status, err := unit.Status(ctx); err == nil && status.Active == "failed" {
			unit.ShowJournal(ctx, p.log)
			return fmt.Errorf("%s failed (%s)", unit, status.Result)
		}
	}
	return nil
}

func (p *performance) showEvidence(ctx context.Context, found *fault) {
	for _, unit := range p.started {
		unit.ShowJournal(ctx, p.log)
	}
	for _, line := range found.output {
		p.log.Relay(line)
	}
}
