package local_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
)

// hostState describes the host's interfaces, routes and mounts.
func hostState(t *testing.T) string {
	interfaces, err := net.Interfaces()
	routes, routesErr := os.ReadFile("/proc/net/route")
	mounts, mountsErr := os.ReadFile("/proc/self/mounts")
	if err := errors.Join(err, routesErr, mountsErr); err != nil {
		t.Fatal(err)
	}
	// Other tests and logins come and go under /run.
	lines := slices.DeleteFunc(strings.Split(string(mounts), "\n"), func(line string) bool {
		return strings.Contains(line, " /run/netns") || strings.Contains(line, " /run/user/") || strings.Contains(line, " fuse")
	})
	return fmt.Sprint(interfaces, string(routes), strings.Join(lines, "\n"))
}

func page(endpoint string) string {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://" + endpoint)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return strings.TrimSpace(string(body))
}

const installServer = `apt-get install -qy --no-install-recommends busybox
echo kept > /srv/index.html
printf '[Service]\nExecStart=/bin/busybox httpd -f -h /srv\n[Install]\nWantedBy=multi-user.target\n' > /etc/systemd/system/site.service
systemctl enable --now site`

func TestMachinesServeRecoverAndLeaveNothing(t *testing.T) {
	options := realOptions(t)
	before := hostState(t)
	r := newRig(t, options)
	var boots errgroup.Group
	for _, order := range []launcher.Order{r.order("one", "volume", "file-handles"), r.order("two", "fuse"), r.order("two", "fuse")} {
		boots.Go(func() error {
			_, err := r.Boot(t.Context(), order, nil)
			return err
		})
	}
	r.must(boots.Wait())
	machines := r.list()
	one, two := machines[0], machines[1]
	if len(machines) != 2 || !one.Running || !two.Running || one.Address == two.Address || one.HostKey == two.HostKey {
		t.Fatalf("want two distinct running machines, got %+v", machines)
	}

	t.Log("each is a whole system, with no way out")
	r.expect(one, "hostname; systemctl is-system-running --wait || systemctl --failed; ip route show default", "one\nrunning")
	r.expect(one, "ip link set eth0 mtu 1500; findmnt -no FSTYPE /srv", "ext4")
	r.expect(two, "setpriv --reuid=65534 sh -c ': <>/dev/fuse' && echo opened", "opened")
	if r.run(one, "cat /etc/machine-id") == r.run(two, "cat /etc/machine-id") {
		t.Error("the machines share a machine id")
	}
	loop := "/sys/block/" + filepath.Base(r.run(one, "findmnt -no SOURCE /srv"))
	attachment, err := os.ReadFile(loop + "/diskseq")
	r.must(err)

	t.Log("packages install, and a port is reached from a neighbour and from the host")
	if _, err := r.Dial(t.Context(), one, 80); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("dialling a closed port gave %v", err)
	}
	r.run(one, installServer)
	endpoint, err := r.Expose(t.Context(), one, 80)
	r.must(err)
	serves := func() bool { return page(endpoint) == "kept" }
	r.eventually("the page", serves)
	r.expect(two, `exec 3<>/dev/tcp/`+one.Address+`/80; printf 'GET / HTTP/1.0\r\n\r\n' >&3; tail -n 1 <&3`, "kept")
	if during := hostState(t); during != before {
		t.Errorf("the host changed from\n%s\nto\n%s", before, during)
	}

	t.Log("a reboot starts the machine again, and a poweroff does not")
	const soon = "systemd-run --on-active=100ms --timer-property=AccuracySec=1ms "
	r.run(two, "touch /run/before")
	_, _ = r.try(two, soon+"reboot") // the connection may break first
	r.eventually("the reboot", func() bool {
		_, err := r.try(two, "test ! -e /run/before")
		return err == nil
	})
	r.run(two, "echo mine > /root/note")
	_, _ = r.try(two, soon+"poweroff")
	r.eventually("the poweroff", func() bool { return !r.list()[1].Running })

	for _, signal := range []string{"KILL", "TERM"} {
		t.Log("all comes back as it was after the supervisor gets", signal)
		r.signalSupervisor(signal)
		if stopped := r.list(); len(stopped) != 2 || stopped[0].Running || stopped[1].Running {
			t.Errorf("want two stopped machines, got %+v", stopped)
		}
		r.must(r.Prepare(t.Context(), deployment))
		if again := []launcher.Machine{r.boot("one"), r.boot("two")}; !slices.Equal(again, machines) {
			t.Errorf("the machines came back as %+v, want %+v", again, machines)
		}
		r.eventually("the page at its old address", serves)
		r.expect(two, "cat /root/note", "mine")
	}
	if again, err := r.Expose(t.Context(), one, 80); again != endpoint {
		t.Errorf("the endpoint moved from %s to %s: %v", endpoint, again, err)
	}

	t.Log("a feature is added, a port concealed and a machine replaced")
	r.expect(r.boot("two", "volume"), "findmnt -no FSTYPE /srv; cat /root/note", "ext4\nmine")
	r.must(r.Conceal(t.Context(), one, 80))
	if serves() {
		t.Error("the concealed port still serves")
	}
	r.must(r.Destroy(t.Context(), deployment, "two"))
	r.expect(r.boot("two"), "ls /root", "")

	if len(r.traces()) == 0 {
		t.Error("a running deployment shows no trace, so the next check would prove nothing")
	}
	r.releaseAndCheck()
	if now, _ := os.ReadFile(loop + "/diskseq"); string(now) == string(attachment) {
		t.Errorf("%s is still attached", loop)
	}
	if after := hostState(t); after != before {
		t.Errorf("the host changed from\n%s\nto\n%s", before, after)
	}
}

func TestTwoHomesDoNotDisturbEachOther(t *testing.T) {
	options := realOptions(t)
	first := newRig(t, options)
	options.Home = t.TempDir()
	second := newRig(t, options)
	first.boot("same", "volume")
	survivor := second.boot("same")
	first.signalSupervisor("KILL")
	first.releaseAndCheck()
	second.expect(survivor, "hostname", "same")
}

func TestHalfMadeMachinesAreReleased(t *testing.T) {
	r := newRig(t, realOptions(t))
	for i, stage := range []string{"package lists", "to boot"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := r.Boot(ctx, r.order(fmt.Sprint("cut", i), "volume"), func(cause string) {
			if strings.Contains(cause, stage) {
				cancel()
			}
		})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("a boot cancelled at %q gave %v", stage, err)
		}
	}
	r.releaseAndCheck()
}

func TestASupervisorThatCannotStartSaysWhyAndIsReleased(t *testing.T) {
	options := realOptions(t)
	options.Cache = t.TempDir()
	r := &rig{T: t, Provider: local.New(options), options: options}
	r.must(os.Symlink(t.TempDir(), filepath.Join(options.Cache, "images")))
	if err := r.Prepare(t.Context(), deployment); err == nil || !strings.Contains(err.Error(), "images is not a folder that belongs to root") {
		t.Errorf("a link in the place of the images gave %v", err)
	}
	r.releaseAndCheck()
}

func TestAFailingMirrorIsNamed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer server.Close()
	options := realOptions(t)
	options.Mirror = server.URL + "/debian"
	r := newRig(t, options)
	_, err := r.Boot(t.Context(), r.order("one"), nil)
	if err == nil || !strings.Contains(err.Error(), server.URL) || !strings.Contains(err.Error(), "403") {
		t.Errorf("want the mirror and its answer named, got %v", err)
	}
	if machines := r.list(); len(machines) > 0 {
		t.Errorf("a failed boot left %+v", machines)
	}
	r.releaseAndCheck()
}
