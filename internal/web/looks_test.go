package web_test

import (
	"net/http"
	"path"
	"testing"
)

func TestTheWizardWorksByKeyboardAndPassesAxe(t *testing.T) {
	b, s := newBrowser(t), strangerAt(t, t.TempDir())
	b.open(s.url)
	b.audit("signin")
	b.enter(token)
	b.audit("home-empty")
	b.click("[type=search]")
	b.press("wordpr")
	b.until(`!document.querySelector("#components [href$=ledger]")`)
	b.follow("#components [href$=wordpress]")
	b.audit("component")

	b.follow("[name=component]")
	b.sees("h1", "How many replicas")
	b.sees("#sketch", "1 machine")
	b.click(`[data-nudge="1"]`)
	b.until(`/[2-9] machines/.test(` + find("#sketch") + `.textContent)`)
	b.audit("wizard-number")
	b.follow("#continue")
	for seen := map[string]bool{}; b.has("#question"); b.enter("") {
		for _, kind := range []string{"radio", "checkbox"} {
			if !seen[kind] && b.has("[type="+kind+"]") {
				seen[kind] = true
				b.audit("wizard-" + kind)
			}
		}
	}
	b.sees("h1", "Nothing is missing")

	s.signIn()
	draft := s.upload(books).expect(http.StatusOK)
	b.open(s.url + draft.path)
	b.enter("nobody")
	b.click("summary")
	b.audit("variables")
	b.open(s.server.SecretLink(path.Base(path.Dir(draft.path)), "ledger.key"))
	b.audit("secret")
	b.open(s.url + "/upload")
	b.click("#design")
	b.press("version: 1\rservices:\r  wordpres: {}")
	b.follow("#continue")
	b.audit("editor")
	b.open(s.url + s.upload(blog+"budget: 1\n").path)
	b.audit("no-placement")
	b.open(s.url + "/catalog?q=sql")
	b.audit("catalog")
	b.open(s.url + "/nowhere")
	b.audit("failure")
}

func TestARunCanBeWatchedAndReplayedAndPassesAxe(t *testing.T) {
	t.Setenv("LIPARI_SIMULATED_PACE", "0.5")
	b, s := newBrowser(t), newSite(t)
	b.open(s.server.OneTimeLink())
	b.open(s.url + s.upload(farm(t)).path)
	b.until(`!document.querySelector(".pending")`)
	b.audit("review")
	b.follow("#deploy")
	b.until(find("#replay"))
	b.sees("h1", "farm is up")
	b.audit("run-done")

	b.click(".step[data-step='1']")
	b.until(find("#run[data-step='1'] .step[aria-current]"))
	b.click("#console [data-step='0']")
	b.sees("#console-title", "All output")
	b.click("#play")
	b.sees("h1", "Deploying farm")
	b.open(s.url + "/runs/1?moment=45")
	b.audit("run-replay")

	b.open(s.url + "/deployments/farm")
	b.sees("#health .badge.good", "Ready")
	b.click("[value='wordpress.admin_password']")
	secret, err := s.assistant.Secret(t.Context(), "farm", "wordpress.admin_password")
	must(t, err)
	b.sees(".secret", secret)
	b.audit("deployment")
	b.follow("#remove")
	b.audit("removal")

	b.open(s.url)
	t.Setenv("LIPARI_SIMULATED_FAIL", "mariadb")
	failed := s.start(blog).ended()
	b.sees("#deployments", "Failed") // without a reload
	s.upload(books)
	b.open(s.url)
	b.sees("#deployments", "Ready")
	b.audit("home")
	b.open(s.url + failed.path)
	b.audit("run-failed")
}
