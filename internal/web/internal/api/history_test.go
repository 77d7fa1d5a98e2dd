package api

import (
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
)

func TestTheHistoryIsLimitedToTheNewestDeeds(t *testing.T) {
	r := newRig(t)
	r.contains(r.send(200, "GET /history", ""), "[]")
	r.send(404, "GET /history?deployment=blog", "")
	r.watch(r.start(r.review(blog)), report.RunDone)
	r.send(200, "GET /deployments/blog/secrets/wordpress.admin_password", "")
	r.contains(r.send(200, "GET /history?deployment=blog", ""), `"kind":"started-run"`)
	if got := r.send(200, "GET /history?limit=1", ""); strings.Count(got, `"kind"`) != 1 || !strings.Contains(got, "revealed-secret") {
		t.Errorf("the newest deed is %s", got)
	}
}
