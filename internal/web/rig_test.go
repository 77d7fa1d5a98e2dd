package web_test

import (
	"bytes"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/web"
)

const (
	token   = "a-token-for-the-tests"
	catalog = "testdata/catalog"
	blog    = "version: 1\nname: blog\ntarget: simulated\nservices:\n  wordpress: {}\n"
	books   = "version: 1\nname: books\ntarget: simulated\nservices:\n  ledger: {}\n"
)

// The environment of whoever runs the tests, for building programs and for finding cached images.
var (
	userEnvironment = os.Environ()
	userCache, _    = os.UserCacheDir()
)

// TestMain hides the user's clouds, so that none is ever contacted.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "lipari-web-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for _, entry := range userEnvironment {
		if name, _, _ := strings.Cut(entry, "="); regexp.MustCompile(`^(AWS|OS|XDG)_`).MatchString(name) {
			os.Unsetenv(name)
		}
	}
	os.Setenv("HOME", home)
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	os.Setenv("LIPARI_SIMULATED_PACE", "0")
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is a server on loopback, with a client that uses its forms as a browser without scripts would.
type site struct {
	t         testing.TB
	home, url string
	assistant *assistant.Assistant
	server    *web.Server
	client    *http.Client
}

func openAssistant(t testing.TB, home string) *assistant.Assistant {
	a, err := assistant.Open(t.Context(), assistant.Options{Home: home, Cache: t.TempDir(), Catalogs: []string{catalog}, FrontEnd: "terminal"})
	must(t, err)
	t.Cleanup(func() { must(t, a.Close()) })
	return a
}

func newClient(t testing.TB) *http.Client {
	jar, err := cookiejar.New(nil)
	must(t, err)
	return &http.Client{Jar: jar}
}

func strangerAt(t testing.TB, home string) *site {
	s := &site{t: t, home: home, assistant: openAssistant(t, home), client: newClient(t)}
	s.url = listen(t, func(address url.URL) http.Handler {
		s.server = web.New(s.assistant, web.Options{URL: address, Token: token})
		return s.server
	})
	return s
}

func listen(t testing.TB, handlerAt func(url.URL) http.Handler) string {
	listening := httptest.NewUnstartedServer(nil)
	listening.Config.Handler = handlerAt(url.URL{Scheme: "http", Host: listening.Listener.Addr().String()})
	listening.Start()
	t.Cleanup(func() {
		listening.CloseClientConnections()
		listening.Close()
	})
	return listening.URL
}

func newSite(t testing.TB) *site { return strangerAt(t, t.TempDir()).signIn() }

func (s *site) signIn() *site {
	s.get(s.server.SignInLink()).expect(http.StatusOK, "Sign out")
	return s
}

// A reply is the page at which a request ended, after any redirection.
type reply struct {
	site       *site
	status     int
	header     http.Header
	path, body string
}

// request takes headers as names and values in turn.
func (s *site) request(method, path string, body io.Reader, headers ...string) reply {
	s.t.Helper()
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.url+strings.TrimPrefix(path, s.url), body)
	must(s.t, err)
	for ; len(headers) > 0; headers = headers[2:] {
		r.Header.Set(headers[0], headers[1])
	}
	r.Host = r.Header.Get("Host")
	response, err := s.client.Do(r)
	must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(s.t, err)
	return reply{s, response.StatusCode, response.Header, response.Request.URL.Path, string(text)}
}

func (s *site) get(path string, headers ...string) reply {
	s.t.Helper()
	return s.request(http.MethodGet, path, nil, headers...)
}

var hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)"`)

func (r reply) hidden() url.Values {
	form := url.Values{}
	for _, field := range hiddenField.FindAllStringSubmatch(r.body, -1) {
		form.Set(field[1], html.UnescapeString(field[2]))
	}
	return form
}

// post sends the page's hidden fields, and more as names and values in turn.
func (r reply) post(path string, fields ...string) reply {
	r.site.t.Helper()
	form := r.hidden()
	for ; len(fields) > 0; fields = fields[2:] {
		form.Set(fields[0], fields[1])
	}
	return r.site.request(http.MethodPost, path, strings.NewReader(form.Encode()), "Content-Type", "application/x-www-form-urlencoded")
}

// beside is the path of another page of the same draft or deployment.
func (r reply) beside(page string) string {
	return strings.Join(append(strings.Split(r.path, "/")[:3], page), "/")
}

func (r reply) expect(status int, texts ...string) reply {
	r.site.t.Helper()
	for _, text := range append(texts, "") {
		if r.status != status || !strings.Contains(html.UnescapeString(r.body), text) {
			r.site.t.Fatalf("%s: want status %d with %q, got %d:\n%s", r.path, status, text, r.status, r.body)
		}
	}
	return r
}

func (r reply) lacks(text string) reply {
	r.site.t.Helper()
	if strings.Contains(r.body, text) {
		r.site.t.Fatalf("%s holds %q:\n%s", r.path, text, r.body)
	}
	return r
}

func (s *site) upload(design string) reply {
	s.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(s.t, form.WriteField("csrf", s.get("/upload").hidden().Get("csrf")))
	file, err := form.CreateFormFile("file", "mine.yaml")
	must(s.t, err)
	_, err = io.WriteString(file, design)
	must(s.t, err)
	must(s.t, form.Close())
	return s.request(http.MethodPost, "/upload", &body, "Content-Type", form.FormDataContentType())
}

func (s *site) start(design string) reply {
	s.t.Helper()
	review := s.upload(design).expect(http.StatusOK, "Review")
	return review.post(review.beside("start")).expect(http.StatusOK, "Timeline")
}

// ended waits for the end of the run on this page, and loads it again.
func (r reply) ended() reply {
	r.site.t.Helper()
	r.site.get(r.beside("stream")).expect(http.StatusOK, "event: end")
	return r.site.get(r.path)
}

func farm(t testing.TB) string {
	example, err := os.ReadFile("../../examples/wordpress-farm.yaml")
	must(t, err)
	_, design, _ := strings.Cut(string(example), "version: 1")
	return "version: 1" + strings.Replace(design, "target: local", "target: simulated", 1)
}
