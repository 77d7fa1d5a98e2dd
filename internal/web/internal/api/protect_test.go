package api

import (
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
)

func TestAProtectedDeploymentIsNotRemoved(t *testing.T) {
	r := newRig(t)
	r.watch(r.start(r.review(blog+"    volume: 5GiB\nprotect: true\n")), report.RunDone)
	r.refused(409, "DELETE /deployments/blog?confirm=blog&force_removal=true", "", "protected: blog is protected")
	r.contains(r.send(200, "GET /deployments/blog", ""), `"gib":5`)
}
