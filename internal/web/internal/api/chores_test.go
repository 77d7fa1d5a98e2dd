package api

import (
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

const cached = blog + "  varnish: {}\n"

func (r *rig) reviewChore(chore assistant.Chore) wire.ChoreRequest {
	r.Helper()
	return wire.ChoreRequest{Chore: wire.Chore{Chore: chore}, Reviewed: call[report.Plan](r, 200, "POST /deployments/blog/plan", encode(r, chore)).Fingerprint}
}

func (r *rig) do(request wire.ChoreRequest) {
	r.Helper()
	r.watch(call[report.Run](r, 202, "POST /deployments/blog/runs", encode(r, request)), report.RunDone)
}

func TestChoresRunOnlyAsReviewed(t *testing.T) {
	r := newRig(t)
	r.watch(r.start(r.review(cached)), report.RunDone)
	const secret = "GET /deployments/blog/secrets/wordpress.database.password"
	before := r.send(200, secret, "")
	stale := r.reviewChore(assistant.Chore{Do: assistant.DoRepair})
	r.do(r.reviewChore(assistant.Chore{Do: assistant.DoRotate, Secrets: []string{"wordpress.database.password"}}))
	if r.send(200, secret, "") == before {
		t.Error("the secret is the same")
	}
	r.contains(r.send(200, "GET /deployments/blog/operations", ""), `"name":"purge"`)
	r.do(r.reviewChore(assistant.Chore{Do: assistant.DoRun, Service: "varnish", Operation: "purge"}))

	r.refused(409, "POST /deployments/blog/runs", encode(r, stale), "stale")
	r.refused(400, "POST /deployments/blog/runs", `{"do": "repair"}`, `"reviewed" is missing`)
	r.refused(400, "POST /deployments/blog/plan", `{"do": "rotate"}`, "needs the names")
	r.refused(400, "POST /deployments/blog/plan", `{"do": "repair", "service": "varnish"}`, "no other chore")
	r.refused(404, "POST /deployments/blob/plan", `{"do": "repair"}`, "no deployment")
	r.contains(r.send(200, "GET /alerts?after=0", ""), "[]")
}

func TestAnOfferIsTakenByAParameterOfThePlan(t *testing.T) {
	r := newRig(t)
	r.watch(r.start(r.review(cached+"placement: {apart: [wordpress, varnish, mariadb]}\n")), report.RunDone)
	offered, taken := call[report.Plan](r, 200, "POST /plan", cached), call[report.Plan](r, 200, "POST /plan?repack=true", cached)
	if offered.Repack == nil || taken.Cost != offered.Cost-offered.Repack.Saving {
		t.Fatalf("the offer is %+v, and taking it costs %v against %v", offered.Repack, taken.Cost, offered.Cost)
	}
	r.refused(400, "POST /plan?repack=yes", cached, "true or false")
	r.watch(r.start(wire.RunRequest{PlanRequest: wire.PlanRequest{Design: cached, PlanOptions: wire.PlanOptions{Repack: true}}, Reviewed: taken.Fingerprint}), report.RunDone)
}

func TestAVariableOfADeploymentIsChangedThroughADraft(t *testing.T) {
	r := newRig(t)
	r.watch(r.start(r.review(blog)), report.RunDone)
	at := "/drafts/" + call[wire.Draft](r, 201, "POST /drafts", `{"deployment": "blog", "finished": true}`).ID
	r.send(200, "PATCH "+at+"/values", `{"wordpress.title": "Changed"}`)
	if got := call[report.Plan](r, 200, "GET "+at+"/plan", "").Changes; len(got) != 1 || !strings.HasSuffix(got[0].Detail, `to "Changed"`) {
		t.Errorf("the changes are %+v", got)
	}
}

func TestABackupIsFetchedAndRestoredOnlyWithConsent(t *testing.T) {
	r := newRig(t)
	r.watch(r.start(r.review(blog)), report.RunDone)
	request := r.reviewChore(assistant.Chore{Do: assistant.DoBackup})
	time.Sleep(time.Second) // so that the file gets another name than at the review
	r.do(request)
	backup := call[[]report.Backup](r, 200, "GET /backups?deployment=blog", "")[0]
	if file := r.send(200, "GET /backups/"+backup.Name, ""); int64(len(file)) != backup.Size {
		t.Errorf("got %d bytes of %d", len(file), backup.Size)
	}
	r.refused(400, "POST /deployments/blog/plan", encode(r, assistant.Chore{Do: assistant.DoRestore, Backup: backup.File}), "there is no backup")
	request = r.reviewChore(assistant.Chore{Do: assistant.DoRestore, Backup: backup.Name})
	r.refused(409, "POST /deployments/blog/runs", encode(r, request), "data-loss")
	request.AllowDataLoss = true
	r.do(request)
}

func TestTheCommandLinesChoresAndLookUpsMatchTheDescription(t *testing.T) {
	r := newRig(t)
	sent := wire.PlanRequest{Design: strings.Replace(blog, "Tom & <Jerry>", "{env: TITLE}", 1), Enclosures: &design.Enclosures{
		Env: map[string]design.Enclosure{"TITLE": {Content: []byte("Enclosed")}},
	}}
	r.watch(r.start(r.review(blog)), report.RunDone)
	plan := call[wire.PlanReply](r, 200, "POST /plan", encode(r, sent))
	r.contains(encode(r, plan.Changes), "Enclosed")
	r.watch(r.start(wire.RunRequest{PlanRequest: sent, Reviewed: plan.Fingerprint}), report.RunDone)
	sent.TimeLimit = "1h"
	r.refused(400, "POST /plan", encode(r, sent), "up to 5m")
	r.contains(r.send(200, "POST /plan", `{"name": "bare", "target": "simulated", "services": ["apache"]}`), `"name":"bare"`)

	r.contains(r.send(200, "GET /deployments?recorded=true", ""), `"name":"blog"`)
	r.contains(r.send(200, "GET /deployments/blog/revisions?service=wordpress", ""), "wordpress.title")
	r.contains(r.send(200, "GET /deployments/blog/logs?service=wordpress", ""), "event: error")
	r.contains(r.send(200, "POST /deployments/blog/plan", `{"do": "rollback"}`), `"revision":1`)
	r.refused(400, "POST /deployments/blog/plan", `{"do": "repair", "reboot": true}`, "no other chore")
	r.refused(400, "POST /deployments/blog/destination/list", "", `has no "backups"`)
	r.do(r.reviewChore(assistant.Chore{Do: wire.DoDown}))
	r.refused(404, "GET /deployments/blog?recorded=true", "", "no deployment")
}
