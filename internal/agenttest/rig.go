package agenttest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
)

// patience bounds a test that has gone wrong. No test that passes waits for it.
const patience = 2 * time.Minute

// A Rig is an agent on this host, with a journal of its own.
type Rig struct {
	// State is the agent's state folder.
	State string
	// Connect returns a new transport. Closing it must cut the connection with no goodbye.
	Connect func() (agent.Transport, error)
}

// A Session is one test's connection to an agent.
type Session struct {
	*agent.Client
	t         *testing.T
	ctx       context.Context
	rig       Rig
	transport agent.Transport
	// folder is for the files that tasks touch.
	folder string
}

// Open connects to the rig. It fails the test if any message is over the bound.
func Open(t *testing.T, rig Rig) *Session {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*patience)
	t.Cleanup(cancel)
	s := &Session{t: t, ctx: ctx, rig: rig, folder: t.TempDir()}
	s.connect()
	return s
}

func (s *Session) connect() {
	s.t.Helper()
	transport, err := s.rig.Connect()
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = transport.Close() })
	s.transport = measured{Transport: transport, t: s.t}
	s.Client = agent.NewClient(s.transport)
}

type measured struct {
	agent.Transport
	t *testing.T
}

func (m measured) Call(ctx context.Context, request agent.Request) (agent.Response, error) {
	response, err := m.Transport.Call(ctx, request)
	sent, _ := json.Marshal(request)
	received, _ := json.Marshal(response)
	if size := max(len(sent), len(received)); size > agent.MaxMessageSize {
		m.t.Errorf("a message of %q has %d bytes", request.Operation, size)
	}
	return response, err
}

// An Outcome is all that a task gave.
type Outcome struct {
	agent.Result
	Lines []agent.Line
}

// Text is the whole output.
func (o Outcome) Text() string {
	var text strings.Builder
	for _, line := range o.Lines {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}

// Waited reports whether a wait holds the text.
func (o Outcome) Waited(text string) bool {
	return slices.ContainsFunc(o.Lines, func(line agent.Line) bool { return line.Wait && strings.Contains(line.Text, text) })
}

// Watch runs a task, under a new key if it has none, and calls react when a line first holds cue.
func (s *Session) Watch(task agent.Task, cue string, react func()) (Outcome, error) {
	if task.Key == "" {
		task.Key = rand.Text()
	}
	if task.Timeout == 0 {
		task.Timeout = patience
	}
	var outcome Outcome
	var err error
	outcome.Result, err = s.Run(s.ctx, task, func(line agent.Line) {
		outcome.Lines = append(outcome.Lines, line)
		if react != nil && strings.Contains(line.Text, cue) {
			react()
			react = nil
		}
	})
	return outcome, err
}

// Succeed runs a task that must succeed.
func (s *Session) Succeed(task agent.Task) Outcome {
	s.t.Helper()
	outcome, err := s.Watch(task, "", nil)
	s.Expect(outcome, err, "")
	return outcome
}

// Fail runs a task that must fail with an error that holds the cause.
func (s *Session) Fail(task agent.Task, cause string) Outcome {
	s.t.Helper()
	outcome, err := s.Watch(task, "", nil)
	s.Expect(outcome, err, cause)
	return outcome
}

// Expect requires a known outcome: a failure with the cause, or success if that is empty.
func (s *Session) Expect(outcome Outcome, err error, cause string) {
	s.t.Helper()
	if err != nil || (outcome.Error == "") != (cause == "") || !strings.Contains(outcome.Error, cause) {
		s.t.Fatalf("the task gave %q and the error %v, want %q; its output:\n%s", outcome.Error, err, cause, outcome.Text())
	}
}

// Task returns a task of actions alone.
func Task(actions ...agent.Action) agent.Task {
	return agent.Task{Actions: actions}
}

// script returns an action whose script runs in the session's folder. It may call "hold", which
// prints "holding" and returns after release, or when the folder has gone.
func (s *Session) script(text string) agent.Action {
	const prelude = `cd "$FOLDER"; hold() { echo holding; until [ -e released ] || [ ! -d "$FOLDER" ]; do sleep 0.02; done; }` + "\n"
	return agent.Action{Run: &agent.Script{Name: "trial", Text: prelude + text, Env: map[string]string{"FOLDER": s.folder}}}
}

func (s *Session) release() { s.must(os.WriteFile(s.path("released"), nil, 0o600)) }

func (s *Session) path(name string) string { return filepath.Join(s.folder, name) }

// expectFile takes "" for a file that is missing.
func (s *Session) expectFile(name, want string) {
	s.t.Helper()
	if got, _ := os.ReadFile(s.path(name)); string(got) != want {
		s.t.Errorf("%s holds %.200q, want %.200q", name, got, want)
	}
}

func (s *Session) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Session) eventually(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s", what)
		}
	}
}
