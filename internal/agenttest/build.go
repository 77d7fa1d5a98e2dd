// Package agenttest holds the conformance suite that every transport of the agent must pass.
package agenttest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	// The import makes "go test" run again when the agent's code changes.
	_ "github.com/lipari-deploy/lipari/internal/agent/server"
	"github.com/lipari-deploy/lipari/internal/programs"
)

// Main is a TestMain that builds the real agent into a folder that LIPARI_PROGRAMS names.
func Main(m *testing.M) {
	folder, err := os.MkdirTemp("", "lipari-programs-")
	if err == nil {
		defer os.RemoveAll(folder)
		err = os.Setenv("LIPARI_PROGRAMS", folder)
	}
	if err == nil {
		err = Build(programs.Agent)
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

// Build adds one of Lipari's programs to the folder that Main made.
func Build(program string) error {
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w",
		"-o", filepath.Join(os.Getenv("LIPARI_PROGRAMS"), program), "github.com/lipari-deploy/lipari/cmd/"+program)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build %s: %w: %s", program, err, output)
	}
	return nil
}
