// Package test drives the built programs as a user would, on real local machines.
package test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// programs is the folder of the programs under test.
var programs string

func TestMain(m *testing.M) {
	flag.Parse()
	status, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot build the programs:", err)
		status = 1
	}
	os.Exit(status)
}

func buildAndRun(m *testing.M) (status int, err error) {
	if testing.Short() {
		return m.Run(), nil
	}
	if programs, err = os.MkdirTemp("", "lipari-programs-"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(programs)
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", programs, "../cmd/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return 0, err
	}
	return m.Run(), nil
}
