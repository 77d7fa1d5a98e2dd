package sshlink

import (
	"context"
	"crypto/rand"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agenttest"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/provider/local"
)

// A guest is a real machine, with systemd and OpenSSH, and one test's connection to its agent.
type guest struct {
	*agenttest.Session
	t    *testing.T
	host Host
}

func TestOnARealMachine(t *testing.T) {
	if testing.Short() {
		t.Skip("this boots a machine")
	}
	host := bootMachine(t)
	// Each of these builds on what the ones before it left.
	for _, step := range []struct {
		name string
		test func(guest)
	}{
		{"installing starts nothing and keeps settings", guest.installsQuietly},
		{"a file tells its unit only of a change", guest.tellsNotices},
		{"a notice outlives a failure", guest.keepsNotices},
		{"a failed unit shows its journal", guest.explainsFailedUnits},
		{"a held lock is named and a cut dpkg finished", guest.waitsForDpkg},
		{"a user with sudo outlives the end of the login", guest.survivesLogout},
		{"a reboot is reported and the policy restored", guest.survivesReboot},
		{"stopping and removing", guest.removes},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.test(enter(t, host)) }) {
			return
		}
	}
}

func bootMachine(t *testing.T) Host {
	must(0, agenttest.Build(programs.Supervisor))
	cache := os.Getenv("LIPARI_CACHE")
	if cache == "" {
		cache = filepath.Join(must(os.UserCacheDir()), "lipari")
	}
	provider := local.New(local.Options{Home: t.TempDir(), Cache: filepath.Join(cache, "local")})
	deployment := strings.ToLower(rand.Text()[:10])
	if err := provider.Prepare(t.Context(), deployment); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := provider.Release(context.Background(), deployment); err != nil {
			t.Error(err)
		}
	})
	key, authorized := newSigner()
	offer := local.Offers()[0]
	machine, err := provider.Boot(t.Context(), launcher.Order{
		Deployment: deployment, Name: "guest", Offer: offer.Name, System: offer.Systems[0], AuthorizedKey: authorized,
	}, func(cause string) { t.Log(cause) })
	if err != nil {
		t.Fatal(err)
	}
	return Host{
		Dial: func(ctx context.Context) (net.Conn, error) { return provider.Dial(ctx, machine, 22) },
		User: machine.User, HostKey: machine.HostKey, Key: key, Architecture: runtime.GOARCH,
	}
}

func enter(t *testing.T, host Host) guest {
	return guest{t: t, host: host, Session: agenttest.Open(t, agenttest.Rig{Connect: func() (agent.Transport, error) {
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
		defer cancel()
		return Connect(ctx, host, nil)
	}})}
}

// shell runs a command on the machine, which must succeed.
func (g guest) shell(command string) string {
	g.t.Helper()
	var stdout, stderr strings.Builder
	if status, err := Shell(g.t.Context(), g.host, command, nil, &stdout, &stderr); status != 0 || err != nil {
		g.t.Fatalf("%s: status %d, error %v, output:\n%s%s", command, status, err, &stdout, &stderr)
	}
	return strings.TrimSpace(stdout.String())
}

func (g guest) expectOutput(outcome agenttest.Outcome, text string, count int) {
	g.t.Helper()
	if strings.Count(outcome.Text(), text) != count {
		g.t.Errorf("want %q %d times in:\n%s", text, count, outcome.Text())
	}
}

func install(names ...string) agent.Action {
	return agent.Action{Packages: &agent.Packages{Install: names}}
}

func service(unit string, state agent.ServiceState) agent.Action {
	return agent.Action{Service: &agent.Service{Unit: unit, State: state}}
}

func file(path, content string) agent.Action {
	return agent.Action{File: &agent.File{Path: path, Content: []byte(content)}}
}

func script(text string) agent.Action {
	return agent.Action{Run: &agent.Script{Name: "trial", Text: text}}
}

// site is a setting that makes the web server answer with the text.
func site(text string) agent.Action {
	action := file("/etc/nginx/conf.d/site.conf", "server { listen 8080; return 200 "+text+"; }")
	action.File.Reload = []string{"nginx"}
	return action
}

func serving(text string, actions ...agent.Action) agent.Task {
	return agent.Task{Actions: actions, Checks: []agent.Check{{Unit: "nginx"}, {HTTP: "http://127.0.0.1:8080/", Contains: text}}}
}

