package sshlink

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agenttest"
)

func TestMain(m *testing.M) { agenttest.Main(m) }

func TestSSHConforms(t *testing.T) {
	agenttest.Conform(t, func(t *testing.T) agenttest.Rig {
		server := newTestServer(t)
		server.greeting = "Welcome.\nYou have no mail"
		return agenttest.Rig{
			State:   filepath.Join(server.host.Folder, "state"),
			Connect: func() (agent.Transport, error) { return Connect(t.Context(), server.host, nil) },
		}
	})
}

// waitsOf connects, closes the connection and returns the waits.
func waitsOf(ctx context.Context, host Host) (waits []string, err error) {
	transport, err := Connect(ctx, host, func(cause string) { waits = append(waits, cause) })
	if err != nil {
		return waits, err
	}
	return waits, transport.Close()
}

func TestABootingMachineIsAwaitedAndTheAgentInstalledOnce(t *testing.T) {
	server := newTestServer(t)
	host, tries := server.host, 0
	host.Dial = func(ctx context.Context) (net.Conn, error) {
		if tries++; tries < 3 {
			return nil, errors.New("connection refused")
		}
		return server.host.Dial(ctx)
	}
	for _, want := range [][]string{{"waiting for SSH: connection refused", "installing the agent"}, nil} {
		if waits, err := waitsOf(t.Context(), host); err != nil || !slices.Equal(waits, want) {
			t.Fatalf("got the waits %q and %v, want %q", waits, err, want)
		}
	}
	installed := must(os.ReadDir(filepath.Join(host.Folder, "programs")))
	if len(installed) != 1 || installed[0].Name() != must(loadAgent(host.Architecture)).hash || must(installed[0].Info()).Mode() != 0o700 {
		t.Errorf("the folder holds %v", installed)
	}
}

func TestGivingUpNamesTheLastCause(t *testing.T) {
	host := newTestServer(t).host
	host.Dial = func(context.Context) (net.Conn, error) { return nil, errors.New("no route") }
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Connect(ctx, host, func(string) { cancel() })
	if !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "no route") {
		t.Errorf("got %v", err)
	}
}

func TestTheTransportOutlivesTheContextOfConnect(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client := agent.NewClient(must(Connect(ctx, newTestServer(t).host, nil)))
	defer client.Close()
	cancel()
	if _, err := client.Upload(t.Context(), []byte("content")); err != nil {
		t.Error(err)
	}
}

func is[E error](err error) bool { return errors.As(err, new(E)) }

func TestRefusalsAreKeptApartAndNeverRetried(t *testing.T) {
	otherKey, otherPublic := newSigner()
	otherType := must(ssh.NewPublicKey(must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)).Public()))
	for name, test := range map[string]struct {
		spoil func(*testServer)
		is    func(error) bool
	}{
		"wrong host key":      {func(s *testServer) { s.host.HostKey = otherPublic }, is[*HostKeyError]},
		"no key of that type": {func(s *testServer) { s.host.HostKey = string(ssh.MarshalAuthorizedKey(otherType)) }, is[*HostKeyError]},
		"refused login":       {func(s *testServer) { s.host.Key = otherKey }, is[*LoginError]},
		"sudo wants a password": {
			func(s *testServer) { s.useSudo(`echo "sudo: a password is required" >&2; exit 1`) },
			func(err error) bool {
				return is[*SudoError](err) && strings.Contains(err.Error(), "password is required")
			},
		},
		"folder open to others": {
			func(s *testServer) {
				folder := filepath.Join(s.host.Folder, "programs")
				must(0, errors.Join(os.MkdirAll(folder, 0o700), os.Chmod(folder, 0o777)))
			},
			func(err error) bool { return err != nil && strings.Contains(err.Error(), "root alone can change") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := newTestServer(t)
			test.spoil(server)
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if _, err := waitsOf(ctx, server.host); !test.is(err) || server.dials.Load() != 1 {
				t.Errorf("got %v after %d dials", err, server.dials.Load())
			}
		})
	}
}

// useSudo logs in as another user, with a script in the place of sudo.
func (s *testServer) useSudo(script string) {
	s.host.User = "admin"
	must(0, os.WriteFile(filepath.Join(s.path, "sudo"), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

// A mutedConn loses what is written to it, as a network does when a machine has gone.
type mutedConn struct {
	net.Conn
	muted *atomic.Bool
}

func (c mutedConn) Write(p []byte) (int, error) {
	if c.muted.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func TestASilentMachineEndsACall(t *testing.T) {
	server := newTestServer(t)
	host, muted := server.host, new(atomic.Bool)
	host.Dial = func(ctx context.Context) (net.Conn, error) {
		conn, err := server.host.Dial(ctx)
		return mutedConn{conn, muted}, err
	}
	conn := must(login(t.Context(), host))
	session := must(startAgent(conn, host, must(loadAgent(host.Architecture)), func(string) {}))
	muted.Store(true)
	session.conn = watch(conn.Client, time.Millisecond, 50*time.Millisecond)
	client := agent.NewClient(agent.NewStream(session))
	defer client.Close()
	if _, err := client.Survey(t.Context(), agent.Survey{}); err == nil || !strings.Contains(err.Error(), "has not answered for 50ms") {
		t.Errorf("got %v", err)
	}
}

func TestCloudInitIsAwaitedBeforeTheAgentIsInstalled(t *testing.T) {
	server := newTestServer(t)
	finished := filepath.Join(t.TempDir(), "finished")
	must(0, os.WriteFile(filepath.Join(server.path, "systemctl"), []byte("#!/bin/sh\n[ -e '"+finished+"' ] || echo 42\n"), 0o700))
	var waits []string
	transport := must(Connect(t.Context(), server.host, func(cause string) {
		waits = append(waits, cause)
		must(0, os.WriteFile(finished, nil, 0o600))
	}))
	defer transport.Close()
	if waits[0] != "waiting for cloud-init to finish" || waits[len(waits)-1] != "installing the agent" {
		t.Errorf("the waits are %q", waits)
	}
}

func TestTheNextHostKeyIsAcceptedToo(t *testing.T) {
	host := newTestServer(t).host
	_, other := newSigner()
	for _, keys := range [][2]string{{host.HostKey, other}, {other, host.HostKey}, {other, other}} {
		host.HostKey, host.NextHostKey = keys[0], keys[1]
		if _, err := waitsOf(t.Context(), host); (err != nil) != (keys[0] == keys[1]) {
			t.Errorf("with %q: %v", keys, err)
		}
	}
}
