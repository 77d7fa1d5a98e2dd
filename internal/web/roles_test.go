package web_test

import (
	"html"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/report"
)

const (
	typedSecret = "typed-into-the-design"
	keyedBooks  = "version: 1\nname: books\ntarget: simulated\nservices:\n  ledger: {set: {owner: a@example.org, key: " + typedSecret + "}}\n"
)

func (s *site) newToken(name string, role report.Role) string {
	_, key, err := s.assistant.CreateToken(s.t.Context(), name, role)
	must(s.t, err)
	return key.Reveal()
}

// visitor is another browser at the same site, signed in with a token.
func (s *site) visitor(key string) *site {
	other := *s
	other.client = newClient(s.t)
	other.get("/").post("/signin", "token", key).expect(http.StatusOK, "Sign out")
	return &other
}

// furnished has two deployments, a backup, a failed run and a draft, and returns the secrets in them.
func furnished(t *testing.T) (s *site, draft string, secrets []string) {
	s = newSite(t)
	s.start(keyedBooks).ended().expect(http.StatusOK, "books is up")
	s.start(blog).ended().expect(http.StatusOK, "blog is up")
	review := s.get("/deployments/blog/chore?do=backup")
	review.post("/deployments/blog/chore?do=backup").ended().expect(http.StatusOK, "The backup is kept")
	t.Setenv("LIPARI_SIMULATED_FAIL", "mariadb")
	s.start(strings.Replace(blog, "name: blog", "name: broken", 1)).ended().expect(http.StatusOK, "Retry")
	generated, err := s.assistant.Secret(t.Context(), "blog", "wordpress.admin_password")
	must(t, err)
	return s, path.Base(path.Dir(s.upload(keyedBooks).path)), []string{typedSecret, generated}
}

func TestEveryRouteIsClosedToStrangersAndGivesAViewerNoChangeAndNoSecret(t *testing.T) {
	s, draft, secrets := furnished(t)
	key := s.newToken("support", report.Viewer)
	viewer, stranger := s.visitor(key), *s
	stranger.client = newClient(t)
	csrf := viewer.get("/").hidden().Get("csrf")
	state := func() string {
		return s.get("/api/v1/history").body + s.get("/api/v1/drafts").body + s.get("/api/v1/backups").body
	}
	before := state()

	open := []string{"/healthz", "/static/*", "/signin", "/secret/:ticket"}
	// What holds a design, a secret or data must never be listed for viewers, whatever it holds in this test.
	private := regexp.MustCompile(`draft|design|plan|chore|policy|logs|secret$|:variable|/backups/.`)
	walked := 0
	for _, route := range s.server.Routes() {
		if route.Method == echo.RouteNotFound || slices.Contains(open, route.Path) || route.Path == "/signout" {
			continue
		}
		for _, of := range [][3]string{{"books", "1", "ledger.key"}, {"blog", "2", "wordpress.admin_password"}} {
			address := strings.NewReplacer("/drafts/:id", "/drafts/"+draft, "/catalog/:name", "/catalog/ledger",
				":name", of[0], ":id", of[1], ":variable", of[2]).Replace(route.Path)
			stranger.request(route.Method, address, nil).expect(http.StatusUnauthorized)
			for _, got := range []reply{
				viewer.request(route.Method, address, nil, "X-CSRF-Token", csrf),
				stranger.request(route.Method, address, nil, "Authorization", "Bearer "+key),
			} {
				if route.Method != http.MethodGet || private.MatchString(route.Path) || got.status != http.StatusOK {
					got.expect(http.StatusForbidden, "only an operator")
				}
				got.lacks(secrets[0]).lacks(secrets[1])
			}
		}
		walked++
	}
	if after := state(); after != before || walked < 70 {
		t.Errorf("after %d routes, the state went from\n%s\nto\n%s", walked, before, after)
	}
	viewer.get("/nowhere").expect(http.StatusNotFound)
	viewer.get("/api/v1/nowhere").expect(http.StatusNotFound)
	viewer.get("/api/v1/deployments/blog").expect(http.StatusOK, `"ready"`)
	viewer.get("/").post("/signout").expect(http.StatusOK, "Sign in")
}