func (g guest) installsQuietly() {
	outcome := g.Succeed(agenttest.Task(file("/etc/default/nginx", "# ours\n"), install("nginx", "sudo", "libpam-systemd")))
	g.expectOutput(outcome, "updating the package lists", 0)
	g.shell(`set -ex; test "$(systemctl is-active nginx)" = inactive; grep ours /etc/default/nginx
		test ! -e /usr/sbin/policy-rc.d; test -z "$(find /var/cache/apt -name '*.deb')"`)
	g.expectOutput(g.Succeed(agenttest.Task(install("nginx", "sudo"))), "\n", 0)
	outcome = g.Fail(agenttest.Task(install("no-such-package")), "Unable to locate package no-such-package")
	g.expectOutput(outcome, "updating the package lists", 1)
}

func (g guest) tellsNotices() {
	owned := file("/etc/nginx/owned", "")
	owned.File.Permissions = agent.Permissions{Owner: "www-data", Group: "adm", Mode: 0o640}
	first := serving("one", site("one"), owned, service("nginx", agent.Running))
	g.expectOutput(g.Succeed(first), "reloading", 0)
	g.expectOutput(g.Succeed(first), "\n", 0)
	g.shell(`test "$(stat -c %U:%G:%a /etc/nginx/owned)" = www-data:adm:640`)

	const mainProcess = "systemctl show --value -p MainPID nginx"
	before := g.shell(mainProcess)
	g.expectOutput(g.Succeed(serving("two", site("two"), service("nginx", agent.Reloaded))), "reloading nginx.service", 1)
	if g.shell(mainProcess) != before {
		g.t.Error("a reload restarted the unit")
	}

	dropIn := file("/etc/systemd/system/nginx.service.d/mark.conf", "[Service]\nExecStartPre=/bin/touch /run/marked\n")
	dropIn.File.Restart = []string{"nginx.service"}
	outcome := g.Succeed(serving("three", site("three"), dropIn, script("test -e /run/marked")))
	g.expectOutput(outcome, "restarting", 1)
	g.expectOutput(outcome, "reloading", 0)
}

func (g guest) keepsNotices() {
	g.Fail(agenttest.Task(site("four"), file("relative", "")), "must be absolute")
	g.expectOutput(g.Succeed(serving("four", site("four"))), "wrote", 0)

	for range 2 {
		if outcome := g.Fail(agenttest.Task(site("a; nonsense")), "cannot reload nginx.service"); !strings.Contains(outcome.Text(), "unknown directive") {
			g.t.Errorf("the output is:\n%s", outcome.Text())
		}
	}
	g.Succeed(serving("five", script("true"), site("five")))

	g.Fail(agenttest.Task(site("a; nonsense"), service("nginx", agent.Restarted)), "cannot restart nginx.service")
	g.Succeed(serving("five", site("five")))
}

func (g guest) explainsFailedUnits() {
	const path = "/etc/systemd/system/trial.service"
	start := service("trial", agent.Running)
	g.Fail(agenttest.Task(start), "no such unit")
	g.expectOutput(g.Fail(agenttest.Task(
		file(path, "[Service]\nType=oneshot\nExecStart=/bin/sh -c 'echo no luck; sleep 1; exit 1'\n"), start,
	), "cannot start trial.service"), "  no luck", 1)
	g.expectOutput(g.Fail(agent.Task{
		Actions: []agent.Action{file(path, "[Service]\nExecStart=/bin/sh -c 'echo dying; sleep 1; exit 1'\n"), start},
		Checks:  []agent.Check{{TCP: "127.0.0.1:9"}},
	}, "trial.service failed (exit-code) while waiting for a listener"), "  dying", 1)

	g.Succeed(agenttest.Task(file(path, "[Service]\nExecStart=/bin/sleep 3000\n[Install]\nWantedBy=multi-user.target\n"), start))
	task := agenttest.Task(script("systemctl restart trial; echo holding; sleep 300"))
	task.Key = "cancelled"
	outcome, err := g.Watch(task, "holding", func() { must(0, g.Cancel(g.t.Context(), task.Key)) })
	g.Expect(outcome, err, "cancelled")
	g.shell("systemctl is-enabled trial && systemctl is-active trial")
}

