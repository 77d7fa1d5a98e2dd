package client

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web"
)

const token = "a-token-for-the-tests-only"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refusedWith(t *testing.T, err error, reason string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want %q", err, reason)
	}
}

func newSite(t *testing.T) http.Handler {
	t.Setenv("LIPARI_SIMULATED_PACE", "0")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	a, err := assistant.Open(t.Context(), assistant.Options{Home: t.TempDir(), Cache: t.TempDir()})
	check(t, err)
	t.Cleanup(func() { check(t, a.Close()) })
	return web.New(a, web.Options{Token: token, Hosts: []string{"127.0.0.1"}})
}

func connect(t *testing.T, handler http.Handler) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := New(Options{URL: server.URL, Token: token, Notice: func(string) {}})
	check(t, err)
	c.pause = time.Millisecond
	return c
}

func planBlog(t *testing.T, c *Client, title string) *assistant.Plan {
	d, err := design.Parse("blog.yaml", []byte("target: simulated\nservices: {wordpress: {set: {title: "+title+"}}}\n"))
	check(t, err)
	plan, err := c.Plan(t.Context(), assistant.Request{Design: d})
	check(t, err)
	return plan
}

func start(t *testing.T, c *Client, plan *assistant.Plan) *Run {
	run, err := c.Start(t.Context(), plan, assistant.RunOptions{})
	check(t, err)
	return run
}

func TestPlainHTTPBeyondLoopbackTakesConsent(t *testing.T) {
	for url, safe := range map[string]bool{
		"http://localhost:7070": true, "http://127.0.0.2": true, "http://[::1]:7070": true, "https://lipari.example": true,
		"http://lipari.example": false, "HTTP://192.0.2.1": false, "http://localhost.example": false,
	} {
		if _, err := New(Options{URL: url, Token: token}); (err == nil) != safe {
			t.Errorf("%s: got %v", url, err)
		}
		_, err := New(Options{URL: url, Token: token, AllowClearText: true})
		check(t, err)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	_, err := connect(t, http.RedirectHandler(other.URL, http.StatusTemporaryRedirect)).Names(t.Context())
	refusedWith(t, err, "redirects to")
}

func TestAPrivateAuthorityIsTrustedOnlyWhenNamed(t *testing.T) {
	server := httptest.NewTLSServer(newSite(t))
	defer server.Close()
	c, err := New(Options{URL: server.URL, Token: token})
	check(t, err)
	_, err = c.Names(t.Context())
	refusedWith(t, err, "LIPARI_SERVER_CA")

	_, err = trusting(t, server, server.URL).Names(t.Context())
	check(t, err)
}

func trusting(t *testing.T, server *httptest.Server, url string) *Client {
	file := filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	c, err := New(Options{URL: url, Token: token, CAFile: file, Notice: func(string) {}})
	check(t, err)
	return c
}

func TestAWrongSchemeOrCertificateHasItsOwnRemedy(t *testing.T) {
	secure, plain := httptest.NewTLSServer(http.NotFoundHandler()), httptest.NewServer(http.NotFoundHandler())
	defer secure.Close()
	defer plain.Close()
	for url, remedy := range map[string]string{
		strings.Replace(secure.URL, "https", "http", 1):          "give a URL with https://",
		strings.Replace(plain.URL, "http", "https", 1):           "give a URL with http://",
		strings.Replace(secure.URL, "127.0.0.1", "localhost", 1): "a name that its certificate has",
	} {
		_, err := trusting(t, secure, url).Names(t.Context())
		refusedWith(t, err, remedy)
	}
	late := trusting(t, secure, secure.URL)
	late.http.Transport.(*http.Transport).TLSClientConfig.Time = func() time.Time { return secure.Certificate().NotAfter.Add(time.Hour) }
	_, err := late.Names(t.Context())
	refusedWith(t, err, "renew its certificate")
}

// A cutter breaks its connection in the middle of the fourth message.
type cutter struct {
	http.ResponseWriter
	messages int
}

func (w *cutter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *cutter) Write(data []byte) (int, error) {
	if w.messages++; w.messages < 4 {
		return w.ResponseWriter.Write(data)
	}
	_, _ = w.ResponseWriter.Write(data[:len(data)/2])
	return 0, http.ErrAbortHandler
}

func TestABrokenStreamLosesAndRepeatsNoEvent(t *testing.T) {
	site := newSite(t)
	var streams atomic.Int64
	c := connect(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Accept") != "text/event-stream":
			site.ServeHTTP(w, r)
		case streams.Add(1)%3 == 0:
			w.WriteHeader(http.StatusBadGateway)
		default:
			site.ServeHTTP(&cutter{ResponseWriter: w}, r)
		}
	}))
	run := start(t, c, planBlog(t, c, "First"))
	var followed []report.Event
	for event, err := range c.Follow(t.Context(), run.ID, 0) {
		check(t, err)
		followed = append(followed, event)
	}
	check(t, run.Wait())
	logged, err := c.Events(t.Context(), run.ID, 0)
	check(t, err)
	if diff := cmp.Diff(logged, followed); diff != "" || streams.Load() < 5 {
		t.Errorf("after %d streams, -logged +followed:\n%s", streams.Load(), diff)
	}
}

func TestFollowingGivesUpOnAServerThatStaysAway(t *testing.T) {
	c := connect(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	c.patience = 0
	var last error
	for _, err := range c.Follow(t.Context(), 7, 0) {
		last = err
	}
	refusedWith(t, last, "run 7 may still be going")
}

func TestServiceLogsThatAreCutShortAreAnError(t *testing.T) {
	const line = `data: {"instance": "web-1", "text": "hello"}` + "\n\n"
	for reply, whole := range map[string]bool{line + "event: end\ndata: {}\n\n": true, line: false} {
		c := connect(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(reply)) }))
		var shown []string
		err := c.ServiceLogs(t.Context(), assistant.LogRequest{Deployment: "blog", Service: "web"}, func(l report.LogLine) { shown = append(shown, l.Text) })
		if (err == nil) != whole || len(shown) != 1 || shown[0] != "hello" {
			t.Errorf("%q: showed %q, and returned %v", reply, shown, err)
		}
	}
}
