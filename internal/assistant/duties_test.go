package assistant

import (
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/sshlink"
)

func TestADutyIsDoneOnceMendedAndUndone(t *testing.T) {
	_, key, err := sshlink.NewKey()
	if err != nil {
		t.Fatal(err)
	}
	const keys = "/home/ops/.ssh/authorized_keys"
	r, body := newRig(t), manualSite+"\ncolleagues: {ops: "+key+"}"
	machine := machineOf(r.up(body), "app-1")
	steps := func(body string) []report.Step {
		p, err := r.Plan(t.Context(), Request{Design: parse(t, body)})
		if err != nil {
			t.Fatal(err)
		}
		return p.Report.Steps
	}
	if r.files[machine+keys] == "" || len(steps(body)) > 0 {
		t.Fatalf("the files are %v, and the steps left %v", r.files, steps(body))
	}
	r.files[machine+keys] = "another"
	if s, err := r.Status(t.Context(), "site"); err != nil || s.State != report.Degraded || len(steps(body)) != 1 {
		t.Fatalf("an added key gives %+v, %v, and the steps %v", s, err, steps(body))
	}
	r.up(body)
	if left := steps(manualSite); len(left) == 0 || slices.ContainsFunc(left, func(s report.Step) bool { return !strings.HasPrefix(s.Title, "remove the colleagues'") }) {
		t.Fatalf("without colleagues the steps are %v", left)
	}
	if r.up(manualSite); len(steps(manualSite)) > 0 {
		t.Errorf("steps are left: %v", steps(manualSite))
	}
}
