package agenttest

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
)

func keyed(key string, actions ...agent.Action) agent.Task {
	return agent.Task{Key: key, Actions: actions}
}

func aKeyRunsOnceAndIsReplayed(s *Session) {
	task := keyed("run 1/../step é", s.script(`echo ran | tee -a effect; echo answer=42 >>"$LIPARI_OUTPUT"`))
	first := s.Succeed(task)
	s.connect()
	if again := s.Succeed(task); !reflect.DeepEqual(first, again) || again.Outputs["answer"] != "42" {
		s.t.Errorf("first %+v, then %+v", first, again)
	}
	s.expectFile("effect", "ran\n")
}

func racingStartsRunOnce(s *Session) {
	var runs sync.WaitGroup
	for range 6 {
		runs.Go(func() {
			outcome, err := s.Watch(keyed("same", s.script("echo ran | tee -a effect")), "", nil)
			if err != nil || outcome.Error != "" || !strings.HasSuffix(outcome.Text(), "ran\n") {
				s.t.Errorf("got %+v and %v", outcome, err)
			}
		})
	}
	runs.Wait()
	s.expectFile("effect", "ran\n")
}

// abandon starts a task that holds, and cuts the connection.
func (s *Session) abandon(task agent.Task) {
	s.t.Helper()
	if outcome, err := s.Watch(task, "holding", func() { _ = s.Close() }); err == nil {
		s.t.Fatalf("a cut connection gave the outcome %+v", outcome)
	}
}

func aCutConnectionLeavesTheTaskRunning(s *Session) {
	task := keyed("cut", s.script("echo before | tee -a effect; hold; echo after | tee -a effect"))
	s.abandon(task)
	s.connect()
	outcome, err := s.Watch(task, "holding", s.release)
	s.Expect(outcome, err, "")
	if want := "running trial\nbefore\nholding\nafter\n"; outcome.Text() != want {
		s.t.Errorf("the output is %q, want %q", outcome.Text(), want)
	}
	s.expectFile("effect", "before\nafter\n")
}

func tasksTakeTurns(s *Session) {
	s.abandon(keyed("first", s.script("hold; echo first >>order")))
	s.connect()
	outcome, err := s.Watch(Task(s.script("echo second >>order")), "waiting for another task", s.release)
	s.Expect(outcome, err, "")
	s.expectFile("order", "first\nsecond\n")
}

// processIn returns the process id that a script wrote to a file.
func (s *Session) processIn(name string) int {
	s.t.Helper()
	text, err := os.ReadFile(s.path(name))
	s.must(err)
	id, err := strconv.Atoi(strings.TrimSpace(string(text)))
	s.must(err)
	return id
}

func alive(process int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", process))
	return err == nil && !bytes.Contains(status, []byte(") Z "))
}

func (s *Session) awaitDeath(name string) {
	s.t.Helper()
	process := s.processIn(name)
	s.eventually("the end of the "+name, func() bool { return !alive(process) })
}

func aKilledWorkerIsReportedAndItsChildrenDie(s *Session) {
	task := keyed("killed", s.script("echo ran >>effect; echo $PPID >worker; sleep 300 & echo $! >child; hold"))
	outcome, err := s.Watch(task, "holding", func() { s.must(syscall.Kill(s.processIn("worker"), syscall.SIGKILL)) })
	s.Expect(outcome, err, "worker was killed")
	s.awaitDeath("child")
	s.Fail(task, "worker was killed")
	s.Succeed(Task(s.script("echo next >>effect")))
	s.expectFile("effect", "ran\nnext\n")
}

func cancelKillsTheGroupButNotADaemon(s *Session) {
	task := keyed("cancelled", s.script(`
		(trap "" TERM; exec sleep 300) & echo $! >child
		setsid sh -c 'echo $$ >daemon; exec sleep 300' &
		until [ -s daemon ]; do sleep 0.02; done; hold`), s.script("echo ran >later"))
	outcome, err := s.Watch(task, "holding", func() { s.must(s.Cancel(s.ctx, task.Key)) })
	s.Expect(outcome, err, "script trial was stopped: the task was cancelled")
	s.awaitDeath("child")
	if !alive(s.processIn("daemon")) {
		s.t.Fatal("the daemon was killed")
	}
	s.must(syscall.Kill(s.processIn("daemon"), syscall.SIGKILL))
	s.expectFile("later", "")
}

func aKeyCancelledEarlyNeverRuns(s *Session) {
	s.must(s.Cancel(s.ctx, "late"))
	s.Fail(keyed("late", s.script("echo ran >effect")), "cancelled before it began")
	s.expectFile("effect", "")

	s.Succeed(keyed("done"))
	s.must(s.Cancel(s.ctx, "done"))
	s.Succeed(keyed("done"))
}

func theTimeoutHoldsWithNoController(s *Session) {
	task := keyed("slow", s.script("echo $$ >script; hold"))
	task.Timeout = 3 * time.Second
	_, _ = s.Watch(task, "holding", func() { _ = s.Close() }) // On a busy host the timeout may come first.
	if text, _ := os.ReadFile(s.path("script")); len(text) > 0 {
		s.awaitDeath("script")
	}
	s.connect()
	s.Fail(task, "timed out after 3s")
}

func aMalformedTaskChangesNothing(s *Session) {
	effect := s.script("echo ran >effect")
	s.Fail(Task(effect, agent.Action{}), "action 2: it must set exactly one")
	s.Fail(Task(effect, agent.Action{Run: &agent.Script{Name: "load", Stdin: "\xff"}}), "not UTF-8")
	s.Fail(agent.Task{Actions: []agent.Action{effect}, Checks: []agent.Check{{HTTP: "a", TCP: "b"}}}, "check 1")
	s.expectFile("effect", "")
	s.Fail(Task(agent.Action{Packages: &agent.Packages{Install: []string{"--purge"}}}), "not the name of a package")
	s.Fail(Task(agent.Action{Service: &agent.Service{Unit: "*", State: agent.Stopped}}), "not the name of a systemd unit")
}

func badRequestsLeaveTheAgentAnswering(s *Session) {
	const version = agent.ProtocolVersion
	for refusal, request := range map[string]agent.Request{
		"version":       {Version: version + 1, Exchange: "a", Operation: "start"},
		"no operation":  {Version: version, Exchange: "b", Operation: "dance"},
		"out of order":  {Version: version, Exchange: "c", Operation: "put", Offset: 7, Data: []byte("x")},
		"too late":      {Version: version, Exchange: "d", Operation: "continue", Offset: -1},
		"unknown field": {Version: version, Exchange: "e", Operation: "start", Data: []byte(`{"key":"k","new":1}`)},
		"no record":     {Version: version, Exchange: "f", Operation: "poll", Data: []byte(`{"key":"k"}`)},
	} {
		if response, err := s.transport.Call(s.ctx, request); err != nil || !strings.Contains(response.Error, refusal) {
			s.t.Errorf("got %+v and %v, want the refusal %q", response, err, refusal)
		}
	}
	s.Succeed(Task(s.script("true")))
}
