package web_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web"
)

// balanced is a site whose requests go in turn to two controllers, which share only their home.
// With no token, each makes up its own.
func balanced(t *testing.T, token string) *site {
	s := &site{t: t, home: t.TempDir(), client: newClient(t)}
	var servers [2]*web.Server
	var turn atomic.Int32
	s.url = listen(t, func(address url.URL) http.Handler {
		for i := range servers {
			s.assistant = openAssistant(t, s.home)
			servers[i] = web.New(s.assistant, web.Options{URL: address, Token: token})
		}
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { servers[turn.Add(1)%2].ServeHTTP(w, r) })
	})
	s.server = servers[0]
	return s
}

func TestOneSessionDeploysAndWatchesThroughTwoControllers(t *testing.T) {
	s := balanced(t, "")
	ops := s.visitor(s.newToken("ops", report.Operator))
	run := ops.start(blog)
	for range 2 {
		ops.get(run.beside("stream")).expect(http.StatusOK, "blog is up", "event: end")
	}
	address, err := url.Parse(s.url)
	must(t, err)
	copied := ops.client.Jar.Cookies(address)[0].String()
	run.post("/signout")
	for range 2 {
		s.get("/", "Cookie", copied).expect(http.StatusUnauthorized)
	}
}

func TestLinksOfOneControllerWorkOnceAtAnother(t *testing.T) {
	s := balanced(t, token)
	once := s.server.OneTimeLink()
	s.get(once).expect(http.StatusOK, "Sign out") // at the second
	id := path.Base(path.Dir(s.upload(books).path))
	s.client = newClient(t)
	link := s.server.SecretLink(id, "ledger.key")
	s.get(link).expect(http.StatusOK, "licence key").post(link, "value", "long enough").expect(http.StatusOK, "saved")
	for range 2 {
		s.get(link).expect(http.StatusGone)
	}
	for range 2 {
		s.get(once).expect(http.StatusUnauthorized)
	}
}

func TestASessionOfTheServersTokenEndsWhenThatChanges(t *testing.T) {
	s := newSite(t)
	address, err := url.Parse(s.url)
	must(t, err)
	request, answer := httptest.NewRequest(http.MethodGet, s.url+"/", nil), httptest.NewRecorder()
	request.AddCookie(s.client.Jar.Cookies(address)[0])
	web.New(s.assistant, web.Options{URL: *address, Token: "another"}).ServeHTTP(answer, request)
	if answer.Code != http.StatusUnauthorized {
		t.Errorf("the old cookie gets %d", answer.Code)
	}
}

func TestANamedTokenGainsNothingByBeingGivenToTheServer(t *testing.T) {
	s := strangerAt(t, t.TempDir())
	key := s.newToken("support", report.Viewer)
	s.url = listen(t, func(address url.URL) http.Handler { return web.New(s.assistant, web.Options{URL: address, Token: key}) })
	s.get("/api/v1/catalog", "Authorization", "Bearer "+key).expect(http.StatusOK)
	s.get("/api/v1/drafts", "Authorization", "Bearer "+key).expect(http.StatusForbidden, `"code":"denied"`)
	_, err := s.assistant.RevokeToken(t.Context(), "support")
	must(t, err)
	s.get("/api/v1/catalog", "Authorization", "Bearer "+key).expect(http.StatusUnauthorized)
	s.get("/signin?token=" + key).expect(http.StatusUnauthorized)
}

func TestChangesToOneDraftThroughTwoControllersAreAllKept(t *testing.T) {
	s := balanced(t, token).visitor(token)
	design, values := "version: 1\nname: many\ntarget: simulated\nservices:\n", map[string]string{}
	for i := range 8 {
		design += fmt.Sprintf("  l%d: {component: ledger}\n", i)
		values[fmt.Sprintf("l%d.key", i)] = fmt.Sprint("the key of ", i)
	}
	id := path.Base(path.Dir(s.upload(design).expect(http.StatusOK).path))
	var changes sync.WaitGroup
	for name, value := range values {
		body := strings.NewReader(fmt.Sprintf("{%q: %q}", name, value))
		changes.Go(func() {
			s.request(http.MethodPatch, "/api/v1/drafts/"+id+"/values", body, "Authorization", "Bearer "+token)
		})
	}
	changes.Wait()
	d, err := s.assistant.Draft(t.Context(), id)
	must(t, err)
	if fmt.Sprint(d.Answers) != fmt.Sprint(values) {
		t.Errorf("the draft holds %v", d.Answers)
	}
}

func TestRevokingATokenEndsItsSessionsAndStreamsOnEveryController(t *testing.T) {
	t.Setenv("LIPARI_SIMULATED_PACE", "1000")
	s := balanced(t, "")
	key, ops := s.newToken("support", report.Viewer), s.visitor(s.newToken("ops", report.Operator))
	viewer := s.visitor(key)
	ops.start(blog)
	var streams []io.ReadCloser
	for _, stream := range []string{"/runs/1/stream", "/runs/1/stream", "/api/v1/runs/1/events", "/api/v1/runs/1/events"} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.url+stream, nil)
		must(t, err)
		if request.Header.Set("Accept", "text/event-stream"); strings.HasPrefix(stream, "/api") {
			request.Header.Set("Authorization", "Bearer "+key)
		}
		response, err := viewer.client.Do(request)
		must(t, err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s", stream, response.Status)
		}
		streams = append(streams, response.Body)
	}

	_, err := openAssistant(t, s.home).RevokeToken(t.Context(), "support")
	must(t, err)
	s.newToken("support", report.Operator) // which gives the old one's sessions nothing
	for _, stream := range streams {
		_, err := io.Copy(io.Discard, stream)
		must(t, err)
	}
	for range 2 {
		viewer.get("/").expect(http.StatusUnauthorized)
	}
	for range 2 {
		s.get("/api/v1/catalog", "Authorization", "Bearer "+key).expect(http.StatusUnauthorized, "revoked", `"code":"denied","exit":1`)
	}
	ops.get("/api/v1/runs/1").expect(http.StatusOK, `"running"`)
}

func TestAStoreThatCannotBeReadAdmitsNoTokenAndTellsAStrangerNothing(t *testing.T) {
	s := strangerAt(t, t.TempDir())
	key := s.newToken("ops", report.Operator)
	ops := s.visitor(key)
	must(t, s.assistant.Close())
	ops.get("/catalog").expect(http.StatusServiceUnavailable, "the store cannot be read").lacks("sql")
	s.get("/api/v1/catalog", "Authorization", "Bearer "+key).expect(http.StatusServiceUnavailable, `"code":"failed"`)
}

func TestALiveViewOutlastsABalancerThatFindsNoController(t *testing.T) {
	t.Setenv("LIPARI_SIMULATED_PACE", "1000")
	b, s := newBrowser(t), newSite(t)
	var down atomic.Bool
	down.Store(true)
	balancer := listen(t, func(url.URL) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			// Only what the page's script asks for fails.
			if down.Load() && strings.HasPrefix(r.URL.Path, "/runs/") && r.Header.Get("Sec-Fetch-Mode") != "navigate" {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			s.server.ServeHTTP(w, r)
		})
	})
	b.open(balancer + "/signin?token=" + token + "&next=" + s.start(blog).path)
	b.sees("#waiting", "Trying again")
	must(t, s.assistant.Cancel(t.Context(), 1))
	s.get("/runs/1").ended()
	down.Store(false)
	b.sees("#summary", "Cancelled")
}
