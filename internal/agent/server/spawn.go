package server

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/journal"
)

// spawnWorker returns "" once the task has been claimed, or else why it could not be.
func spawnWorker(state *journal.Journal, task agent.Task) (refusal string) {
	self, err := os.Executable()
	if err != nil {
		return err.Error()
	}
	encoded, err := json.Marshal(task)
	if err != nil {
		return err.Error()
	}
	for _, command := range detachedForms(self, "work", "--state", state.Folder()) {
		said, err := handOver(command, encoded)
		if state.Entry(task.Key).Exists() {
			return ""
		}
		if err != nil {
			said = err.Error()
		}
		refusal = fmt.Sprintf("its worker did not start: %s", strings.TrimSpace(said))
	}
	return refusal
}

// detachedForms lists the ways to run a command, best first. A new session survives the end of a
// connection, but systemd may kill all that is in the control group of a login or a service, and
// only a scope of its own survives that.
func detachedForms(command ...string) [][]string {
	if _, err := os.Stat("/run/systemd/system"); err != nil || os.Geteuid() != 0 {
		return [][]string{command}
	}
	scope := []string{"systemd-run", "--scope", "--quiet", "--collect", "--description=Lipari task", "--unit=lipari-task-" + rand.Text(), "--"}
	return [][]string{append(scope, command...), command}
}

// handOver gives the task to a worker on its standard input, so that it is never on disk or on a
// command line. It returns what the worker said before it let go of its output.
func handOver(command []string, task []byte) (string, error) {
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer readEnd.Close()
	worker := exec.Command(command[0], command[1:]...)
	worker.Dir = "/"
	worker.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	worker.Stdin, worker.Stdout, worker.Stderr = bytes.NewReader(task), writeEnd, writeEnd
	err = worker.Start()
	_ = writeEnd.Close()
	if err != nil {
		return "", err
	}
	go func() { _ = worker.Wait() }() // The journal tells how it ended.
	said, err := io.ReadAll(readEnd)
	return string(said), err
}
