package web_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
)

const (
	oneWayScript = "- a: [{workers: '*', affinity: [!b]}]\n- b: [{workers: '*'}]\n"
	mutualScript = "- a: [{workers: '*', affinity: [!b]}]\n- b: [{workers: '*', affinity: [!a]}]\n"
	policyDesign = blog + `policy:
  workers: [wordpress]
  capacity: 2
  functions: [{name: f, tag: a}, {name: g, tag: b}]
  properties: [{name: <b>apart</b>, never: {together: [a, b]}}]
  script: |
    - a: [{workers: '*', affinity: [!b]}]
    - b: [{workers: '*'}]
`
)

func TestARefusedPolicyIsFixedAndDeployedWithoutScripts(t *testing.T) {
	s := newSite(t)
	review := s.upload(policyDesign).expect(http.StatusUnprocessableEntity, "The policy is not verified", "by block b[0]", "/policy?draft=")
	review.post(review.beside("start")).expect(http.StatusUnprocessableEntity)

	draft := review.path[len("/drafts/") : len(review.path)-len("/review")]
	editor := s.get("/policy?draft="+draft).expect(http.StatusOK, oneWayScript, "Counterexample: <b>apart</b>", "Step 2 of 2").lacks("<b>apart")
	editor.post("/policy", "do", "review", "script", "- a:").expect(http.StatusBadRequest, "has no blocks")
	review = editor.post("/policy", "do", "review", "script", mutualScript).expect(http.StatusOK, "The policy is verified", "the function platform enforces it")
	review.post(review.beside("start")).ended()

	s.get("/deployments/blog").expect(http.StatusOK, "/policy?deployment=blog")
	editor = s.get("/policy?deployment=blog").expect(http.StatusOK, mutualScript, "1 of 1 property holds", "wordpress")
	editor.post("/policy", "do", "review", "script", oneWayScript).expect(http.StatusUnprocessableEntity, "The policy is not verified")
	s.get("/policy?deployment=other").expect(http.StatusNotFound)
}

func TestThePictureOfALargeClusterIsSmall(t *testing.T) {
	const scenario = "workers: [{name: w, count: 5000, capacity: 100}]\nfunctions: [{name: f, tag: a}]\nproperties: [never: {spread: a, min: 2000}]"
	editor := newSite(t).get("/policy")
	for step, want := range map[string]string{"0:1500": "f on w-1500 by block a[0]", "0:-4": "Step 0 of 2000", "7:1": "Step 2000 of 2000", "x": "Step 2000 of 2000"} {
		editor.post("/policy", "script", mutualScript, "scenario", scenario, "step", step).expect(http.StatusOK, want, "4991 other workers")
	}
}

func TestThePolicyPageInABrowser(t *testing.T) {
	s, b := newSite(t), newBrowser(t)
	b.open(s.server.SignInLink())
	b.follow(`nav a[href="/policy"]`)
	b.sees("#summary", "1 of 3 properties hold")

	b.click("#trace-2")
	b.sees("#position", "Step 1 of 2")
	b.sees(".worker[aria-current]", "charge")
	b.click("#step-next")
	b.sees("#caption", "Now payments and plugins share a worker.")
	b.until(`document.activeElement.id === "step-next"`)
	b.audit("policy")

	b.click("#fix")
	b.sees("#repair", "followup: fail")
	b.audit("policy-fix")
	b.follow("#apply")
	b.sees("#summary", "3 of 3 properties hold")
	b.sees("#script", "# Card numbers stay in the vault.")

	run(b, chromedp.Evaluate[bool](`(e => (e.focus(), e.selectionStart = e.value.length, true))(`+find("#script")+")"))
	b.press("- more:")
	b.sees("#verdicts", `the tag "more" has no blocks`)
	b.press(" [{workers: [vault]}]")
	b.sees("#verdicts", `no function has the tag "more"`)
}
