package test

import (
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"testing"
)

func (f farm) repairsDrift(t *testing.T) {
	const path = "/etc/wordpress/config-default.php"
	web := f.state.hosting("wordpress")[0]
	f.ssh(t, f.state.hosting("varnish")[0], "systemctl stop varnish")
	f.ssh(t, web, "echo '// mine' >>"+path)
	f.wantProblem(t, "varnish-1")
	f.wantProblem(t, path+" was edited")
	f.up(t)
	f.status(t)
	if strings.Contains(f.ssh(t, web, "cat "+path), "// mine") {
		t.Error("the file was not put back")
	}
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// wantProblem checks that "status" exits 3, and says this.
func (d *deployment) wantProblem(t *testing.T, problem string) {
	t.Helper()
	output, errors, err := d.try(t, "status", d.name, "--json")
	var s status
	if exitStatus(err) != 3 || json.Unmarshal([]byte(output), &s) != nil || !strings.Contains(strings.Join(s.Problems, "\n"), problem) {
		t.Fatalf("status ended with %v and the problems %q; want exit status 3 and %q\n%s", err, s.Problems, problem, errors)
	}
}
