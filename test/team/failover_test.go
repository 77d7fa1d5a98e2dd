package team

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/lipari-deploy/lipari/internal/teamtest"
)

// The scripts of the component "ledger" hold a real deployment at three gates. Something is lost at each.
func TestARealDeploymentOutlivesItsControllersAndItsDatabase(t *testing.T) {
	d := newDesk(t)
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	catalog, err := filepath.Abs("testdata")
	must(t, err)
	t.Cleanup(func() { d.run("down", "site", "--yes") })
	open := func(gate string) { d.run("ssh", "site", "ledger", "--", "touch", "/run/gate-"+gate) }
	a, b := d.serve("--catalog", catalog), d.serve("--catalog", catalog)
	run, err := a.start("name: site\nservices: {wordpress: {}, ledger: {}}\nplacement: {apart: [[wordpress, ledger]]}\n")
	must(t, err)
	host, other := busiest(a, b)
	v := view(run, host, other)

	v.await("waiting at the gate first")
	host.end(syscall.SIGKILL)
	open("first") // so that the script ends while no controller is listening
	v.await("waiting at the gate second")
	if got := other.metric("lipari_takeovers_total"); got < 1 {
		t.Errorf("the other controller counts %v takeovers", got)
	}

	open("second")
	teamtest.CrashPostgres(t, func() {
		if status, _ := get(t, other.metrics+"/healthz"); status != http.StatusServiceUnavailable {
			t.Errorf("with no database, the health is %d", status)
		}
	})
	v.await("waiting at the gate third")

	// A controller that is stopped in good order leaves the script running too.
	third := d.serve("--catalog", catalog)
	if status := other.end(syscall.SIGTERM); status != 0 || len(other.logged("run handed over")) == 0 {
		t.Errorf("it ended with %d, and handed nothing over", status)
	}
	again := d.serve("--catalog", catalog, "--listen", strings.TrimPrefix(host.url, "http://"))
	busiest(third, again)
	open("third")
	v.ends("done", run, third)

	if got := d.run("ssh", "site", "ledger", "--", "cat", "/var/log/ledger"); got != "first\nsecond\nthird\n" {
		t.Errorf("the scripts wrote %q", got)
	}
	var status struct {
		State     string
		Endpoints []struct{ URL string }
	}
	must(t, third.call("GET", "/deployments/site", nil, &status))
	if code, page := get(t, status.Endpoints[0].URL); status.State != "ready" || code != http.StatusOK || !strings.Contains(page, "wp-content") {
		t.Errorf("the site is %s, and answers %d", status.State, code)
	}
	wantOnlyNamesInHistory(d, "site")
	for _, c := range []*controller{host, other, third, again} {
		log, err := os.ReadFile(c.logs)
		must(t, err)
		if password := strings.TrimSpace(d.run("secret", "site", "ledger.password")); strings.Contains(string(log), password) || strings.Contains(string(log), token) {
			t.Errorf("the log of %s holds a secret", c.url)
		}
	}
}

// wantOnlyNamesInHistory checks every payload of a deployment's last workflow: it may hold numbers,
// the ticket and the names of queues.
func wantOnlyNamesInHistory(d desk, deployment string) {
	var team string
	must(d, teamtest.Connect(d, d.database).DB.QueryRow(`SELECT value FROM settings WHERE name = 'team'`).Scan(&team))
	temporal, err := client.Dial(client.Options{HostPort: teamtest.Temporal(d)})
	must(d, err)
	defer temporal.Close()
	name, checked := regexp.MustCompile(`^([A-Z2-7]{26}|lipari/`+team+`/(process|home)/[-.\w]+)$`), 0
	var check func(value any)
	check = func(value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, member := range value {
				check(member)
			}
		case []any:
			for _, item := range value {
				check(item)
			}
		case string:
			if checked++; !name.MatchString(value) {
				d.Errorf("the history holds %q", value)
			}
		}
	}
	events := temporal.GetWorkflowHistory(d.Context(), fmt.Sprintf("lipari/%s/deployment/%s", team, deployment), "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		e, err := events.Next()
		must(d, err)
		for _, payloads := range []*common.Payloads{
			e.GetWorkflowExecutionStartedEventAttributes().GetInput(), e.GetActivityTaskScheduledEventAttributes().GetInput(),
			e.GetActivityTaskCompletedEventAttributes().GetResult(), e.GetWorkflowExecutionCompletedEventAttributes().GetResult(),
		} {
			for _, payload := range payloads.GetPayloads() {
				var value any
				if len(payload.GetData()) > 0 {
					must(d, json.Unmarshal(payload.GetData(), &value))
				}
				check(value)
			}
		}
	}
	if checked == 0 {
		d.Error("the history has no payloads")
	}
}

const slowFarm = "name: farm\ntarget: simulated\nservices: {wordpress: {replicas: 2}}\n"

func TestAControllerThatWakesAfterBeingGivenUpWritesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	a, b := d.serve(), d.serve()
	run, err := a.start(slowFarm)
	must(t, err)
	host, other := busiest(a, b)
	v := view(run, other)
	v.await("^step-waiting")
	host.signal(syscall.SIGSTOP)
	eventually(t, "the other takes over", func() bool { return len(other.logged("run taken over")) > 0 })
	host.signal(syscall.SIGCONT)
	v.ends("done", run, host)
	eventually(t, "the first lets go", func() bool { return host.metric("lipari_runs_in_progress") == 0 })
	d.run("status", "farm")
}

func TestAControllerFinishesWhatAKilledCommandBegan(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c := d.serve()
	up := d.command("up", d.file(slowFarm), "--yes")
	must(t, up.Start())
	v := view(1, c)
	v.await("^step-waiting")
	must(t, up.Process.Kill())
	_ = up.Wait()
	v.ends("done", 1, c)
}

func TestOneControllerWatchesAndAnotherTakesItsPlace(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "LIPARI_SIMULATED_PACE=0")
	d.run("up", d.file(slowFarm), "--yes") // with no controller at all
	a, b := d.serve("--check-every", "1s"), d.serve("--check-every", "1s")
	machines, err := filepath.Glob(filepath.Join(d.home, "simulated", "*", "*"))
	must(t, err)
	must(t, os.Remove(machines[0]))
	eventually(t, "there is an alert", func() bool { return len(a.logged("alert"))+len(b.logged("alert")) > 0 })
	if len(a.logged("alert")) == 0 {
		a, b = b, a
	}
	if got := b.metric("lipari_alerts_open"); got != 1 {
		t.Errorf("the other controller knows of %v alerts", got)
	}
	a.end(syscall.SIGKILL)
	must(t, os.WriteFile(machines[0], nil, 0o600))
	eventually(t, "the other tells of the recovery", func() bool { return len(b.logged("alert")) > 0 })
	if first, second := a.logged("alert"), b.metric(`lipari_alerts_total{kind="recovered"}`); len(first) != 1 || second != 1 || len(b.logged("alert")) != 1 {
		t.Errorf("the first raised %v, and the second %v", first, b.logged("alert"))
	}
}
