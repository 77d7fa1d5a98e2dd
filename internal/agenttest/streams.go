package agenttest

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"testing/iotest"

	"github.com/lipari-deploy/lipari/internal/agent"
)

func (s *Session) streaming(text string, transfer *agent.Transfer) agent.Task {
	action := s.script(text)
	if action.Run.Stream = agent.StreamIn; transfer.To != nil {
		action.Run.Stream = agent.StreamOut
	}
	return agent.Task{Key: rand.Text(), Actions: []agent.Action{action}, Transfer: transfer}
}

// A tripwire is written to, and calls a function at its first write.
type tripwire func()

func (t tripwire) Write(data []byte) (int, error) {
	t()
	return len(data), nil
}

func aStreamOutlivesItsConnection(s *Session) {
	content := make([]byte, 9<<20+1) // more than a machine holds at once
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		content = content[:600<<10]
	}
	_, _ = rand.Read(content)
	cut := func() tripwire {
		transport := s.transport
		return sync.OnceFunc(func() { _ = transport.Close() })
	}
	finish := func(task agent.Task) Outcome {
		if _, err := s.Watch(task, "", nil); err == nil {
			s.t.Fatal("the cut connection went unnoticed")
		}
		s.connect()
		return s.Succeed(task)
	}
	finish(s.streaming("cat >copy", &agent.Transfer{From: io.TeeReader(bytes.NewReader(content), cut())}))
	var back bytes.Buffer
	outcome := finish(s.streaming("cat copy; echo aside >&2", &agent.Transfer{To: io.MultiWriter(&back, cut())}))
	if !bytes.Equal(back.Bytes(), content) || !strings.Contains(outcome.Text(), "aside") {
		s.t.Errorf("%d of %d bytes came back, with the output %.100q", back.Len(), len(content), outcome.Text())
	}
}

func aBrokenStreamFailsItsTask(s *Session) {
	s.Fail(s.streaming("echo half; exit 3", &agent.Transfer{To: io.Discard}), "status 3")
	closed, err := os.Create(s.path("closed"))
	s.must(errors.Join(err, closed.Close()))
	s.Fail(s.streaming("echo data", &agent.Transfer{To: closed}), "already closed")

	s.Fail(s.streaming("cat >/dev/null; echo whole >seen", &agent.Transfer{From: iotest.ErrReader(errors.New("a bad sector"))}), "a bad sector")
	s.expectFile("seen", "")
	s.Succeed(s.streaming("head -c 1 >/dev/null", &agent.Transfer{From: bytes.NewReader(make([]byte, 100<<10))}))
}
