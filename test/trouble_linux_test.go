package test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/notify/notifytest"
	"github.com/lipari-deploy/lipari/internal/sshlink"
)

const troubleDesign = `name: watched
services: {greeter: {replicas: 2}}
alerts: {webhook: {env: HOOK}, mail: ops@example.com, smtp_host: 127.0.0.1, smtp_port: %s, smtp_user: ops, smtp_password: {env: RELAY}}
colleagues: {%s}
`

// keepRunning starts a command that ends with the test, and returns the lines that it prints.
func (d *deployment) keepRunning(t *testing.T, program string, args ...string) <-chan string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Env, command.WaitDelay = append(os.Environ(), d.env...), 10*time.Second
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGINT) }
	output, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() })
	lines := make(chan string, 10_000)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(output); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return lines
}

func wantNext(t *testing.T, from <-chan string, want string) {
	t.Helper()
	select {
	case got := <-from:
		if !strings.Contains(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	case <-time.After(2 * time.Minute):
		t.Fatalf("gave up waiting for %q", want)
	}
}

func TestTroubleIsSeenAndColleaguesComeAndGo(t *testing.T) {
	onlyInFull(t, "it waits for several rounds of checks")
	d, dir, lipari := newDeployment(t, "watched"), t.TempDir(), filepath.Join(programs, "lipari")
	relay, hooked := notifytest.Start(t, "relay's password"), make(chan string, 100)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body struct{ Text string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		hooked <- body.Text
	}))
	defer hook.Close()
	d.setenv("HOOK", hook.URL+"/credential")
	d.setenv("RELAY", "relay's password")
	keys := map[string]string{}
	for _, name := range []string{"ops", "dev"} {
		private, public, err := sshlink.NewKey()
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), private, 0o600))
		keys[name] = name + ": " + public
	}
	up := func(t *testing.T, colleagues ...string) {
		must(t, os.WriteFile(d.file, fmt.Appendf(nil, troubleDesign, relay.Port, strings.Join(colleagues, ", ")), 0o600))
		d.run(t, "up", d.file, "--yes", "--catalog", filepath.Join(dir, "greeter"))
	}
	d.run(t, "catalog", "new", filepath.Join(dir, "greeter"))
	up(t, keys["ops"], keys["dev"])
	machines := d.status(t).hosting("greeter")

	t.Run("logs of all replicas are merged and followed", func(t *testing.T) {
		// The shell joins the unit's own group, by which the journal knows whose a line is.
		say := func(machine, text string) {
			d.ssh(t, machine, `for group in $(find /sys/fs/cgroup -name site-greeter.service); do echo $$ >$group/cgroup.procs; done; `+
				`(echo `+text+`; sleep 1) | systemd-cat -t greeter`)
		}
		say(machines[0], "first")
		say(machines[1], "second")
		lines := d.keepRunning(t, lipari, "logs", d.name, "greeter", "--follow", "--lines", "2")
		wantNext(t, lines, "greeter: first")
		wantNext(t, lines, "greeter: second")
		say(machines[0], "third")
		wantNext(t, lines, "greeter: third")
	})

	t.Run("a stopped service and a filling disk are each told of once", func(t *testing.T) {
		both := func(want string) {
			t.Helper()
			wantNext(t, hooked, want)
			wantNext(t, relay.Subjects, want)
		}
		d.run(t, "alerts", d.name, "--test")
		both("is testing its alerts")
		d.keepRunning(t, lipari, "serve", "--listen", "127.0.0.1:0", "--check-every", "1s")
		d.ssh(t, machines[0], "systemctl stop site-greeter")
		both("is unhealthy: greeter-")
		d.ssh(t, machines[0], "systemctl start site-greeter")
		both("is healthy again")
		d.ssh(t, machines[1], "mount -t tmpfs -o size=60M small /mnt && fallocate -l 57M /mnt/filler")
		both("needs attention: the disk of " + machines[1])
		if output, _, err := d.try(t, "status", d.name); exitStatus(err) != 3 || !strings.Contains(output, "/mnt is 9") {
			t.Errorf("status gave %v:\n%s", err, output)
		}
		d.ssh(t, machines[1], "rm /mnt/filler")
		both("has recovered: the disk of " + machines[1])
	})

	t.Run("removing a colleague ends their sessions and their access", func(t *testing.T) {
		as := func(name, machine, line string) []string {
			return []string{
				"-F", "none", "-i", filepath.Join(dir, name), "-o", "BatchMode=yes", "-o", "IdentitiesOnly=yes", "-o", "StrictHostKeyChecking=accept-new",
				"-o", "UserKnownHostsFile=" + filepath.Join(dir, "hosts"), "-o", "ProxyCommand=" + lipari + " ssh --stdio " + d.name + " %h", name + "@" + machine, line,
			}
		}
		admitted := func(name string, want bool) {
			t.Helper()
			for _, machine := range machines {
				command := exec.CommandContext(t.Context(), "ssh", as(name, machine, "sudo -n id -un")...)
				command.Env = append(os.Environ(), d.env...)
				output, _ := command.CombinedOutput()
				if got := string(output); want && !strings.HasSuffix(got, "root\n") || !want && !strings.Contains(got, "Permission denied") {
					t.Fatalf("%s on %s got: %s", name, machine, got)
				}
			}
		}
		admitted("ops", true)
		admitted("dev", true)
		session := d.keepRunning(t, "ssh", as("dev", machines[0], "echo in; sleep 600")...)
		wantNext(t, session, "in")
		up(t, keys["ops"])
		wantNext(t, session, "") // it is closed
		admitted("dev", false)
		admitted("ops", true)
		up(t)
		admitted("ops", false)
	})
	if printed := d.printed.String(); strings.Contains(printed, "/credential") || strings.Contains(printed, "relay's password") {
		t.Error("a secret of the alerts was printed")
	}
}
