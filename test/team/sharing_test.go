package team

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/testport"
)

func TestEitherControllerRefusesASecondRunAndCancelsTheFirst(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "LIPARI_SIMULATED_PACE=1000")
	a, b := d.serve(), d.serve()
	run, err := a.start(slowFarm)
	must(t, err)
	host, other := busiest(a, b)
	v := view(run, other)
	v.await("^step-waiting")
	for _, c := range []*controller{host, other} {
		if _, err := c.start(slowFarm); err == nil || !strings.Contains(err.Error(), "is being changed by") {
			t.Errorf("a second run: %v", err)
		}
	}
	d.refused("is being changed by", "down", "farm", "--yes")
	must(t, other.call("POST", fmt.Sprintf("/runs/%d/cancel", run), members{}, nil))
	v.ends("cancelled", run, host)
	d.with("LIPARI_SIMULATED_PACE=0").run("down", "farm", "--yes")
}

func TestADraftBegunOnOneControllerIsRunOnAnother(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "LIPARI_SIMULATED_PACE=0")
	a := d.serve()
	b := d.elsewhere().serve()
	var draft struct{ ID string }
	var plan struct{ Fingerprint string }
	var run struct{ ID int64 }
	must(t, a.call("POST", "/drafts", members{}, &draft))
	must(t, b.call("PUT", "/drafts/"+draft.ID+"/design", slowFarm, nil))
	must(t, a.call("GET", "/drafts/"+draft.ID+"/plan", nil, &plan))
	must(t, b.call("POST", "/runs", members{"draft": draft.ID, "reviewed": plan.Fingerprint}, &run))
	view(run.ID, a).ends("done", run.ID, a)

	// Simulated machines are files in a home, so another would take them for lost, and replace them.
	if got := a.metric("lipari_steps_total"); got > 0 {
		t.Errorf("a controller with another home did %v steps", got)
	}
	b.run("status", "farm")
	d.refused("only from the home", "status", "farm")
	if all, _, err := d.try("status", "--json"); err == nil || !strings.Contains(all, "it cannot be checked") {
		t.Errorf("the list of all is %s", all)
	}
	d.refused("only from the home", "up", d.file(slowFarm), "--yes")
}

func TestPeopleWorkThroughAnyControllerWithTheirOwnTokens(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "LIPARI_SIMULATED_PACE=0")
	a, b := d.serve(), d.serve()
	laptop := func(name, role string) desk {
		key := strings.TrimSpace(d.run("token", "create", name, "--role", role))
		return d.alone().with("LIPARI_HOME="+t.TempDir(), "LIPARI_TOKEN="+key)
	}
	operator, viewer, design := laptop("release", "operator"), laptop("dashboard", "viewer"), d.file(slowFarm)
	operator.run("up", design, "--yes", "--server", a.url)
	viewer.run("status", "farm", "--server", b.url)
	viewer.refused("viewer", "down", "farm", "--yes", "--server", b.url)
	if history := viewer.run("history", "farm", "--json", "--server", b.url); !strings.Contains(history, `"who":"release","front_end":"terminal"`) {
		t.Errorf("the history is %s", history)
	}
	d.run("token", "revoke", "release")
	for _, c := range []*controller{a, b} {
		operator.refused("token", "status", "--server", c.url)
	}
	d.refused("cannot use --database with", "status", "--server", a.url, "--database", d.database)
}

func TestAHomeGoesOnInATeamAfterItIsCopied(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "LIPARI_SIMULATED_PACE=0")
	design, alone := d.file(slowFarm), d.alone()
	alone.run("up", design, "--yes")
	password, log := alone.run("secret", "farm", "wordpress.admin_password"), alone.run("logs", "farm", "--json")
	if said := alone.run("copy-home", "--database", d.database); !strings.Contains(said, "farm") {
		t.Errorf("it said %q", said)
	}
	alone.refused("give --database and --temporal", "status", "farm")
	if d.run("secret", "farm", "wordpress.admin_password") != password || d.run("logs", "farm", "--json") != log {
		t.Error("a secret or the log has changed")
	}
	d.elsewhere().refused("only from the home", "status", "farm")
	d.run("up", d.file(strings.Replace(slowFarm, "2", "3", 1)), "--yes")
	d.run("status", "farm")
	d.run("down", "farm", "--yes")
}

func TestWrongSettingsAreNamed(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	nowhere, design := testport.Address(t), d.file(slowFarm)
	d.with("LIPARI_TEMPORAL=").refused("needs both --database and --temporal", "status")
	d.refused("connection refused", "status", "--database", "postgres://ann@"+nowhere+"/db")
	d.refused("password authentication failed", "status", "--database", strings.Replace(d.database, ":secret", ":wrong", 1))
	d.refused("cannot reach Temporal at "+nowhere, "up", design, "--yes", "--temporal", nowhere)
	d.refused("cannot reach Temporal at "+nowhere, "serve", "--listen", "127.0.0.1:0", "--temporal", nowhere)
	d.with("LIPARI_HOME="+t.TempDir()).refused("copy key.txt", "status")
}
