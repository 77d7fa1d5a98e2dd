package agent_test

import (
	"crypto/rand"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agenttest"
	"github.com/lipari-deploy/lipari/internal/programs"
)

func TestMain(m *testing.M) { agenttest.Main(m) }

// A pipe is the standard input and output of an agent, which is killed when it is closed.
type pipe struct {
	io.Reader
	io.Writer
	agent *exec.Cmd
}

func (p pipe) Close() error {
	err := p.agent.Process.Kill()
	_ = p.agent.Wait()
	return err
}

func connectByPipe(state string) (agent.Transport, error) {
	program, err := programs.Find(programs.Agent, runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	command := exec.Command(program, "serve", "--state", state)
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, command.Start()); err != nil {
		return nil, err
	}
	return agent.NewStream(pipe{Reader: output, Writer: input, agent: command}), nil
}

func TestAPipeConforms(t *testing.T) {
	agenttest.Conform(t, func(t *testing.T) agenttest.Rig {
		state := filepath.Join(t.TempDir(), "state")
		return agenttest.Rig{State: state, Connect: func() (agent.Transport, error) { return connectByPipe(state) }}
	})
}

func BenchmarkTaskOfOneScript(b *testing.B) {
	transport, err := connectByPipe(filepath.Join(b.TempDir(), "state"))
	if err != nil {
		b.Fatal(err)
	}
	client := agent.NewClient(transport)
	defer client.Close()
	task := agent.Task{Actions: []agent.Action{{Run: &agent.Script{Name: "nothing", Text: "true"}}}}
	for b.Loop() {
		task.Key = rand.Text()
		if result, err := client.Run(b.Context(), task, nil); err != nil || result.Error != "" {
			b.Fatal(result, err)
		}
	}
}
