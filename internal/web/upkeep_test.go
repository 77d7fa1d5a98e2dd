package web_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
)

// A deployment of crowded can be re-packed once it is changed to roomy.
const (
	roomy   = "version: 1\nname: blog\ntarget: simulated\nservices:\n  wordpress: {}\n  varnish: {}\n"
	crowded = roomy + "placement: {apart: [wordpress, varnish, mariadb]}\n"
)

func (s *site) chore(query string, texts ...string) (review reply, start func(fields ...string) reply) {
	s.t.Helper()
	path := "/deployments/blog/chore?" + query
	review = s.get(path).expect(http.StatusOK, texts...)
	return review, func(fields ...string) reply { return review.post(path, fields...) }
}

// loseMachines makes the simulation forget all that it has.
func (s *site) loseMachines() {
	must(s.t, os.RemoveAll(filepath.Join(s.home, "simulated")))
}

func (s *site) retitle(title string) reply {
	s.t.Helper()
	page := s.get("/deployments/blog")
	form := page.post(page.beside("variables")).expect(http.StatusOK, "wordpress.title")
	return form.post(form.path, "wordpress.title", title)
}

func TestAVariableIsChangedAfterItsDifferenceIsShown(t *testing.T) {
	s := newSite(t)
	s.start(blog).ended()
	review := s.retitle("<New>").expect(http.StatusOK, "1 changed · same cost", `to "<New>"`).lacks("<New>")
	review.post(review.beside("start")).ended().expect(http.StatusOK, "blog is up")
	s.upload(blog+"repair: automatic\n").expect(http.StatusOK, "from manual to automatic").lacks("nothing to do")
}

func TestAFailedChangeLeadsToItsRollback(t *testing.T) {
	s := newSite(t)
	s.start(blog).ended()
	t.Setenv("LIPARI_SIMULATED_FAIL", "wordpress-1")
	review := s.retitle("Doomed")
	review.post(review.beside("start")).ended().expect(http.StatusOK, "The change is taken back", "/runs/3").lacks(`id="retry"`)
	s.get("/runs/3").expect(http.StatusOK, "previous values", "/runs/2")
}

func TestASecretIsRotatedOnlyAsReviewed(t *testing.T) {
	s := newSite(t)
	s.start(blog).ended()
	const name = "wordpress.database.password"
	secret := func() string {
		value, err := s.assistant.Secret(t.Context(), "blog", name)
		must(t, err)
		return value
	}
	before := secret()
	s.get("/deployments/blog").expect(http.StatusOK, "chore?do=rotate&secret="+name)
	review, start := s.chore("do=rotate&secret="+name, "a new secret")
	review.lacks(before)
	if start("reviewed", "another").expect(http.StatusConflict, "plan has changed"); secret() != before {
		t.Fatal("a refused rotation changed the secret")
	}
	if start().ended().expect(http.StatusOK, "blog is up"); secret() == before {
		t.Error("the secret is the same")
	}
	s.get("/deployments/blog/chore?do=rotate&secret=wordpress.title").expect(http.StatusBadRequest, "not a generated secret")
	s.get("/deployments/blog/chore?do=repiar").expect(http.StatusBadRequest, `"repair"`)
	s.get("/deployments/blob/chore?do=repair").expect(http.StatusNotFound)
}

func TestARepackingIsOfferedAndTakenOnlyOnRequest(t *testing.T) {
	s := newSite(t)
	s.start(crowded).ended()
	s.chore("do=repack", "No cheaper placement")
	review := s.upload(roomy).expect(http.StatusOK, "Re-packing would save").lacks("removed")
	taken := s.get(review.path+"?repack=yes").expect(http.StatusOK, "removed", "start?repack=yes")
	taken.post(review.beside("start")).expect(http.StatusConflict, "plan has changed")
	taken.post(review.beside("start?repack=yes")).ended().expect(http.StatusOK, "blog is up")
}

func TestAnOperationIsRun(t *testing.T) {
	s := newSite(t)
	s.start(roomy).ended()
	s.chore("do=update", "catalog's components already")
	_, start := s.chore("do=run&service=varnish&operation=purge", "Run purge on varnish-1")
	start().ended().expect(http.StatusOK, "Running purge", "Done")
	s.get("/deployments/blog").expect(http.StatusOK, "Started run 2 (operation)", "Run purge on varnish")
}

func TestARepairThatLosesDataTakesConsent(t *testing.T) {
	s := newSite(t)
	s.start(blog).ended()
	s.chore("do=repair", "nothing to repair")
	s.loseMachines()
	_, start := s.chore("do=repair", "This plan destroys data")
	start().expect(http.StatusConflict, "needs your consent")
	start("allow_data_loss", "yes").ended().expect(http.StatusOK, "blog is up")
}

func TestABackupIsRestoredIntoANewDeploymentOfItsDesign(t *testing.T) {
	s := newSite(t)
	s.start(blog).ended()
	_, start := s.chore("do=backup", "Back up blog")
	start().ended().expect(http.StatusOK, "The backup is kept")
	backups, err := s.assistant.Backups(t.Context(), "blog")
	must(t, err)
	name := backups[0].Name
	s.get("/backups/file?backup="+name).expect(http.StatusOK, "age-encryption.org")
	s.get("/backups/file?backup=../key.txt").expect(http.StatusNotFound)

	editor := s.get("/backups").expect(http.StatusOK, name).post("/backups/design", "backup", name).expect(http.StatusOK, "wordpress: {}")
	review := editor.post(editor.path, "design", strings.Replace(blog, "name: blog", "name: copy", 1))
	review.post(review.beside("start")).ended()
	review = s.get("/backups/restore?into=copy&backup="+name).expect(http.StatusOK, "This plan destroys data")
	restore := review.path + "?do=restore&backup=" + name
	review.post(restore).expect(http.StatusConflict, "needs your consent")
	review.post(restore, "allow_data_loss", "yes").ended().expect(http.StatusOK, "Restoring copy", "Done")
}

func TestAnOpenPageTellsOfAFaultAndOfItsEndAndPassesAxe(t *testing.T) {
	b, s := newBrowser(t), newSite(t)
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		s.assistant.Watch(ctx, assistant.WatchOptions{
			Interval: 100 * time.Millisecond, Alerted: func(report.Alert) {}, Failed: func(err error) { t.Error(err) },
		})
	}()
	t.Cleanup(func() { stop(); <-stopped })
	s.start(crowded + "repair: automatic\n").ended()
	b.open(s.server.OneTimeLink())
	b.open(s.url + s.upload(strings.Replace(roomy, "wordpress: {}", "wordpress: {set: {title: New}}\n  hiccup: {}", 1)).path)
	b.until(`!document.querySelector(".pending")`)
	b.audit("review-change")

	b.open(s.url + "/deployments/blog")
	b.sees("#health .badge.good", "Ready")
	run(b, chromedp.Evaluate[bool]("window.same = true"))
	s.loseMachines()
	b.sees("#alerts", "would lose data")
	b.sees("#health", "Degraded")
	b.until("window.same")
	b.audit("deployment-alert")
	b.follow("#repair")
	b.audit("chore")

	b.open(s.url)
	b.sees("#alerts", "needs a person")
	_, start := s.chore("do=repair")
	start("allow_data_loss", "yes")
	b.sees("#alerts", "blog is healthy again")
	b.sees("#deployments", "Ready")

	_, start = s.chore("do=backup")
	start().ended()
	b.open(s.url + "/backups")
	b.audit("backups")
	b.follow(".risky[name=backup]")
	b.sees("h1", "Restore blog from")
}