func TestAViewerIsOfferedNothingThatWouldBeRefused(t *testing.T) {
	s, _, _ := furnished(t)
	viewer := s.visitor(s.newToken("support", report.Viewer))
	link := regexp.MustCompile(`(?:href|hx-get)="(/[^"#]*)`)
	control := regexp.MustCompile(`hx-post|method="post" action="[^"]*"|<button[^>]* form=`)
	pages := []string{"/", "/runs/4/stream"}
	for i := 0; i < len(pages); i++ {
		got := viewer.get(pages[i])
		if got.status != http.StatusNoContent { // which a poll gets
			got.expect(http.StatusOK)
		}
		for _, found := range control.FindAllString(got.body, -1) {
			if !strings.Contains(found, "/signout") {
				t.Errorf("%s offers %s", pages[i], found)
			}
		}
		for _, found := range link.FindAllStringSubmatch(got.body, -1) {
			if next := html.UnescapeString(found[1]); !slices.Contains(pages, next) && !strings.HasPrefix(next, "/static/") {
				pages = append(pages, next)
			}
		}
	}
	for _, page := range []string{"/deployments/broken", "/runs/4", "/backups", "/history", "/catalog/ledger"} {
		if !slices.Contains(pages, page) {
			t.Errorf("no link leads to %s", page)
		}
	}
	s.get("/runs/4/stream").expect(http.StatusOK, `form="retry-form"`)
}

func TestTheHistorySaysWhoDidWhatFromWhereAndOutlivesTheDeployment(t *testing.T) {
	s := newSite(t)
	ops, ci := s.visitor(s.newToken("ops", report.Operator)), "Bearer "+s.newToken("ci", report.Operator)
	ops.start(blog).ended()
	ops.get("/deployments/blog/chore?do=backup").post("/deployments/blog/chore?do=backup").ended()
	backups, err := s.assistant.Backups(t.Context(), "blog")
	must(t, err)
	ops.get("/backups/file?backup=" + backups[0].Name).expect(http.StatusOK)
	for _, claimed := range []string{"", "terminal", "chat"} {
		s.get("/api/v1/deployments/blog/secrets/wordpress.admin_password", "Authorization", ci, "Lipari-Front-End", claimed).expect(http.StatusOK)
	}
	ops.get("/deployments/blog").expect(http.StatusOK, "Revealed wordpress.admin_password", "ci · terminal")
	s.request(http.MethodDelete, "/api/v1/deployments/blog?confirm=blog", nil, "Authorization", ci).expect(http.StatusAccepted)
	s.get("/runs/3").ended().expect(http.StatusOK, "blog is removed")

	deeds, err := s.assistant.History(t.Context(), "blog", 0)
	must(t, err)
	var got []string
	for _, d := range deeds {
		got = append(got, strings.TrimSpace(strings.Join([]string{d.Who, d.FrontEnd, d.What(), d.State}, " ")))
	}
	if want := []string{
		"ci API started run 3 (removal) done",
		"ci API revealed wordpress.admin_password",
		"ci terminal revealed wordpress.admin_password",
		"ci API revealed wordpress.admin_password",
		"ops browser downloaded " + backups[0].Name,
		"ops browser started run 2 (backup) done",
		"ops browser started run 1 done",
	}; !slices.Equal(got, want) {
		t.Errorf("the history is\n%s", strings.Join(got, "\n"))
	}
	ops.get("/history").expect(http.StatusOK, "Created the token ci (operator)", "Started run 1")
	ops.get("/history?deployment=blgo").expect(http.StatusNotFound)
}

func TestAViewersPagesPassAxeAndEndWithItsToken(t *testing.T) {
	b := newBrowser(t)
	s, _, _ := furnished(t)
	for _, role := range []report.Role{report.Operator, report.Viewer} {
		b.open(s.url + "/signin")
		b.enter(s.newToken("a-"+string(role), role))
		b.sees("#visitor", "a-"+string(role))
		b.audit(string(role) + "-home")
		b.open(s.url + "/deployments/blog")
		b.sees("#health .badge.good", "Ready")
		b.audit(string(role) + "-deployment")
	}
	b.follow("nav [href='/history']")
	b.audit("history")

	t.Setenv("LIPARI_SIMULATED_FAIL", "")
	t.Setenv("LIPARI_SIMULATED_PACE", "1000")
	b.open(s.url + strangerAt(t, s.home).signIn().start(farm(t)).path)
	b.audit("viewer-run")
	if b.has("#cancel") {
		t.Error("a viewer is offered to cancel the run")
	}
	_, err := s.assistant.RevokeToken(t.Context(), "a-viewer")
	must(t, err)
	b.sees("h1", "Sign in")
}
