package agents

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// A farm is the example, deployed over XMPP.
type farm struct {
	*rig
	status status
	// started counts the starts of each step.
	started map[int]int
	// reconnections counts the tasks that were followed again over a new connection.
	reconnections int
}

func TestTheFarmOutlivesItsXMPPServer(t *testing.T) {
	example, err := os.ReadFile("../../examples/wordpress-farm.yaml")
	must(t, err)
	design := strings.NewReplacer("target: local", "target: {local: {transport: xmpp}}",
		"title: My blog", "title: My blog\n      internet_access: false").Replace(string(example))
	f := &farm{rig: newRig(t, "farm", design), started: map[int]int{}}
	f.deployWhileKillingTheServer(t)
	f.status = f.awaitReady(t)

	t.Run("the site is served", f.servesTheSite)
	t.Run("no task ran twice and none came over SSH", f.ranEachTaskOnce)
	t.Run("an agent comes back after a reboot", f.survivesAReboot)
	t.Run("a newer Lipari replaces an agent before its next step", f.upgradesAgents)
	t.Run("down leaves nothing, even with the server dead", f.leavesNothing)
}

// deployWhileKillingTheServer strikes as a database member is joining its cluster, so that one is under way.
func (f *farm) deployWhileKillingTheServer(t *testing.T) {
	killed := 0
	f.up(t, func(e event) {
		switch {
		case e.Kind == "step-started":
			f.started[e.Step]++
		case e.Kind == "step-waiting" && strings.Contains(e.Text, "waiting to reconnect"):
			f.reconnections++
		case e.Kind == "step-waiting" && strings.Contains(e.Text, "to join the cluster") && killed == 0:
			killed = f.server(t)
			must(t, syscall.Kill(killed, syscall.SIGKILL))
		}
	})
	if killed == 0 || f.server(t) == killed || f.reconnections == 0 {
		t.Fatalf("server %d was killed, %d runs now, and %d tasks reconnected", killed, f.server(t), f.reconnections)
	}
	t.Logf("%d steps, of which %d were cut off", len(f.started), f.reconnections)
}

func (f *farm) servesTheSite(t *testing.T) {
	response, err := http.Get(f.status.Endpoints[0].URL)
	must(t, err)
	defer response.Body.Close()
	if page, _ := io.ReadAll(response.Body); !strings.Contains(string(page), "<title>My blog") {
		t.Errorf("the front page is %s: %.300s", response.Status, page)
	}
}

// ranEachTaskOnce compares the workers that systemd saw with the tasks that each agent has on record.
func (f *farm) ranEachTaskOnce(t *testing.T) {
	for step, starts := range f.started {
		if starts != 1 {
			t.Errorf("step %d started %d times", step, starts)
		}
	}
	for _, m := range f.status.Machines {
		counts := strings.Fields(f.ssh(t, m.Name, `journalctl --sync
journalctl -q -u ssh | grep -c Accepted
journalctl -q | grep -c 'Started .*Lipari task'
ls /var/lib/lipari-agent/tasks | wc -l
grep -c token /var/lib/lipari-agent/enrolment.json || true`))
		logins, workers, tasks, tokens := counts[0], counts[1], counts[2], counts[3]
		if logins != "1" || workers != tasks || tasks == "0" || tokens != "0" {
			t.Errorf("%s had %s SSH logins with this one, %s workers for %s tasks, and keeps %s tokens", m.Name, logins, workers, tasks, tokens)
		}
	}
}

func (f *farm) survivesAReboot(t *testing.T) {
	const boot = "cat /proc/sys/kernel/random/boot_id"
	machine := f.status.Machines[0].Name
	before := f.ssh(t, machine, boot)
	_ = f.command(t, "ssh", f.name, machine, "--", "systemctl reboot").Run() // The reboot may cut it off.
	for {
		now, err := f.command(t, "ssh", f.name, machine, "--", boot).Output()
		if err == nil && strings.TrimSpace(string(now)) != before {
			break
		}
		f.awaitReady(t)
	}
	f.awaitReady(t)
}

func (f *farm) upgradesAgents(t *testing.T) {
	path := filepath.Join(f.programs, "lipari-agent")
	program, err := os.ReadFile(path)
	must(t, err)
	program = append(program, "another build"...)
	must(t, os.WriteFile(path, program, 0o700))
	design, err := os.ReadFile(f.file)
	must(t, err)
	must(t, os.WriteFile(f.file, bytes.Replace(design, []byte("varnish: {}"), []byte("varnish: {set: {cache_size: 64MiB}}"), 1), 0o600))
	var changed string
	f.up(t, func(e event) { changed = cmp.Or(changed, e.Machine) })
	size := f.ssh(t, changed, `wc -c <"/proc/$(systemctl show --property=MainPID --value lipari-agent)/exe"`)
	if size != strconv.Itoa(len(program)) {
		t.Errorf("the running agent has %s bytes, want %d", size, len(program))
	}
}

func (f *farm) leavesNothing(t *testing.T) {
	must(t, syscall.Kill(f.server(t), syscall.SIGKILL))
	f.run(t, "down", f.name, "--yes")
	if left := f.processes(); len(left) > 0 {
		t.Errorf("the processes %v are left", left)
	}
	for _, pattern := range []string{"local/*", "agents/*", "xmpp/pins/*", "xmpp/data/*/accounts/*"} {
		if left, _ := filepath.Glob(filepath.Join(f.home, pattern)); len(left) > 0 {
			t.Errorf("%q are left", left)
		}
	}
}
