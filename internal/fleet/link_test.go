package fleet_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agenttest"
)

func TestXMPPConforms(t *testing.T) {
	if testing.Short() {
		t.Skip("sends many megabytes through the server")
	}
	r := newRig(t)
	var machines atomic.Int32
	agenttest.Conform(t, func(t *testing.T) agenttest.Rig {
		m := r.boot(t, fmt.Sprint("m", machines.Add(1)))
		return agenttest.Rig{State: m.state, Connect: func() (agent.Transport, error) { return r.Dial(patient(t), m.name, func(string) {}) }}
	})
}

func TestATaskRunsOnceThoughServerAndAgentAreKilled(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	m, folder := r.boot(t, "m1"), t.TempDir()
	held := task(`cd "$FOLDER"; echo ran >>count; echo holding; until [ -e released ] || [ ! -d "$FOLDER" ]; do sleep 0.02; done`,
		map[string]string{"FOLDER": folder})
	_, err := r.dial(t, m).Run(patient(t), held, func(line agent.Line) {
		if id := r.server(t).Process(); line.Text == "holding" && id > 0 {
			must(t, syscall.Kill(id, syscall.SIGKILL))
		}
	})
	refused(t, err, "XMPP server")
	_, err = r.dial(t, m).Run(patient(t), held, func(agent.Line) { m.stop() })
	if err == nil || strings.Contains(err.Error(), "silent") {
		t.Errorf("the loss of the agent gave the error %v", err)
	}
	m.start(t)
	must(t, os.WriteFile(filepath.Join(folder, "released"), nil, 0o600))
	result, err := r.dial(t, m).Run(patient(t), held, nil)
	if count, _ := os.ReadFile(filepath.Join(folder, "count")); err != nil || result.Error != "" || string(count) != "ran\n" {
		t.Errorf("the task gave %q and the error %v, and wrote %q", result.Error, err, count)
	}
}

func TestSeveralProcessesReachOneAgent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	m := r.boot(t, "m1")
	first, second := r.dial(t, m), newProcess(r.Home, r.Deployment, r.Secret).dial(t, m)
	succeed(t, first)
	succeed(t, second)
	must(t, second.Close())
	succeed(t, first)
}

func TestDialSaysWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	m := r.order(t, "m1")
	want := "waiting for the agent to connect as " + string(m.Machine)
	ctx, cancel := context.WithCancel(patient(t))
	defer cancel()
	_, err := r.Dial(ctx, m.name, func(cause string) {
		if cause == want {
			cancel()
		}
	})
	refused(t, err, want+": context canceled")
}
