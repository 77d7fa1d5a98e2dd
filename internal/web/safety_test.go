package web_test

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
)

func TestOnlyHealthAndStaticFilesAreOpen(t *testing.T) {
	s := strangerAt(t, t.TempDir())
	s.get("/healthz").expect(http.StatusServiceUnavailable)
	s.server.Ready()
	s.get("/healthz").expect(http.StatusOK)
	s.get("/static/lipari.css").expect(http.StatusOK, ".lp-card", ".button")
	for _, page := range []string{"/", "/catalog", "/upload", "/drafts/x", "/runs/1/stream", "/deployments/x", "/nowhere"} {
		s.get(page).expect(http.StatusUnauthorized, "Sign in")
	}
	s.request(http.MethodPost, "/drafts", nil).expect(http.StatusUnauthorized)
	s.get("/api/v1/catalog").expect(http.StatusUnauthorized, `"error"`)
	s.get("/api/v1/catalog", "Authorization", "Bearer wrong").expect(http.StatusUnauthorized)
	s.get("/api/v1/catalog", "Authorization", "Bearer "+token).expect(http.StatusOK, "ledger")
	s.request(http.MethodPost, "/api/v1/plan", strings.NewReader(blog),
		"Authorization", "Bearer "+token, "Content-Type", "application/x-www-form-urlencoded").expect(http.StatusOK, `"optimal"`)
}

func TestSigningInLeadsOnlyToThisSite(t *testing.T) {
	s := strangerAt(t, t.TempDir())
	form := s.get("/catalog/ledger")
	form.post("/signin", "token", "wrong").expect(http.StatusUnauthorized, "not this server's token")
	form.post("/signin", "token", token).expect(http.StatusOK, "Lifecycle").post("/signout")
	s.get("/").expect(http.StatusUnauthorized)
	if landed := form.post("/signin", "token", token, "next", strings.TrimPrefix(s.url, "http:")+"/catalog"); landed.path != "/" {
		t.Errorf("signing in led to %s", landed.path)
	}
	if strings.Contains(s.server.SignInLink(), token) {
		t.Error("the link that is printed holds the user's own token")
	}
}

func TestSigningOutRevokesThatCookieForGood(t *testing.T) {
	s := newSite(t)
	elsewhere := strangerAt(t, s.home).signIn()
	address, err := url.Parse(s.url)
	must(t, err)
	port := ":" + address.Port()
	copied := s.client.Jar.Cookies(address)[0].String()
	restarted := strangerAt(t, s.home)
	restarted.get("/", "Cookie", copied, "Host", "localhost"+port).expect(http.StatusOK, "Sign out")

	s.get("/").post("/signout")
	s.get("/", "Cookie", copied).expect(http.StatusUnauthorized)
	restarted.get("/", "Cookie", copied, "Host", "localhost"+port).expect(http.StatusUnauthorized)
	elsewhere.get("/").expect(http.StatusOK, "Sign out")
}

func TestAOneTimeLinkSignsInOnce(t *testing.T) {
	s := strangerAt(t, t.TempDir())
	link := s.server.OneTimeLink()
	s.get(link).expect(http.StatusOK, "Sign out")
	s.get(link).expect(http.StatusUnauthorized)
}

func TestWrongTokensAreLimitedButLockNoBrowserOrNamedTokenOut(t *testing.T) {
	s := newSite(t)
	for range 10 {
		s.get("/signin?token=wrong").expect(http.StatusUnauthorized)
	}
	s.get("/signin?token="+token).expect(http.StatusTooManyRequests, "wait a minute")
	s.get("/api/v1/catalog", "Authorization", "Bearer "+token).expect(http.StatusTooManyRequests)
	s.get("/").expect(http.StatusOK)
	s.get("/api/v1/catalog", "Authorization", "Bearer "+s.newToken("ci", report.Viewer)).expect(http.StatusOK)
}

