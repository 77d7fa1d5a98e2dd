package executor

import (
	"context"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/target"
)

// leftoverTimeout bounds the wait for a task that an interrupted run left on a machine.
const leftoverTimeout = time.Hour

// rejoin follows a task that an earlier run was cut off from, and which may have ended or still be
// running. Its success counts only if its checks pass now, since anything may have happened since.
func (e *execution) rejoin(ctx context.Context, a application, key string) (result agent.Result, done bool, err error) {
	if result, err = e.attempt(ctx, a, key); err != nil || result.Error != "" {
		return result, false, err
	}
	if len(a.work.Task.Checks) == 0 {
		return result, true, nil
	}
	done, err = e.passes(ctx, a.machine, agent.Survey{Checks: a.work.Task.Checks, Secrets: a.work.Task.Secrets})
	return result, done, err
}

// passes tries each check once.
func (e *execution) passes(ctx context.Context, machine string, survey agent.Survey) (bool, error) {
	session, err := e.connect(ctx, machine)
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	findings, err := session.Survey(ctx, survey)
	return err == nil && strings.Join(findings.Faults, "") == "", err
}

// awaitLeftovers returns once a machine has ended what earlier runs left it doing. An agent takes
// one task at a time, so an empty one waits for that.
func (e *execution) awaitLeftovers(ctx context.Context, machine string) error {
	_, err := e.complete(ctx, machine, target.Job{Task: agent.Task{Timeout: leftoverTimeout}})
	return err
}
