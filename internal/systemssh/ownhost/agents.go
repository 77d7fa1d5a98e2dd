package ownhost

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/sshlink"
	"github.com/lipari-deploy/lipari/internal/target"
)

// Agents reaches the agents of a provider whose offers are named by their SSH destinations.
func Agents(p launcher.Provider) target.Agents { return agents{target.OverSSH(p)} }

// agents differ from those over Lipari's own SSH only in the way in.
type agents struct{ target.Agents }

func (agents) Connect(ctx context.Context, _ target.Credentials, m *inventory.Machine, waiting func(string)) (target.Session, error) {
	transport, err := sshlink.ConnectBySystem(ctx, m.Offer, m.User, m.Architecture, waiting)
	if err != nil {
		return nil, err
	}
	return &session{Client: agent.NewClient(transport), destination: m.Offer, architecture: m.Architecture}, nil
}

type session struct {
	*agent.Client
	destination, architecture string
}

func (s *session) Perform(ctx context.Context, job target.Job, onLine func(agent.Line)) (agent.Result, error) {
	for _, name := range job.Programs {
		if err := s.send(ctx, name); err != nil {
			return agent.Result{}, err
		}
	}
	if units, removes := undoings(job.Task.Actions); removes || len(units) > 0 {
		installed, err := review(ctx, s.destination, units)
		if err != nil {
			return agent.Result{}, err
		}
		job.Task.Actions = removingOnly(installed, job.Task.Actions)
	}
	return s.Run(ctx, job.Task, onLine)
}

func (s *session) send(ctx context.Context, program string) error {
	path, err := programs.Find(program, s.architecture)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(path)
	if err == nil {
		_, err = s.Upload(ctx, content)
	}
	return err
}

// undoings returns the units that actions stop, and whether they remove packages.
func undoings(actions []agent.Action) (units []string, removes bool) {
	for _, action := range actions {
		if action.Service != nil && action.Service.State == agent.Stopped {
			units = append(units, action.Service.Unit)
		}
		removes = removes || (action.Packages != nil && len(action.Packages.Remove) > 0)
	}
	return units, removes
}

// removingOnly keeps a component from removing a package that it found on the host.
func removingOnly(installed []string, actions []agent.Action) []agent.Action {
	actions = slices.Clone(actions)
	for i, action := range actions {
		if action.Packages == nil {
			continue
		}
		actions[i].Packages = &agent.Packages{
			Install: action.Packages.Install,
			Remove: slices.DeleteFunc(slices.Clone(action.Packages.Remove), func(name string) bool {
				return !slices.Contains(installed, name[:strings.IndexAny(name+"=", ":=")])
			}),
		}
	}
	return actions
}
