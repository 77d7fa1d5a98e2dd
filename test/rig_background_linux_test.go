package test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// A background is an "up" that runs while a test goes on, and whose events it reads as they come.
type background struct {
	command *exec.Cmd
	events  *bufio.Scanner
	errors  strings.Builder
}

// begin starts "up" in a process group of its own, as a shell would.
func (d *deployment) begin(t *testing.T, flags ...string) *background {
	t.Helper()
	args := append([]string{"up", d.file, "--yes", "--json"}, flags...)
	r := &background{command: exec.CommandContext(t.Context(), filepath.Join(programs, "lipari"), args...)}
	r.command.Env, r.command.Stderr = append(os.Environ(), d.env...), &r.errors
	r.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := r.command.StdoutPipe()
	must(t, err)
	r.events = bufio.NewScanner(output)
	r.events.Buffer(nil, 16<<20)
	must(t, r.command.Start())
	return r
}

// await returns at the first event whose "KIND TITLE: TEXT" matches.
func (r *background) await(t *testing.T, pattern string) {
	t.Helper()
	wanted := regexp.MustCompile(pattern)
	var seen strings.Builder
	for r.events.Scan() {
		var e struct{ Kind, Title, Text string }
		must(t, json.Unmarshal(r.events.Bytes(), &e))
		line := e.Kind + " " + e.Title + ": " + e.Text
		if wanted.MatchString(line) {
			return
		}
		seen.WriteString(line + "\n")
	}
	err := r.command.Wait()
	t.Fatalf("up ended (%v) before %q\n%s\n%s", err, pattern, tail(seen.String()), tail(r.errors.String()))
}

// signal reaches the whole process group, as Ctrl-C does.
func (r *background) signal(t *testing.T, signal syscall.Signal) {
	t.Helper()
	must(t, syscall.Kill(-r.command.Process.Pid, signal))
}

// end waits for the command, and returns its exit status, which is -1 if a signal ended it.
func (r *background) end() int {
	for r.events.Scan() {
	}
	return exitStatus(r.command.Wait())
}

// downLeavesNothing removes a deployment in any state that has a machine's disk.
func (d *deployment) downLeavesNothing(t *testing.T) {
	t.Helper()
	footprint := d.footprint(t)
	d.down(t)
	for kind, left := range footprint.remains(t) {
		if len(left) > 0 {
			t.Errorf("%s are left: %q", kind, left)
		}
	}
}

func onlyInFull(t *testing.T, why string) {
	t.Helper()
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip(why + "; set LIPARI_TEST_FULL=1")
	}
}
