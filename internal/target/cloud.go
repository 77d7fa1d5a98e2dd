package target

import (
	"cmp"
	"context"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
)

// Resources keeps what a cloud hosts for managed components. Both methods are safe to repeat.
type Resources interface {
	// Apply makes, updates or removes a resource, and returns its outputs once the cloud shows the change.
	Apply(ctx context.Context, deployment string, r *agent.Resource, waiting func(cause string)) (map[string]string, error)
	// Inspect says how a resource differs from what it should be, or returns "". It changes nothing.
	Inspect(ctx context.Context, deployment string, r *agent.Resource) (string, error)
}

// Connect reaches a machine's agent, or the cloud that a managed machine stands for.
func (t *Target) Connect(ctx context.Context, c Credentials, m *inventory.Machine, waiting func(cause string)) (Session, error) {
	if m.Managed && t.Resources != nil {
		return cloudSession{t.Resources, c.Deployment}, nil
	}
	return t.Agents.Connect(ctx, c, m, waiting)
}

// A cloudSession is an agent in the controller. It needs no journal: a task that was cut short is
// simply carried out again.
type cloudSession struct {
	resources  Resources
	deployment string
}

const (
	cloudTaskTimeout = 10 * time.Minute
	inspections      = 8
)

func (s cloudSession) Perform(ctx context.Context, job Job, onLine func(agent.Line)) (agent.Result, error) {
	bounded, cancel := context.WithTimeout(ctx, cmp.Or(job.Task.Timeout, cloudTaskTimeout))
	defer cancel()
	result := agent.Result{Outputs: map[string]string{}}
	for _, action := range job.Task.Actions {
		outputs, err := s.resources.Apply(bounded, s.deployment, action.Cloud, func(cause string) {
			onLine(agent.Line{Text: "waiting for " + cause, Wait: true})
		})
		if err != nil {
			return agent.Result{Error: err.Error()}, ctx.Err()
		}
		maps.Copy(result.Outputs, outputs)
	}
	return result, nil
}

// Survey fails if the cloud cannot be asked, which says nothing of the resources.
func (s cloudSession) Survey(ctx context.Context, survey agent.Survey) (agent.Findings, error) {
	findings := agent.Findings{Faults: make([]string, len(survey.Checks))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(inspections)
	for i, check := range survey.Checks {
		group.Go(func() (err error) {
			findings.Faults[i], err = s.resources.Inspect(ctx, s.deployment, check.Cloud)
			return err
		})
	}
	return findings, group.Wait()
}

func (cloudSession) Cancel(context.Context, string) error { return nil }
func (cloudSession) Close() error                         { return nil }
