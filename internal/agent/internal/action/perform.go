// Package action does what a task or a survey asks of this machine.
package action

import (
	"context"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/apt"
	"github.com/lipari-deploy/lipari/internal/agent/internal/journal"
	"github.com/lipari-deploy/lipari/internal/agent/internal/systemd"
	"github.com/lipari-deploy/lipari/internal/agent/internal/transcript"
)

// A performance is one task in progress.
type performance struct {
	journal  *journal.Journal
	log      *transcript.Transcript
	packages *apt.Manager
	scripts  scripts
	notices  notices
	// started holds the units that the task has started, restarted or reloaded.
	started []systemd.Unit
}

// Perform carries out a task, and returns the outputs of its scripts even if it fails. The caller
// must have the machine's turn, and must clean the error before showing it.
func Perform(ctx context.Context, task agent.Task, state *journal.Journal, scratch string, log *transcript.Transcript) (map[string]string, error) {
	p := &performance{
		journal:  state,
		log:      log,
		packages: apt.New(log),
		scripts:  newScripts(scratch, log),
		notices:  notices{folder: state.Notices()},
	}
	return p.scripts.outputs, p.perform(ctx, task)
}

func (p *performance) perform(ctx context.Context, task agent.Task) error {
	if err := p.packages.RestorePolicy(); err != nil {
		p.log.Say("%v", err)
	}
	for i, action := range task.Actions {
		if ctx.Err() != nil {
			return fmt.Errorf("%w before action %d", context.Cause(ctx), i+1)
		}
		if err := p.act(ctx, action); err != nil {
			return err
		}
	}
	if err := p.tellNotices(ctx); err != nil {
		return err
	}
	if err := p.awaitChecks(ctx, task.Checks); err != nil {
		return err
	}
	return p.notices.settle()
}

func (p *performance) act(ctx context.Context, action agent.Action) error {
	switch {
	case action.Packages != nil && action.Packages.Upgrade:
		return p.packages.Upgrade(ctx)
	case action.Packages != nil:
		if err := p.packages.Remove(ctx, action.Packages.Remove); err != nil {
			return err
		}
		return p.packages.Install(ctx, action.Packages.Install)
	case action.File != nil:
		return p.setFile(*action.File)
	case action.Directory != nil:
		return makeDirectory(*action.Directory)
	case action.Service != nil:
		return p.setService(ctx, *action.Service)
	case action.Run != nil:
		if err := p.tellNotices(ctx); err != nil {
			return err
		}
		p.log.Wait("running %s", action.Run.Name)
		return p.scripts.run(ctx, *action.Run, p.log.Relay)
	}
	return fmt.Errorf("cannot carry out an empty action")
}
