package web_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
)

func TestADraftFromTheTerminalIsFinishedAfterARestart(t *testing.T) {
	home := t.TempDir()
	terminal := openAssistant(t, home)
	d, err := terminal.NewDraft(t.Context(), assistant.DraftOptions{})
	must(t, err)
	_, err = terminal.Answer(t.Context(), d.ID, d.Question.ID, "wordpress")
	must(t, err)

	s := strangerAt(t, home).signIn()
	s.get("/").expect(http.StatusOK, "Unfinished drafts", "/drafts/"+d.ID)
	page := s.get("/drafts/"+d.ID).expect(http.StatusOK, "How many replicas", "With 2:", "a month", "<svg")
	s.get(page.beside("sketch")+"?question=replicas.wordpress&value=3").expect(http.StatusOK, "a month").lacks("1 machine ")
	page.post(page.beside("answer"), "value", "0").expect(http.StatusBadRequest, "whole number", `value="0"`)
	page = page.post(page.beside("answer"), "value", "2").expect(http.StatusOK, "Question 3")
	page = page.post(page.beside("back")).expect(http.StatusOK, "How many replicas", `value="2"`)
	for page.path == "/drafts/"+d.ID {
		page = page.post(page.beside("answer")).expect(http.StatusOK)
	}
	s.get(page.beside("design")).expect(http.StatusOK, "replicas: 2")
	page.post(page.beside("discard")).lacks("Unfinished drafts")
	s.get(page.path).expect(http.StatusNotFound)
}

func TestTheWizardCanBeginOnOwnHosts(t *testing.T) {
	home := newSite(t).get("/").expect(http.StatusOK, "On your own hosts")
	home.post("/drafts", "target", "mars").expect(http.StatusBadRequest, "no target")
	page := home.post("/drafts", "target", "hosts", "component", "wordpress").expect(http.StatusOK, "How many replicas")
	page = page.post(page.beside("answer")).expect(http.StatusOK, "Which database")
	page.post(page.beside("answer")).expect(http.StatusOK, "Which hosts can be used?")
}

func TestVariablesKeepWhatWasTyped(t *testing.T) {
	page := newSite(t).upload(books).expect(http.StatusOK, "Who gets the reports?", "1 variable with a value")
	page.post(page.path).expect(http.StatusBadRequest, "A value is needed")
	page = page.post(page.path, "ledger.owner", "nobody", "ledger.key", "long enough", "ledger.motto", "Every penny").
		expect(http.StatusBadRequest, `value="nobody"`, `aria-invalid="true"`, "given by you")
	page.post(page.path, "ledger.owner", "me@example.org", "ledger.key", "").
		expect(http.StatusOK, "Review books", "owner: me@example.org").lacks("long enough").lacks("motto:")
}

func TestReviewShowsTheRisksOrTheRulesThatCollide(t *testing.T) {
	s := newSite(t)
	review := s.upload("\ufeff# mine\r\n"+strings.ReplaceAll(blog, "\n", "\r\n")).
		expect(http.StatusOK, "Proved cheapest", "Simulated", "http :80", "Losing", "# mine")
	s.get(review.beside("reasons")).expect(http.StatusOK, "No rule")
	review.post(review.beside("edit"), "design", blog+"budget: 1\n").expect(http.StatusUnprocessableEntity, "budget: 1", "cannot all hold").lacks(`id="deploy"`)
	s.upload(blog+"  nothing: {}\n").expect(http.StatusBadRequest, "mine.yaml:6:3", "nothing: {}")
}

func TestAPlanThatChangedSinceItsReviewIsRefused(t *testing.T) {
	s := newSite(t)
	review := s.upload(blog)
	review.post(review.beside("start"), "reviewed", "").expect(http.StatusBadRequest, "nothing was started")
	review.post(review.beside("variables"), "wordpress.title", "Changed in another tab")
	fresh := review.post(review.beside("start")).expect(http.StatusConflict, "changed since you reviewed", "Changed in another tab")
	s.get("/deployments/blog").expect(http.StatusNotFound)
	fresh.post(fresh.beside("start")).ended().expect(http.StatusOK, "blog is up")
	s.get("/").lacks("Unfinished drafts")
}

func TestLosingDataNeedsATickOfItsOwn(t *testing.T) {
	s := newSite(t)
	s.start(blog + "  ledger: {set: {owner: me@example.org, key: long enough}}\n").ended()
	review := s.upload(blog).expect(http.StatusOK, "destroys data", "/var/lib/ledger")
	review.post(review.beside("start")).expect(http.StatusConflict, "consent")
	review.post(review.beside("start"), "allow_data_loss", "yes").ended().expect(http.StatusOK, "blog is up")
}

// BenchmarkAnswer times an answer, from sending the form to having the next question's whole page.
func BenchmarkAnswer(b *testing.B) {
	s := newSite(b)
	page := s.get("/").post("/drafts", "component", "wordpress")
	page = page.post(page.beside("answer"), "value", "2")
	before := processorTime(b)
	for b.Loop() {
		page.post(page.beside("answer"), "question", "replicas.wordpress", "value", "2").expect(http.StatusOK, "<svg", "a month")
	}
	b.ReportMetric(float64((processorTime(b)-before).Microseconds())/1000/float64(b.N), "cpu-ms/op")
}

// processorTime, unlike the clock, does not count the wait for a busy machine.
func processorTime(t testing.TB) time.Duration {
	var usage syscall.Rusage
	must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func TestAReviewWithNoPlanPromisesNoRun(t *testing.T) {
	form := newSite(t).get("/upload")
	form.post("/upload", "design", "version: 1\nname: blog\ntarget: simulated\nbudget: 2\nservices: {wordpress: {}}\n").
		expect(http.StatusUnprocessableEntity, "no plan to run").lacks("what will run")
}

func TestAReviewGroupsPublicPortsThatAreAlike(t *testing.T) {
	form := newSite(t).get("/upload")
	form.post("/upload", "design", "version: 1\nname: blog\ntarget: simulated\nservices: {wordpress: {replicas: 5}}\n").
		expect(http.StatusOK, "wordpress on 5 machines · open to").lacks("wordpress on m1 · open to")
}
