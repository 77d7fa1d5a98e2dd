package web_test

import (
	"net/http"
	"testing"

	"github.com/lipari-deploy/lipari/internal/assistant"
)

func TestAFailedRunIsRetried(t *testing.T) {
	t.Setenv("LIPARI_SIMULATED_FAIL", "mariadb")
	s := newSite(t)
	failed := s.start(blog).ended().expect(http.StatusOK, "simulated failure", "Retry")
	s.get("/deployments/blog").expect(http.StatusOK, "Failed", "Review a repair")
	t.Setenv("LIPARI_SIMULATED_FAIL", "")
	failed.post(failed.beside("retry")).ended().expect(http.StatusOK, "blog is up")
	failed.post(failed.beside("retry")).expect(http.StatusOK, "Review blog", "nothing to do")
}

func TestARunStartedElsewhereIsShownAndCancelled(t *testing.T) {
	t.Setenv("LIPARI_SIMULATED_PACE", "1000")
	s := newSite(t)
	terminal := openAssistant(t, s.home)
	design, err := terminal.ParseDesign("blog.yaml", []byte(blog))
	must(t, err)
	plan, err := terminal.Plan(t.Context(), assistant.Request{Design: design})
	must(t, err)
	_, err = terminal.Start(t.Context(), plan, assistant.RunOptions{})
	must(t, err)

	s.get("/").expect(http.StatusOK, "Changing", "/runs/1")
	page := s.get("/runs/1").expect(http.StatusOK, "Deploying blog", "(terminal")
	page.post(page.beside("cancel")).ended().expect(http.StatusOK, "Cancelled", "Retry")
}

func TestAFinishedRunIsReplayed(t *testing.T) {
	s := newSite(t)
	run := s.start(blog).ended().expect(http.StatusOK, "(browser")
	s.get(run.path+"?moment=0").expect(http.StatusOK, "Deploying blog", ">0 of ").lacks(`id="cancel"`)
	s.get(run.path+"?moment=2").expect(http.StatusOK, ">1 of ")
	s.get(run.path+"?moment=-1&step=999").expect(http.StatusOK, "blog is up")
	s.get(run.path+"?step=1").expect(http.StatusOK, "✓").lacks("run done")
	s.get(run.beside("log")).expect(http.StatusOK, "run started", "run done")
	s.get(run.beside("stream"), "Last-Event-ID", "2").expect(http.StatusOK, "id: 3\n").lacks("id: 2\n")
	s.get("/runs/99").expect(http.StatusNotFound)
}

func TestADeploymentIsInspectedChangedAndRemoved(t *testing.T) {
	s := newSite(t)
	s.start(blog).ended()
	secret, err := s.assistant.Secret(t.Context(), "blog", "wordpress.admin_password")
	must(t, err)
	page := s.get("/deployments/blog?check").expect(http.StatusOK, "Ready", "History").lacks(secret)
	page.post(page.beside("secret"), "variable", "wordpress.admin_password").expect(http.StatusOK, secret)
	page.post(page.beside("change")).expect(http.StatusOK, "How many replicas", "same cost as now")

	removal := s.get(page.beside("remove"))
	removal.post(removal.path, "confirm", "blob").expect(http.StatusBadRequest, "nothing was removed")
	removal.post(removal.path, "confirm", "blog").ended().expect(http.StatusOK, "blog is removed")
	s.get(page.path).expect(http.StatusNotFound)
}
