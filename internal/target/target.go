// Package target joins a provider of machines to the way in which their agents are reached.
package target

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/provider"
)

// A Target is where a deployment runs.
type Target struct {
	Kind, Summary string
	// Custom, if set, makes this only a kind that a program adds, from which a target is opened for each use.
	Custom *provider.Kind
	// Simulated means that there are no machines.
	Simulated bool
	// Cloud means that machines need a firewall, and a host key planted in them.
	Cloud bool
	// AdminFrom lists the address ranges from which a cloud's machines take SSH.
	AdminFrom []string
	Provider  launcher.Provider
	Agents    Agents
	// Cache is set if the provider builds layers.
	Cache launcher.Cache
	// Volumes is set if the provider has disks that outlive its machines.
	Volumes launcher.Volumes
	// Addresses is nil if no address outlives its machine.
	Addresses launcher.Addresser
	// Resources is nil unless the target hosts managed components.
	Resources Resources
	// Shell, if set, opens a root shell in the provider's own way.
	Shell func(ctx context.Context, c Credentials, m *inventory.Machine, command string, stdin io.Reader, stdout, stderr io.Writer) (int, error)
}

// A Set holds a deployment's targets by their ids.
type Set map[string]*Target

// IDs lists the targets in a fixed order.
func (s Set) IDs() []string { return slices.Sorted(maps.Keys(s)) }

// Any returns one of the targets, for what they all have in common: they are all simulated or
// none is, and they send the same programs.
func (s Set) Any() *Target { return s[s.IDs()[0]] }

// Credentials identify a deployment to its provider and its machines.
type Credentials struct {
	Deployment    string
	PrivateKey    secret.Text
	AuthorizedKey string
}

// Agents reaches the agents of a target's machines.
type Agents interface {
	// Enrol completes the order for a machine with what its agent needs in order to be reached.
	Enrol(ctx context.Context, c Credentials, m *inventory.Machine, order *launcher.Order) error
	// Revoke ends the access of one machine's agent, or of all the deployment's if the name is empty.
	Revoke(ctx context.Context, c Credentials, machine string) error
	// Connect waits until the machine's agent answers, and calls waiting with each cause.
	Connect(ctx context.Context, c Credentials, m *inventory.Machine, waiting func(cause string)) (Session, error)
	// ProgramHash returns the SHA-256 of one of Lipari's programs, as a session would send it.
	ProgramHash(name, architecture string) (string, error)
}

// A Session is a connection to one agent. After an error it must be closed.
type Session interface {
	// Perform is as agent.Client.Run: an error means that the outcome is unknown.
	Perform(ctx context.Context, job Job, onLine func(agent.Line)) (agent.Result, error)
	Cancel(ctx context.Context, key string) error
	Survey(ctx context.Context, survey agent.Survey) (agent.Findings, error)
	Close() error
}

// A Job is a task, and what is known about it.
type Job struct {
	Title string
	Task  agent.Task
	// Programs are sent before the task starts. Outputs are expected of it.
	Programs, Outputs []string
}
