package agenttest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
)

func (s *Session) serve(handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	s.t.Cleanup(server.Close)
	return server
}

func checksArePolledUntilTheyPass(s *Session) {
	var requests atomic.Int32
	site := s.serve(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/broken", http.StatusFound)
		case r.URL.Path == "/broken" || requests.Add(1) == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case requests.Load() > 2:
			_, _ = fmt.Fprint(w, "Café")
		}
	})
	outcome, err := s.Watch(agent.Task{Checks: []agent.Check{
		{TCP: site.Listener.Addr().String()},
		{HTTP: site.URL + "/moved"},
		{HTTP: site.URL, Contains: "Café"},
		{Run: s.script("[ -e released ] || { echo 2 of 3 members; exit 1; }").Run},
	}}, "members", s.release)
	s.Expect(outcome, err, "")
	want := []agent.Line{
		{Wait: true, Text: "waiting for " + site.URL + ": it answered 503 Service Unavailable"},
		{Wait: true, Text: "waiting for " + site.URL + `: it answered 200 OK without the text "Café"`},
		{Wait: true, Text: "waiting for the check trial: script trial exited with status 1: 2 of 3 members"},
	}
	if !slices.Equal(outcome.Lines, want) {
		s.t.Errorf("the output is:\n%s", outcome.Text())
	}
}

func theDeadlineNamesTheLastCause(s *Session) {
	var requests atomic.Int32
	site := s.serve(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) > 1 {
			<-r.Context().Done()
		}
		w.WriteHeader(http.StatusBadGateway)
	})
	s.Fail(agent.Task{Checks: []agent.Check{{HTTP: site.URL}}, Timeout: 8 * time.Second},
		"timed out after 8s while waiting for "+site.URL+": it answered 502 Bad Gateway")
	s.Fail(agent.Task{Checks: []agent.Check{{HTTP: "/index.html"}}}, "not an http or https URL")
}

func aSurveyAnswersWhileATaskRuns(s *Session) {
	s.must(os.WriteFile(s.path("abc"), []byte("abc"), 0o600))
	site := s.serve(func(http.ResponseWriter, *http.Request) {})
	var findings agent.Findings
	outcome, err := s.Watch(Task(s.script("hold")), "holding", func() {
		defer s.release()
		var err error
		findings, err = s.Survey(s.ctx, agent.Survey{
			Checks:  []agent.Check{{HTTP: site.URL}, {Run: s.script("echo wrong password hunter2; exit 1").Run}},
			Files:   []string{s.path("missing"), s.path("abc")},
			Secrets: []string{"hunter2"},
		})
		s.must(err)
	})
	s.Expect(outcome, err, "")
	if !slices.Equal(findings.Faults, []string{"", "the check trial: script trial exited with status 1: wrong password ********"}) ||
		!slices.Equal(findings.Hashes, []string{"", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"}) {
		s.t.Errorf("the findings are %+v", findings)
	}
}
