package fleet_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agenttest"
	"github.com/lipari-deploy/lipari/internal/fleet"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/prosody"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/xmpp"
	"github.com/lipari-deploy/lipari/internal/xmpplink"
)

// patience bounds a test that has gone wrong.
const patience = 2 * time.Minute

// No machine of these tests fetches its program.
var program = fleet.Program{Architecture: "arm64", Content: []byte("an agent")}

func TestMain(m *testing.M) { agenttest.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v, want one with %q", err, cause)
	}
}

func patient(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// A rig is a deployment whose machines are processes on this host.
type rig struct{ *fleet.Fleet }

func newRig(t testing.TB) rig {
	t.Helper()
	if err := prosody.Installed(); err != nil {
		t.Skip(err)
	}
	r := newProcess(t.TempDir(), "trial", secret.Generate(20))
	t.Cleanup(func() { must(t, r.Revoke(context.Background(), "")) })
	return r
}

func newProcess(home, deployment string, key secret.Text) rig {
	direct := func(_ context.Context, address string) (string, error) { return address, nil }
	return rig{&fleet.Fleet{Home: home, Deployment: deployment, Secret: key, Forward: direct}}
}

func (r rig) server(t testing.TB) *prosody.Server {
	t.Helper()
	server, err := prosody.Open(t.Context(), r.Home, prosody.Options{})
	must(t, err)
	return server
}

func (r rig) enrol(t testing.TB, name string, exists bool) xmpplink.Enrolment {
	t.Helper()
	invitation, err := r.Enrol(patient(t), name, program, func() (bool, error) { return exists, nil })
	must(t, err)
	return invitation.Enrolment
}

// A machine is a real agent, with the state folder that the first-boot script would leave.
type machine struct {
	name, state string
	xmpplink.Enrolment
	stop func()
}

func (r rig) order(t testing.TB, name string) *machine {
	t.Helper()
	m := &machine{name: name, state: filepath.Join(t.TempDir(), "state"), Enrolment: r.enrol(t, name, false)}
	data, err := json.Marshal(m.Enrolment)
	must(t, err)
	must(t, os.Mkdir(m.state, 0o700))
	must(t, os.WriteFile(filepath.Join(m.state, "enrolment.json"), data, 0o600))
	return m
}

func (r rig) boot(t testing.TB, name string) *machine {
	t.Helper()
	m := r.order(t, name)
	m.start(t)
	return m
}

func (m *machine) start(t testing.TB) {
	t.Helper()
	path, err := programs.Find(programs.Agent, runtime.GOARCH)
	must(t, err)
	command := exec.Command(path, "connect", "--state", m.state)
	must(t, command.Start())
	m.stop = sync.OnceFunc(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	t.Cleanup(m.stop)
}

func (m *machine) credential(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(m.state, "credential"))
	must(t, err)
	return string(data)
}

func (m *machine) login(t *testing.T, account xmpp.JID, password string) xmpp.Login {
	t.Helper()
	login, err := xmpplink.Login(account, password, m.Server, m.Authority)
	must(t, err)
	return login
}

func (r rig) dial(t testing.TB, m *machine) *agent.Client {
	t.Helper()
	link, err := r.Dial(patient(t), m.name, func(string) {})
	must(t, err)
	t.Cleanup(func() { must(t, link.Close()) })
	return agent.NewClient(link)
}

func task(script string, env map[string]string) agent.Task {
	return agent.Task{Key: rand.Text(), Timeout: patience, Actions: []agent.Action{{Run: &agent.Script{Name: "trial", Text: script, Env: env}}}}
}

func succeed(t *testing.T, client *agent.Client) {
	t.Helper()
	if result, err := client.Run(patient(t), task("true", nil), nil); err != nil || result.Error != "" {
		t.Fatalf("a task gave %q and the error %v", result.Error, err)
	}
}
