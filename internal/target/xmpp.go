package target

import (
	"context"
	"slices"
	"sync"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/fleet"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/programs"
)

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

func (a *xmppAgents) Connect(ctx context.Context, c Credentials, m *inventory.Machine, waiting func(string)) (Session, error) {
	build, err := a.ProgramHash(programs.Agent, m.Architecture)
	if err != nil {
		return nil, err
	}
	link, err := a.fleet(c).Dial(ctx, m.Name, waiting)
	if err != nil {
		return nil, err
	}
	return &xmppSession{session: sessionOver(link, m), fleet: a.fleet(c), machine: m, outdated: link.Build() != build}, nil
}

func sessionOver(link *fleet.Link, m *inventory.Machine) *session {
	return &session{Client: agent.NewClient(link), architecture: m.Architecture}
}

// An xmppSession tries again at what its callers do not, since a restart of the server breaks every
// idle session while the machines are well.
type xmppSession struct {
	*session
	fleet   *fleet.Fleet
	machine *inventory.Machine
	// outdated says that the agent was of another build. It is replaced before a task, and not on
	// connecting, because that takes longer than a look at a deployment may.
	outdated bool
}

func (s *xmppSession) Perform(ctx context.Context, job Job, onLine func(agent.Line)) (agent.Result, error) {
	if !s.outdated {
		return s.session.Perform(ctx, job, onLine)
	}
	current, err := s.upToDate(ctx, func(cause string) {
		if onLine != nil {
			onLine(agent.Line{Text: cause, Wait: true})
		}
	})
	if err != nil {
		return agent.Result{}, err
	}
	defer current.Close()
	return current.Perform(ctx, job, onLine)
}

// Survey replaces an outdated agent only if that cannot answer.
func (s *xmppSession) Survey(ctx context.Context, survey agent.Survey) (agent.Findings, error) {
	if findings, err := s.session.Survey(ctx, survey); err == nil || ctx.Err() != nil {
		return findings, err
	}
	current, err := s.upToDate(ctx, func(string) {})
	if err != nil {
		return agent.Findings{}, err
	}
	defer current.Close()
	return current.Survey(ctx, survey)
}

func (s *xmppSession) Cancel(ctx context.Context, key string) error {
	if err := s.session.Cancel(ctx, key); err == nil || ctx.Err() != nil {
		return err
	}
	link, err := s.fleet.Dial(ctx, s.machine.Name, func(string) {})
	if err != nil {
		return err
	}
	defer link.Close()
	return agent.NewClient(link).Cancel(ctx, key)
}

// upToDate returns a new session, with an agent of this Lipari's build.
func (s *xmppSession) upToDate(ctx context.Context, waiting func(string)) (*session, error) {
	program, err := agentProgram(s.machine)
	if err != nil {
		return nil, err
	}
	link, err := s.fleet.DialUpToDate(ctx, s.machine.Name, program, waiting)
	if err != nil {
		return nil, err
	}
	return sessionOver(link, s.machine), nil
}
