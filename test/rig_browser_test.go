package test

import (
	"bytes"
	"encoding/json"
	"html"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A browser visits a WordPress site, and keeps its cookies. It follows no redirect.
type browser struct {
	site   string
	client *http.Client
}

type page struct {
	status int
	header http.Header
	body   string
}

func newBrowser(t *testing.T, site string) *browser {
	t.Helper()
	jar, err := cookiejar.New(nil)
	must(t, err)
	return &browser{site: site, client: &http.Client{
		Jar: jar, Timeout: 2 * time.Minute,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (b *browser) send(t *testing.T, method, path string, header http.Header, body string) page {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, b.site+path, strings.NewReader(body))
	must(t, err)
	if header != nil {
		request.Header = header
	}
	response, err := b.client.Do(request)
	must(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(t, err)
	return page{response.StatusCode, response.Header, string(data)}
}

func (b *browser) get(t *testing.T, path string) page {
	t.Helper()
	p := b.send(t, http.MethodGet, path, nil, "")
	if p.status != http.StatusOK {
		t.Fatalf("GET %s: status %d\n%s", path, p.status, tail(p.body))
	}
	return p
}

var titleElement = regexp.MustCompile(`<title>(.*?)</title>`)

func (p page) title() string {
	if match := titleElement.FindStringSubmatch(p.body); match != nil {
		return html.UnescapeString(match[1])
	}
	return ""
}

// signIn fills in the login form as the administrator, and tells whether it was accepted.
func (b *browser) signIn(t *testing.T, password string) bool {
	t.Helper()
	b.get(t, "/wp-login.php")
	form := url.Values{"log": {"admin"}, "pwd": {password}, "testcookie": {"1"}}
	p := b.send(t, http.MethodPost, "/wp-login.php", http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, form.Encode())
	if p.status != http.StatusFound && !strings.Contains(p.body, "login_error") {
		t.Fatalf("the login form answered with status %d\n%s", p.status, tail(p.body))
	}
	return p.status == http.StatusFound
}

func signedIn(t *testing.T, site, password string) *browser {
	t.Helper()
	b := newBrowser(t, site)
	if !b.signIn(t, password) {
		t.Fatal("the login form refused the password")
	}
	return b
}

// An answer holds the fields of the REST API that the tests read.
type answer struct {
	Title     json.RawMessage
	SourceURL string `json:"source_url"`
}

// call uses the REST API as the editor does.
func (b *browser) call(t *testing.T, method, route string, header http.Header, body string) (a answer) {
	t.Helper()
	header.Set("X-WP-Nonce", b.get(t, "/wp-admin/admin-ajax.php?action=rest-nonce").body)
	p := b.send(t, method, "/wp-json/wp/v2/"+route, header, body)
	if p.status >= 300 {
		t.Fatalf("%s %s: status %d\n%s", method, route, p.status, tail(p.body))
	}
	must(t, json.Unmarshal([]byte(p.body), &a))
	return a
}

func (b *browser) change(t *testing.T, route, field, value string) {
	t.Helper()
	b.call(t, http.MethodPost, route, http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, url.Values{field: {value}}.Encode())
}

// siteTitle is the title as it was typed, before the theme curls its quotes.
func (b *browser) siteTitle(t *testing.T) string {
	t.Helper()
	var title string
	must(t, json.Unmarshal(b.call(t, http.MethodGet, "settings", http.Header{}, "").Title, &title))
	return html.UnescapeString(title)
}

// An upload is a file in the media library.
type upload struct{ path, content string }

// upload sends a document larger than PHP takes by default.
func (b *browser) upload(t *testing.T, name string) upload {
	t.Helper()
	var seed [32]byte
	copy(seed[:], name)
	content := bytes.NewBufferString("%PDF-1.4\n")
	_, err := io.CopyN(content, rand.NewChaCha8(seed), 12<<20)
	must(t, err)
	header := http.Header{"Content-Type": {"application/pdf"}, "Content-Disposition": {"attachment; filename=" + name + ".pdf"}}
	address := b.call(t, http.MethodPost, "media", header, content.String()).SourceURL
	path, ok := strings.CutPrefix(address, b.site)
	if !ok {
		t.Fatalf("the upload is at %s, outside %s", address, b.site)
	}
	return upload{path, content.String()}
}
