package api

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

func TestDescriptionAndHandlersHaveTheSameRoutes(t *testing.T) {
	r := newRig(t)
	var described, handled []string
	for path, item := range r.described.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+prefix+path)
		}
	}
	for _, route := range r.echo.Routes() {
		if route.Method != echo.RouteNotFound {
			handled = append(handled, route.Method+" "+regexp.MustCompile(`:(\w+)`).ReplaceAllString(route.Path, "{$1}"))
		}
	}
	slices.Sort(described)
	slices.Sort(handled)
	if diff := cmp.Diff(described, handled); diff != "" {
		t.Errorf("-described +handled:\n%s", diff)
	}
	r.contains(r.send(200, "GET /openapi.yaml", ""), "openapi: 3.0.3")
}

func TestCatalogAndPlanChangeNothing(t *testing.T) {
	r := newRig(t)
	r.contains(r.send(200, "GET /catalog", ""), strings.TrimSpace(r.send(200, "GET /catalog/WordPress", "")))
	r.contains(r.send(200, "POST /plan", "\ufeff"+strings.ReplaceAll(blog, "\n", "\r\n")), `"value":"Tom & <Jerry>"`)
	if got := r.send(200, "GET /deployments", "") + r.send(200, "GET /drafts", ""); got != "[]\n[]\n" {
		t.Errorf("got %q, want two empty lists", got)
	}
}

func TestBadRequestsAreRefusedWithTheirCause(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		status             int
		line, body, reason string
	}{
		{404, "GET /nothing", "", "the API has no GET"},
		{404, "GET /catalog/wordpres", "", "wordpress"},
		{404, "GET /drafts/x", "", "there is no draft"},
		{404, "GET /runs/7/events", "", "there is no run 7"},
		{404, "GET /runs/x", "", "there is no run"},
		{404, "DELETE /deployments/x?confirm=x", "", "there is no deployment"},
		{400, "GET /deployments/x/graph?format=gif", "", "use svg or dot"},
		{400, "POST /plan", "", "input: "},
		{400, "POST /plan", strings.Replace(blog, "wordpress", "wordpres", 1), "6:3"},
		{400, "POST /plan", strings.Replace(blog, "name: blog\n", "", 1), "has no name"},
		{413, "POST /plan", strings.Repeat("#", design.MaxFileSize+1), "larger than 1"},
		{422, "POST /plan", blog + "placement: {apart: [[wordpress, apache]]}\n", "no-placement"},
		{400, "POST /runs", "{}", `either "draft" or "design"`},
		{400, "POST /runs", `{"design": `, "as JSON"},
		{400, "POST /runs", "{} {}", "more after"},
		{400, "POST /runs", `{"desing": ""}`, `unknown field "desing"`},
		{400, "POST /runs", `{"parallel": -1}`, "parallel cannot be"},
		{400, "POST /runs", encode(r, wire.RunRequest{PlanRequest: wire.PlanRequest{Design: blog}}), `"reviewed" is missing`},
		{409, "POST /runs", encode(r, wire.RunRequest{PlanRequest: wire.PlanRequest{Design: blog}, Reviewed: "another"}), "stale"},
		{400, "POST /drafts", `{"design": "a", "deployment": "b"}`, "not both"},
	} {
		r.refused(c.status, c.line, c.body, c.reason)
	}
}

func TestDesignCannotReadTheServersFilesOrEnvironment(t *testing.T) {
	r := newRig(t)
	const private, reason = "kept-on-the-server", "cannot read its environment or files"
	file := filepath.Join(t.TempDir(), "title")
	r.check(os.WriteFile(file, []byte(private), 0o600))
	t.Setenv("TITLE", private)
	for _, source := range []string{"{env: TITLE}", "{file: " + file + "}"} {
		text := strings.Replace(blog, "Tom & <Jerry>", source, 1)
		r.refused(400, "POST /plan", text, reason)
		r.refused(400, "POST /runs", encode(r, wire.RunRequest{PlanRequest: wire.PlanRequest{Design: text}, Reviewed: "any"}), reason)
		r.refused(400, "POST /drafts", encode(r, wire.DraftRequest{Design: text}), reason)
		d := call[wire.Draft](r, 201, "POST /drafts", encode(r, wire.DraftRequest{Design: blog, Finished: true}))
		r.refused(400, "PUT /drafts/"+d.ID+"/design", text, reason)
	}
}

