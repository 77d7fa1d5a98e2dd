package target

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"os"
	"sync"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/sshlink"
	"golang.org/x/crypto/ssh"
)

const sshPort = 22

// SSHHost describes the way into a provider's machine.
func SSHHost(p launcher.Provider, c Credentials, m *inventory.Machine) (sshlink.Host, error) {
	key, err := ssh.ParsePrivateKey([]byte(c.PrivateKey.Reveal()))
	if err != nil {
		return sshlink.Host{}, fmt.Errorf("cannot read the deployment's SSH key: %w", err)
	}
	handle := m.Handle(c.Deployment)
	return sshlink.Host{
		Dial: func(ctx context.Context) (net.Conn, error) { return p.Dial(ctx, handle, sshPort) },
		User: m.User, HostKey: m.HostKey, NextHostKey: m.NextHostKey, Key: key, Architecture: m.Architecture,
	}, nil
}

// OverSSH reaches the agents of a provider's machines over SSH.
func OverSSH(p launcher.Provider) Agents { return &sshAgents{provider: p, hashes: map[string]string{}} }

type sshAgents struct {
	provider launcher.Provider
	mu       sync.Mutex
	hashes   map[string]string
}

// Enrol has nothing to add to the order's authorized key.
func (*sshAgents) Enrol(context.Context, Credentials, *inventory.Machine, *launcher.Order) error {
	return nil
}

// Revoke has nothing to do: an agent that is dialled holds no credential.
func (*sshAgents) Revoke(context.Context, Credentials, string) error { return nil }

func (a *sshAgents) Connect(ctx context.Context, c Credentials, m *inventory.Machine, waiting func(string)) (Session, error) {
	host, err := SSHHost(a.provider, c, m)
	if err != nil {
		return nil, err
	}
	transport, err := sshlink.Connect(ctx, host, waiting)
	if err != nil {
		return nil, err
	}
	return &session{Client: agent.NewClient(transport), architecture: m.Architecture}, nil
}

func (a *sshAgents) ProgramHash(name, architecture string) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	key := name + " " + architecture
	if a.hashes[key] == "" {
		content, err := readProgram(name, architecture)
		if err != nil {
			return "", err
		}
		sum := sha256.Sum256(content)
		a.hashes[key] = hex.EncodeToString(sum[:])
	}
	return a.hashes[key], nil
}

func readProgram(name, architecture string) ([]byte, error) {
	path, err := programs.Find(name, architecture)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

type session struct {
	*agent.Client
	architecture string
}

func (s *session) Perform(ctx context.Context, job Job, onLine func(agent.Line)) (agent.Result, error) {
	for _, name := range job.Programs {
		content, err := readProgram(name, s.architecture)
		if err == nil {
			_, err = s.Upload(ctx, content)
		}
		if err != nil {
			return agent.Result{}, err
		}
	}
	return s.Run(ctx, job.Task, onLine)
}
