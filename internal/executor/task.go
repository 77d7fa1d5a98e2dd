package executor

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/planner"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/runner"
	"github.com/lipari-deploy/lipari/internal/target"
)

const (
	// grace is how long after a task's own deadline its result is still awaited. It covers the
	// wait behind a task that an interrupted run left on the machine.
	grace = 5 * time.Minute
	// maxReconnections bounds how often in a row a connection may break with no new output.
	maxReconnections = 5
	reconnectPause   = time.Second
	cancelTimeout    = 15 * time.Second
)

func (e *execution) connect(ctx context.Context, machine string) (target.Session, error) {
	timeout := connectTimeout
	if e.step.Do == string(planner.Boot) {
		timeout = bootTimeout / 2 // the first contact waits for the machine to set itself up
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	session, err := e.sessions.get(ctx, e.machine(machine), e.waiting)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the agent on %s: %w", machine, err)
	}
	return session, nil
}

// newKey names an attempt by deployment, run, step and what it does, so that a process which takes
// the step over asks for the same one. The nonce goes in too, since a home that was put back from a
// backup numbers its runs anew.
func (e *execution) newKey(what string) string {
	e.sent[what]++
	sum := sha256.Sum256([]byte(e.Nonce + what))
	return fmt.Sprintf("%s-%d-%x-%d-%d", e.Credentials.Deployment, e.Journal.Run(), sum[:5], e.step.ID, e.sent[what])
}

// keyed gives a key to a task that has no digest.
func (e *execution) keyed(task agent.Task) agent.Task {
	what, _ := json.Marshal(agent.Task{Actions: task.Actions, Checks: task.Checks}) // it holds only text and numbers
	task.Key = e.newKey(string(what))
	return task
}

// perform has a machine carry out a job, and follows it over as many connections as it takes. An
// error means that the outcome is unknown.
func (e *execution) perform(ctx context.Context, machine string, job target.Job) (agent.Result, error) {
	if err := e.Journal.Flush(); err != nil {
		return agent.Result{}, err
	}
	job.Title = e.step.Title
	following, cancel := context.WithTimeout(ctx, job.Task.Timeout+grace)
	defer cancel()
	for told, broken := 0, 0; ; {
		session, err := e.connect(following, machine)
		if err != nil {
			return agent.Result{}, err
		}
		heard := 0
		result, err := session.Perform(following, job, func(line agent.Line) {
			// Each connection gives the output from its first line.
			if heard++; heard > told {
				told, broken = heard, 0
				e.relay(line)
			}
		})
		if err == nil {
			return result, nil
		}
		if following.Err() != nil {
			return e.abandon(ctx, session, job)
		}
		e.sessions.drop(machine)
		if broken++; broken > maxReconnections {
			return agent.Result{}, err
		}
		e.waiting(fmt.Sprintf("waiting to reconnect to %s: %v", machine, err))
		select {
		case <-time.After(reconnectPause):
		case <-following.Done():
		}
	}
}

func (e *execution) relay(line agent.Line) {
	if line.Wait {
		e.waiting(line.Text)
	} else {
		e.post(report.StepOutput, line.Text)
	}
}

// abandon stops a task whose run was cancelled, or whose result is overdue.
func (e *execution) abandon(ctx context.Context, session target.Session, job target.Job) (agent.Result, error) {
	if cause := context.Cause(ctx); errors.Is(cause, runner.ErrHandedOver) {
		return agent.Result{}, cause
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer cancel()
	if err := session.Cancel(ctx, job.Task.Key); err != nil {
		return agent.Result{}, fmt.Errorf("no result after %s: %w", job.Task.Timeout+grace, err)
	}
	return agent.Result{Error: fmt.Sprintf("no result after %s", job.Task.Timeout+grace)}, nil
}

// complete is perform for a task that has no digest, and whose failure is an error too.
func (e *execution) complete(ctx context.Context, machine string, job target.Job) (outputs map[string]string, err error) {
	job.Task = e.keyed(job.Task)
	result, err := e.perform(ctx, machine, job)
	if err == nil {
		err = verdict(result, job.Outputs)
	}
	return result.Outputs, err
}