func TestACookieAloneChangesNothing(t *testing.T) {
	s := newSite(t)
	csrf := s.get("/").hidden().Get("csrf")
	for _, target := range []string{"/drafts", "/api/v1/drafts"} {
		s.request(http.MethodPost, target, nil).expect(http.StatusForbidden, "out of date")
		s.request(http.MethodPost, target, nil, "X-CSRF-Token", csrf, "Sec-Fetch-Site", "same-site").expect(http.StatusForbidden, "another site")
	}
	s.get("/").lacks("Unfinished drafts")
	s.request(http.MethodPost, "/api/v1/drafts", nil, "X-CSRF-Token", csrf).expect(http.StatusCreated)
}

func TestAnUnknownHostNameIsRefused(t *testing.T) {
	s := strangerAt(t, t.TempDir())
	for _, page := range []string{"/", "/signin", "/api/v1/catalog"} {
		s.get(page, "Host", "other.example", "Authorization", "Bearer "+token).expect(http.StatusForbidden, "--url")
		s.get(page, "Host", "localhost:1", "Authorization", "Bearer "+token).expect(http.StatusOK)
	}
}

func TestALargeBodyIsRefused(t *testing.T) {
	s := newSite(t)
	undeclared := io.MultiReader(strings.NewReader("design=" + strings.Repeat("a", 2<<20)))
	s.request(http.MethodPost, "/upload", undeclared, "Content-Type", "application/x-www-form-urlencoded").expect(http.StatusRequestEntityTooLarge, "2 MiB")
}

func TestADesignCannotReadTheServer(t *testing.T) {
	s, file := newSite(t), filepath.Join(t.TempDir(), "private")
	must(t, os.WriteFile(file, []byte("not for the network"), 0o600))
	t.Setenv("PRIVATE", "not for the network")
	draft := s.upload(blog)
	for _, source := range []string{"{env: PRIVATE}", "{file: " + file + "}"} {
		design := strings.Replace(blog, "{}", "{set: {title: "+source+"}}", 1)
		for _, refusal := range []reply{s.upload(design), draft.post(draft.beside("edit"), "design", design)} {
			refusal.expect(http.StatusBadRequest, "cannot read its environment or files", source).lacks("not for the network")
		}
	}
}

func TestUsersTextStaysTextAndPagesHoldNoInlineCode(t *testing.T) {
	const markup = "</textarea><marquee>"
	s := newSite(t)
	review := s.upload(strings.Replace(blog, "{}", "{set: {title: '"+markup+"'}}", 1))
	inline := regexp.MustCompile(`<style|<[^>]* (style|on\w+)=|<script[^>]*>[^<]`)
	for _, page := range []string{review.path, review.beside("edit"), review.beside("variables"), "/catalog?q=" + markup} {
		got := s.get(page).expect(http.StatusOK, markup).lacks("<marquee")
		if policy := got.header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", page, policy)
		}
		if found := inline.FindString(got.body); found != "" {
			t.Errorf("%s holds %q", page, found)
		}
	}
}

func TestASecretLinkTakesOneSecretOnce(t *testing.T) {
	s := newSite(t)
	id := path.Base(path.Dir(s.upload(books).path))
	s.client = &http.Client{}
	s.get(s.server.SecretLink(id, "ledger.owner")).expect(http.StatusGone)
	link := s.server.SecretLink(id, "ledger.key")
	form := s.get(link).expect(http.StatusOK, "licence key")
	form.post(link, "value", "short").expect(http.StatusBadRequest, "8")
	form.post(link, "value", "long enough").expect(http.StatusOK, "saved").lacks("long enough")
	form.post(link, "value", "another one").expect(http.StatusGone)
	s.get(link).expect(http.StatusGone)
	d, err := s.assistant.Draft(t.Context(), id)
	must(t, err)
	if got := d.Answers["ledger.key"]; got != "long enough" {
		t.Errorf("the draft holds %q", got)
	}
}