func (g guest) waitsForDpkg() {
	postinst := file("/root/slow/DEBIAN/postinst", "#!/bin/sh\n[ -e /run/tried ] || { touch /run/tried; sleep 300; }\n")
	postinst.File.Mode = 0o755
	outcome, err := g.Watch(agenttest.Task(
		file("/root/slow/DEBIAN/control", "Package: slow\nVersion: 1\nArchitecture: all\nMaintainer: Lipari\nDescription: Slow to configure\n"),
		postinst,
		script("set -e; dpkg-deb -b /root/slow; systemd-run --unit=slow dpkg -i /root/slow.deb; until [ -e /run/tried ]; do sleep 0.1; done"),
		install("hello"),
	), "waiting for the dpkg lock, held by dpkg (process", func() { g.shell("systemctl kill -s KILL slow") })
	g.Expect(outcome, err, "")
	g.expectOutput(outcome, "finishing an interrupted installation", 1)
	g.shell(`hello && test -z "$(dpkg --audit)"`)

	// This is what a power cut in the middle of unpacking leaves.
	g.shell(`rm /usr/bin/hello; sed -i '/^Package: hello$/,/^$/s/^Status: .*/Status: install reinstreq half-installed/' /var/lib/dpkg/status`)
	g.expectOutput(g.Succeed(agenttest.Task(install("hello"))), "cannot finish", 0)
	g.shell(`hello && test -z "$(dpkg --audit)"`)
}

func (g guest) survivesLogout() {
	g.shell(`set -e; useradd -m admin; cp -r /root/.ssh /home/admin/; chown -R admin: /home/admin
		echo KillUserProcesses=yes >>/etc/systemd/logind.conf; systemctl restart systemd-logind`)
	host := g.host
	host.User = "admin"
	if _, err := waitsOf(g.t.Context(), host); !is[*SudoError](err) {
		g.t.Fatalf("without sudo, got %v", err)
	}
	g.shell("echo 'admin ALL=(root) NOPASSWD: ALL' >/etc/sudoers.d/lipari")
	admin := enter(g.t, host)
	if got := admin.shell(`echo "$(id -un)'s $PWD"; grep -o 'session-' /proc/self/cgroup | uniq`); got != "root's /root\nsession-" {
		g.t.Errorf("the shell said %q", got)
	}

	task := agenttest.Task(script("echo ran >>/run/effect; echo holding; until [ -e /run/released ]; do sleep 0.1; done"))
	task.Key = "logout"
	if _, err := admin.Watch(task, "holding", func() { _ = admin.Close() }); err == nil {
		g.t.Fatal("a cut connection gave an outcome")
	}
	g.shell(`loginctl terminate-user admin
		timeout 100 sh -c 'while loginctl list-sessions | grep -q admin; do sleep 0.2; done' && touch /run/released`)
	g.Succeed(task)
	g.shell(`test "$(cat /run/effect)" = ran`)
}

func (g guest) survivesReboot() {
	task := agenttest.Task(file("/etc/apt/apt.conf.d/hold", `DPkg::Pre-Invoke { "echo holding; sleep 300"; };`), install("tree"))
	task.Key = "reboot"
	if _, err := g.Watch(task, "holding", func() {
		// The machine goes before the command can answer.
		_, _ = Shell(g.t.Context(), g.host, `test "$(uname -n)" = guest && systemctl reboot --force --force`, nil, nil, nil)
	}); err == nil {
		g.t.Fatal("the connection outlived the machine")
	}
	g = enter(g.t, g.host)
	g.expectOutput(g.Fail(task, "the machine rebooted"), "holding", 1)
	g.shell("rm /etc/apt/apt.conf.d/hold && /usr/sbin/policy-rc.d nginx start")
	g.Succeed(serving("five", script("test ! -e /usr/sbin/policy-rc.d"), install("tree")))
}

func (g guest) removes() {
	task := agenttest.Task(
		service("trial", agent.Stopped), service("trial", agent.Restarted), service("absent", agent.Stopped),
		agent.Action{Packages: &agent.Packages{Remove: []string{"nginx", "nginx-common", "never-installed"}}})
	g.Succeed(task)
	g.expectOutput(g.Succeed(task), "\n", 0)
	g.shell(`set -ex; test "$(systemctl is-enabled trial)" = disabled; test ! -e /usr/sbin/nginx
		if systemctl is-active trial nginx; then exit 1; fi`)
}
