package simulated

import (
	"context"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/target"
)

// Enrol implements target.Agents.
func (*Simulation) Enrol(context.Context, target.Credentials, *inventory.Machine, *launcher.Order) error {
	return nil
}

// Revoke implements target.Agents.
func (*Simulation) Revoke(context.Context, target.Credentials, string) error { return nil }

// Connect implements target.Agents.
func (s *Simulation) Connect(context.Context, target.Credentials, *inventory.Machine, func(string)) (target.Session, error) {
	return session{s}, nil
}

// ProgramHash implements target.Agents. No program is sent, so none has to exist.
func (*Simulation) ProgramHash(name, _ string) (string, error) { return name, nil }

type session struct{ *Simulation }

// Perform tells what a real agent would do. Every output is "0", but for a URL, which people see.
func (s session) Perform(ctx context.Context, job target.Job, onLine func(agent.Line)) (agent.Result, error) {
	for _, action := range job.Task.Actions {
		text, d := describe(action)
		onLine(agent.Line{Text: text + " (simulated)", Wait: true})
		if err := s.pause(ctx, d); err != nil {
			return agent.Result{}, err
		}
		onLine(agent.Line{Text: "simulated: done " + text})
	}
	if s.options.Fail != "" && strings.Contains(job.Title, s.options.Fail) {
		return agent.Result{Error: "a simulated failure, as LIPARI_SIMULATED_FAIL asks"}, nil
	}
	if len(job.Task.Checks) > 0 {
		onLine(agent.Line{Text: "waiting for the health check (simulated)", Wait: true})
		if err := s.pause(ctx, 400*time.Millisecond); err != nil {
			return agent.Result{}, err
		}
	}
	outputs := map[string]string{}
	for _, name := range job.Outputs {
		outputs[name] = "0"
		if name == "url" {
			outputs[name] = "https://simulated.invalid"
		}
	}
	return agent.Result{Outputs: outputs}, nil
}

func describe(a agent.Action) (string, time.Duration) {
	switch {
	case a.Packages != nil && a.Packages.Upgrade:
		return "installing the updates", 2 * time.Second
	case a.Packages != nil && len(a.Packages.Install) > 0:
		return "installing " + strings.Join(a.Packages.Install, ", "), 2 * time.Second
	case a.Packages != nil:
		return "removing " + strings.Join(a.Packages.Remove, ", "), time.Second
	case a.File != nil && a.File.Absent:
		return "removing " + a.File.Path, 50 * time.Millisecond
	case a.File != nil:
		return "writing " + a.File.Path, 50 * time.Millisecond
	case a.Cloud != nil && a.Cloud.Absent:
		return "removing the " + a.Cloud.Kind, 300 * time.Millisecond
	case a.Cloud != nil:
		return "making the " + a.Cloud.Kind, 300 * time.Millisecond
	case a.Directory != nil:
		return "making " + a.Directory.Path, 50 * time.Millisecond
	case a.Service != nil:
		return "getting " + a.Service.Unit + " " + string(a.Service.State), 300 * time.Millisecond
	}
	return "running " + a.Run.Name, 300 * time.Millisecond
}

func (session) Cancel(context.Context, string) error { return nil }

// Survey finds every check passing. It has no files to hash.
func (session) Survey(_ context.Context, survey agent.Survey) (agent.Findings, error) {
	return agent.Findings{Faults: make([]string, len(survey.Checks))}, nil
}

func (session) Close() error { return nil }
