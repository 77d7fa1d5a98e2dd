package action

import (
	"context"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/systemd"
)

func (p *performance) setService(ctx context.Context, service agent.Service) error {
	unit, err := systemd.Named(service.Unit)
	if err != nil {
		return err
	}
	switch service.State {
	case agent.Running:
		return p.start(ctx, unit)
	case agent.Stopped:
		return p.stop(ctx, unit)
	case agent.Reloaded:
		return p.refresh(ctx, notice{reloadDue, unit})
	case agent.Restarted:
		return p.refresh(ctx, notice{restartDue, unit})
	}
	return fmt.Errorf("cannot put %s in the state %q; the states are running, stopped, reloaded and restarted", unit, service.State)
}

// refresh goes through a notice, so that it merges with any that a file has just given.
func (p *performance) refresh(ctx context.Context, due notice) error {
	if err := p.notices.post(due); err != nil {
		return err
	}
	p.notices.adopt(due.unit)
	return p.tellNotices(ctx)
}

func (p *performance) start(ctx context.Context, unit systemd.Unit) error {
	p.notices.adopt(unit)
	if err := p.tellNotices(ctx); err != nil {
		return err
	}
	p.watch(unit)
	return unit.Start(ctx, p.log)
}

// stop does not tell the unit its own notices: settings that it rejects must not keep it running.
func (p *performance) stop(ctx context.Context, unit systemd.Unit) error {
	p.notices.disown(unit)
	if err := p.tellNotices(ctx); err != nil {
		return err
	}
	p.started = slices.DeleteFunc(p.started, func(started systemd.Unit) bool { return started == unit })
	if err := unit.Stop(ctx, p.log); err != nil {
		return err
	}
	return p.notices.clear(notice{reloadDue, unit}, notice{restartDue, unit}, notice{told, unit})
}

func (p *performance) watch(unit systemd.Unit) {
	if !slices.Contains(p.started, unit) {
		p.started = append(p.started, unit)
	}
}
