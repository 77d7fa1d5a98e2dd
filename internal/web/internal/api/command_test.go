package api

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/report"
)

func TestRepliesAreWhatTheCommandsPrint(t *testing.T) {
	r := newRig(t)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	same := func(line, body string, command ...string) {
		t.Helper()
		printed, err := exec.CommandContext(t.Context(), "lipari", append(command, "--json")...).Output()
		r.check(err)
		if diff := cmp.Diff(string(printed), r.send(200, line, body)); diff != "" {
			t.Errorf("%s: -command +API:\n%s", line, diff)
		}
	}
	file := filepath.Join(t.TempDir(), "blog.yaml")
	r.check(os.WriteFile(file, []byte(blog), 0o600))
	same("GET /catalog", "", "catalog", "list")
	same("POST /plan", blog, "plan", file)
	r.watch(r.start(r.review(blog)), report.RunDone)
	same("GET /deployments", "", "status")
}
