package lipari_test

import (
	"os"
	"path/filepath"
	"testing"
)

// agentProgram stands for lipari-agent, which no test of this package runs.
const agentProgram = "the agent for amd64"

// TestMain keeps the examples out of the user's home, and takes the pauses out of simulations.
func TestMain(m *testing.M) {
	folder := must(os.MkdirTemp("", "lipari-examples-"))
	defer os.RemoveAll(folder)
	for name, value := range map[string]string{
		"LIPARI_HOME": filepath.Join(folder, "home"), "LIPARI_CACHE": filepath.Join(folder, "cache"),
		"LIPARI_PROGRAMS": folder, "LIPARI_SIMULATED_PACE": "0",
	} {
		must(0, os.Setenv(name, value))
	}
	must(0, os.WriteFile(filepath.Join(folder, "lipari-agent-linux-amd64"), []byte(agentProgram), 0o600))
	m.Run()
}
