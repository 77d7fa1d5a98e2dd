package target

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/lipari-deploy/lipari/agent"
	"github.com/lipari-deploy/lipari/internal/fleet"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/launcher"
)

// mostUpgrades bounds the attempts of one connection at replacing an agent of another build.
const mostUpgrades = 3

// A Forwarder lets machines that have no way out of their network reach an address that this host
// reaches. It returns the address for machines.
type Forwarder func(ctx context.Context, deployment, address string) (string, error)

// OverXMPP reaches agents that connect outward to the XMPP server of a home. Forward is nil if the
// provider's machines can reach that by themselves.
func OverXMPP(home string, p launcher.Provider, forward Forwarder) Agents {
	return &xmppAgents{home: home, provider: p, forward: forward, programs: OverSSH(p), fleets: map[string]*fleet.Fleet{}}
}

type xmppAgents struct {
	home     string
	provider launcher.Provider
	forward  Forwarder
	// programs knows the hashes of Lipari's programs, which are the same over any transport.
	programs Agents

	mu     sync.Mutex
	fleets map[string]*fleet.Fleet
}

func (a *xmppAgents) fleet(c Credentials) *fleet.Fleet {
	a.mu.Lock()
	defer a.mu.Unlock()
	f := a.fleets[c.Deployment]
	if f == nil {
		f = &fleet.Fleet{Home: a.home, Deployment: c.Deployment, Secret: c.PrivateKey}
		if a.forward != nil {
			f.Forward = func(ctx context.Context, address string) (string, error) {
				return a.forward(ctx, c.Deployment, address)
			}
		}
		a.fleets[c.Deployment] = f
	}
	return f
}

func agentProgram(m *inventory.Machine) (fleet.Program, error) {
	content, err := readProgram(programs.Agent, m.Architecture)
	return fleet.Program{Architecture: m.Architecture, Content: content}, err
}

func (a *xmppAgents) Enrol(ctx context.Context, c Credentials, m *inventory.Machine, order *launcher.Order) error {
	program, err := agentProgram(m)
	if err != nil {
		return err
	}
	invitation, err := a.fleet(c).Enrol(ctx, m.Name, program, func() (bool, error) {
		machines, err := a.provider.List(ctx, c.Deployment)
		return slices.ContainsFunc(machines, func(other launcher.Machine) bool { return other.Name == m.Name }), err
	})
	if err == nil {
		order.Setup, err = invitation.Setup()
	}
	return err
}

func (a *xmppAgents) Revoke(ctx context.Context, c Credentials, machine string) error {
	return a.fleet(c).Revoke(ctx, machine)
}

func (a *xmppAgents) ProgramHash(name, architecture string) (string, error) {
	return a.programs.ProgramHash(name, architecture)
}

// Connect brings the agent to this Lipari's build, as a connection over SSH does.
func (a *xmppAgents) Connect(ctx context.Context, c Credentials, m *inventory.Machine, waiting func(string)) (Session, error) {
	build, err := a.ProgramHash(programs.Agent, m.Architecture)
	if err != nil {
		return nil, err
	}
	for range mostUpgrades + 1 {
		link, err := a.fleet(c).Dial(ctx, m.Name, waiting)
		if err != nil {
			return nil, err
		}
		if link.Build() == build {
			redial := func(ctx context.Context) (*fleet.Link, error) { return a.fleet(c).Dial(ctx, m.Name, func(string) {}) }
			return &xmppSession{&session{Client: agent.NewClient(link), architecture: m.Architecture}, redial}, nil
		}
		waiting("waiting for the agent to be replaced with this Lipari's")
		if err := upgrade(ctx, link, m); err != nil {
			return nil, fmt.Errorf("cannot replace the agent: %w", err)
		}
	}
	return nil, fmt.Errorf("the agent is still of another build after it was replaced; see whether another version of Lipari is using %s", m.Name)
}

func upgrade(ctx context.Context, link *fleet.Link, m *inventory.Machine) error {
	defer link.Close()
	program, err := agentProgram(m)
	if err != nil {
		return err
	}
	return link.Upgrade(ctx, program)
}

// An xmppSession tries again at what its callers do not, since a restart of the server breaks every
// idle session while the machines are well.
type xmppSession struct {
	*session
	redial func(context.Context) (*fleet.Link, error)
}

func (s *xmppSession) Survey(ctx context.Context, survey agent.Survey) (findings agent.Findings, err error) {
	err = s.twice(ctx, func(client *agent.Client) (err error) {
		findings, err = client.Survey(ctx, survey)
		return err
	})
	return findings, err
}

func (s *xmppSession) Cancel(ctx context.Context, key string) error {
	return s.twice(ctx, func(client *agent.Client) error { return client.Cancel(ctx, key) })
}

func (s *xmppSession) twice(ctx context.Context, ask func(*agent.Client) error) error {
	if err := ask(s.Client); err == nil || ctx.Err() != nil {
		return err
	}
	link, err := s.redial(ctx)
	if err != nil {
		return err
	}
	defer link.Close()
	return ask(agent.NewClient(link))
}
