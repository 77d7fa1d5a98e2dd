package client

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web"
)

func sendEnd(w http.ResponseWriter, state string, rollback int) {
	fmt.Fprintf(w, "data: {\"seq\": 1, \"kind\": \"run-ended\", \"state\": %q, \"text\": \"a step failed\", \"rollback\": %d}\n\n", state, rollback)
}

func TestARunIsFollowedThroughAGateThatCannotCheckTheToken(t *testing.T) {
	closed, err := assistant.Open(t.Context(), assistant.Options{Home: t.TempDir(), Cache: t.TempDir()})
	check(t, err)
	_, _, err = closed.CreateToken(t.Context(), "ci", report.Operator)
	check(t, err)
	check(t, closed.Close())
	storeless, barring := web.New(closed, web.Options{}), newSite(t)
	for range 10 {
		wrong := httptest.NewRequest(http.MethodGet, "http://localhost/signin?token=wrong", nil)
		wrong.RemoteAddr = "127.0.0.1:1"
		barring.ServeHTTP(httptest.NewRecorder(), wrong)
	}
	for name, gate := range map[string]http.Handler{"without its store": storeless, "after wrong tokens": barring} {
		var asked atomic.Int64
		c := connect(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if asked.Add(1) < 3 {
				gate.ServeHTTP(w, r)
			} else {
				sendEnd(w, report.RunDone, 0)
			}
		}))
		if err := c.await(1); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// A mutedConn writes nothing more once its host has died.
type mutedConn struct {
	net.Conn
	dead atomic.Bool
}

func (c *mutedConn) Write(data []byte) (int, error) {
	if c.dead.Load() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

type mutedListener struct {
	net.Listener
	latest atomic.Pointer[mutedConn]
}

func (l *mutedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	muted := &mutedConn{Conn: conn}
	l.latest.Store(muted)
	return muted, nil
}

func TestASilentHTTP2ConnectionIsNotUsedAgain(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { sendEnd(w, report.RunDone, 0) }))
	listener := &mutedListener{Listener: server.Listener}
	server.Listener, server.EnableHTTP2 = listener, true
	server.StartTLS()
	defer server.Close()
	c := trusting(t, server, server.URL)
	check(t, c.await(1))
	listener.latest.Load().dead.Store(true)
	c.pause, c.silence, c.patience = 50*time.Millisecond, 500*time.Millisecond, 20*time.Second
	check(t, c.await(2))
}

func TestCancellingReachesARollbackThatWasNotSeenToBegin(t *testing.T) {
	var cancelled atomic.Bool
	c := connect(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch strings.TrimPrefix(r.URL.Path, apiPrefix) {
		case "/runs/1/cancel":
			http.Error(w, `{"error": {"code": "usage", "exit": 2, "message": "it has ended"}}`, http.StatusConflict)
		case "/runs/1/events":
			sendEnd(w, report.RunFailed, 2)
		case "/runs/2/cancel":
			cancelled.Store(true)
		case "/runs/2/events":
			sendEnd(w, report.RunCancelled, 0)
		}
	}))
	if check(t, c.cancel(1)); !cancelled.Load() {
		t.Error("the rollback was not cancelled")
	}
	refusedWith(t, c.await(1), "a step failed; putting the previous values back failed too")
}

func TestARunGoesOnWhenItsTokenIsRevoked(t *testing.T) {
	var asked []string
	c := connect(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.Method)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	worded, _ := errors.AsType[*Error](c.await(7))
	if worded == nil || worded.Code != "denied" || !strings.HasSuffix(worded.Message, "revoked; run 7 may still be going") {
		t.Errorf("got %+v", worded)
	}
	if check(t, c.cancel(7)); !slices.Equal(asked, []string{http.MethodGet}) {
		t.Errorf("the server was sent %v", asked)
	}
}

func TestAChoreOnABusyDeploymentIsToldWhichRunHoldsIt(t *testing.T) {
	site := newSite(t)
	t.Setenv("LIPARI_SIMULATED_PACE", "1000")
	c := connect(t, site)
	run := start(t, c, planBlog(t, c, "First"))
	_, err := c.PlanBackup(t.Context(), assistant.BackupRequest{Deployment: "blog"})
	if busy, held := errors.AsType[*assistant.Busy](err); !held || busy.Run.ID != run.ID || busy.Run.FrontEnd != "terminal" {
		t.Errorf("got %#v", err)
	}
}
