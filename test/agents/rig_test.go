// Package agents drives the built programs on real local machines whose agents connect over XMPP.
package agents

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A rig is a home with one deployment, which is removed when its test ends.
type rig struct {
	name, home, programs, file string
}

// The parts of the documented JSON that the tests read.
type (
	event struct {
		Kind, Machine, Title, Text string
		Step                       int
	}
	status struct {
		State     string
		Problems  []string
		Machines  []struct{ Name string }
		Endpoints []struct{ URL string }
	}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRig(t *testing.T, name, design string) *rig {
	t.Helper()
	if testing.Short() {
		t.Skip("needs real machines")
	}
	r := &rig{name: name, home: t.TempDir(), programs: t.TempDir(), file: filepath.Join(t.TempDir(), "lipari.yaml")}
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", r.programs, "../../cmd/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("cannot build the programs: %v\n%s", err, output)
	}
	must(t, os.WriteFile(r.file, []byte(design), 0o600))
	t.Cleanup(func() {
		if len(r.processes()) > 0 {
			r.run(t, "down", name, "--yes")
		}
	})
	return r
}

// command ends before the test's own deadline, which would skip the clean-up.
func (r *rig) command(t *testing.T, args ...string) *exec.Cmd {
	ctx := context.Background()
	if deadline, ok := t.Deadline(); ok && args[0] != "down" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-time.Minute))
		t.Cleanup(cancel)
	}
	command := exec.CommandContext(ctx, filepath.Join(r.programs, "lipari"), args...)
	command.Env = append(os.Environ(), "LIPARI_HOME="+r.home, "LIPARI_PROGRAMS="+r.programs)
	command.Stderr, command.WaitDelay = new(bytes.Buffer), 10*time.Second
	return command
}

func (r *rig) run(t *testing.T, args ...string) string {
	t.Helper()
	command := r.command(t, args...)
	output, err := command.Output()
	if err != nil {
		t.Fatalf("lipari %s: %v\n%s\n%s", strings.Join(args, " "), err, output, command.Stderr)
	}
	return string(output)
}

// up hands each event over as it comes.
func (r *rig) up(t *testing.T, watch func(event)) {
	t.Helper()
	command := r.command(t, "up", r.file, "--yes", "--json")
	output, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		var e event
		if err := json.Unmarshal(lines.Bytes(), &e); err != nil || e.Kind == "step-failed" {
			t.Errorf("up printed %s", lines.Text())
		}
		watch(e)
	}
	if err := command.Wait(); err != nil {
		t.Fatalf("lipari up: %v\n%s", err, command.Stderr)
	}
}

// awaitReady gives the status once the deployment is well.
func (r *rig) awaitReady(t *testing.T) (s status) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(time.Second) {
		output, _ := r.command(t, "status", r.name, "--json").Output()
		if json.Unmarshal(output, &s) == nil && s.State == "ready" {
			return s
		}
		if time.Now().After(deadline) {
			t.Fatalf("the deployment is not ready: %s", output)
		}
	}
}

func (r *rig) ssh(t *testing.T, machine, line string) string {
	t.Helper()
	return strings.TrimSpace(r.run(t, "ssh", r.name, machine, "--", line))
}

// server is the process id that Lipari recorded for the Prosody of this home.
func (r *rig) server(t *testing.T) int {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(r.home, "xmpp", "process.lock"))
	must(t, err)
	word, _, _ := strings.Cut(string(data), " ")
	id, err := strconv.Atoi(word)
	if err != nil || !slices.Contains(r.processes(), id) {
		t.Fatalf("%q is not a process of this home", word)
	}
	return id
}

// processes are those with the home on their command line: the supervisor and Prosody.
func (r *rig) processes() (ids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(r.home+"/")) {
			id, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			ids = append(ids, id)
		}
	}
	return ids
}