func TestDraftLeadsToADeploymentAndItsRemoval(t *testing.T) {
	r := newRig(t)
	const password = "typed-Secret-123"
	d := call[wire.Draft](r, 201, "POST /drafts", encode(r, wire.DraftRequest{Design: blog}))
	at, first := "/drafts/"+d.ID, d.Question.ID
	r.contains(r.send(200, "GET "+at+"/preview", ""), `"machines":[{`)
	r.refused(400, "POST "+at+"/answer", `{"question": "other"}`, "not at the question")
	r.send(200, "POST "+at+"/answer", encode(r, wire.AnswerRequest{Question: first, Value: d.Question.Default}))
	if d = call[wire.Draft](r, 200, "POST "+at+"/back", ""); d.Question.ID != first {
		t.Fatalf("back led to %s, want %s", d.Question.ID, first)
	}
	for d.Question != nil {
		d = call[wire.Draft](r, 200, "POST "+at+"/answer", encode(r, wire.AnswerRequest{Question: d.Question.ID, Value: d.Question.Default}))
	}
	r.refused(400, "PATCH "+at+"/values", `{"wordpress.admin_password": "`+password+`", "no.such": "1"}`, "no.such: there is no such variable")
	r.send(200, "PUT "+at+"/design", blog)
	r.contains(r.send(200, "GET "+at+"/design", ""), "# mine")
	shown := r.send(200, "PATCH "+at+"/values", `{"wordpress.title": "Changed"}`) + r.send(200, "GET /drafts", "") +
		r.send(200, "GET "+at, "") + r.send(200, "GET "+at+"/design", "")

	run := r.start(wire.RunRequest{Draft: d.ID, Reviewed: call[report.Plan](r, 200, "GET "+at+"/plan", "").Fingerprint})
	shown += encode(r, r.watch(run, report.RunDone)) + r.send(200, "GET /deployments", "")
	if strings.Contains(shown, password) {
		t.Error("a typed secret was shown")
	}
	r.refused(404, "GET "+at, "", "there is no draft")
	for path, part := range map[string]string{
		"": `"state":"ready"`, "/runs": `"front_end":`, "/design": "Changed", "/graph": "<svg", "/graph?format=dot": "digraph",
		"/secrets": "wordpress.admin_password", "/secrets/wordpress.admin_password": password,
	} {
		r.contains(r.send(200, "GET /deployments/blog"+path, ""), part)
	}
	change := call[wire.Draft](r, 201, "POST /drafts", `{"deployment": "blog"}`)
	r.send(204, "DELETE /drafts/"+change.ID, "")

	r.refused(400, "DELETE /deployments/blog", "", "?confirm=blog")
	r.watch(call[report.Run](r, 202, "DELETE /deployments/blog?confirm=blog", ""), report.RunDone)
	r.refused(404, "GET /deployments/blog", "", "there is no deployment")
}

func TestPagesAndResumedStreamsLoseNoEvent(t *testing.T) {
	r := newRig(t)
	run := r.start(r.review(blog))
	all := r.watch(run, report.RunDone)
	var paged []report.Event
	for page := (wire.EventPage{}); !page.Ended; paged = append(paged, page.Events...) {
		page = call[wire.EventPage](r, 200, fmt.Sprintf("GET %s/events?limit=7&after=%d", pathOf(run), page.Next), "")
	}
	resumed := r.watch(run, report.RunDone, fmt.Sprint("Last-Event-ID: ", all[4].Seq))
	if diff := cmp.Diff(all, paged) + cmp.Diff(all[5:], resumed); diff != "" {
		t.Error(diff)
	}
	r.send(http.StatusNoContent, "GET "+pathOf(run)+"/events", "", "Accept: "+streamType, fmt.Sprint("Last-Event-ID: ", all[len(all)-1].Seq))
	r.refused(400, "GET "+pathOf(run)+"/events?after=-1", "", "whole number")
}

func TestLosingDataTakesConsent(t *testing.T) {
	r := newRig(t)
	r.watch(r.start(r.review(blog)), report.RunDone)
	request := r.review("version: 1\nname: blog\nservices: {apache: {}}\n")
	r.refused(409, "POST /runs", encode(r, request), "data-loss")
	request.AllowDataLoss = true
	r.watch(r.start(request), report.RunDone)
}

func TestCancelledRunCanBeRetriedOnce(t *testing.T) {
	t.Setenv("LIPARI_SIMULATED_PACE", "1000")
	r := newRig(t)
	run := r.start(r.review(blog))
	r.refused(409, "DELETE /deployments/blog?confirm=blog", "", "busy")
	r.refused(409, "POST "+pathOf(run)+"/retry", "", "it is running")
	r.send(202, "POST "+pathOf(run)+"/cancel", "")
	r.watch(run, report.RunCancelled)
	r.contains(r.send(200, "GET "+pathOf(run), ""), report.RunCancelled)
	r.refused(409, "POST "+pathOf(run)+"/cancel", "", "it has ended")

	t.Setenv("LIPARI_SIMULATED_PACE", "0")
	r.watch(call[report.Run](r, 202, "POST "+pathOf(run)+"/retry", ""), report.RunDone)
	r.refused(409, "POST "+pathOf(run)+"/retry", "", "has had another since")
}
