package local_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/image"
)

// ownCache returns options whose cache has no layers, and links to the shared one's other files.
func ownCache(t *testing.T) local.Options {
	options := realOptions(t)
	if os.Geteuid() != 0 {
		t.Skip("needs root, to look into the cache")
	}
	r := newRig(t, options)
	if _, err := programs.Find(programs.Agent, local.Offers()[0].Architecture); err != nil {
		r.command("go", "build", "-o", os.Getenv("LIPARI_PROGRAMS"), "../../../cmd/"+programs.Agent)
	}
	r.boot("plain")
	r.releaseAndCheck()
	cache, err := os.MkdirTemp(filepath.Dir(options.Cache), "layers-test")
	r.must(err)
	t.Cleanup(func() { r.must(os.RemoveAll(cache)) })
	r.command("cp", "--archive", "--link", options.Cache+"/images", options.Cache+"/packages", cache)
	options.Cache = cache
	return options
}

func (r *rig) command(arguments ...string) {
	r.Helper()
	if output, err := exec.Command(arguments[0], arguments[1:]...).CombinedOutput(); err != nil {
		r.Fatalf("%s: %v\n%s", arguments, err, output)
	}
}

func scripted(name, text string, unique ...string) launcher.Layer {
	return launcher.Layer{Components: []string{name}, Unique: unique, Timeout: 10 * time.Minute, Actions: []agent.Action{{Run: &agent.Script{Name: name, Text: text}}}}
}

func (r *rig) clone(name string, waiting func(string), layers ...launcher.Layer) (launcher.Machine, error) {
	order := r.order(name)
	order.Layers = layers
	return r.Boot(r.Context(), order, waiting)
}

func (r *rig) layers() []launcher.CachedLayer {
	r.Helper()
	layers, err := r.Layers(r.Context())
	r.must(err)
	return layers
}

func (r *rig) prune() int {
	r.Helper()
	removed, err := r.Prune(r.Context(), true)
	r.must(err)
	return len(removed)
}

func TestLayersAreBuiltOnceSharedAndKeptWhileInUse(t *testing.T) {
	options := ownCache(t)
	first := newRig(t, options)
	options.Home = t.TempDir()
	second := newRig(t, options)
	old := time.Now().Add(-48 * time.Hour)
	first.must(os.Chtimes(filepath.Join(options.Cache, "images", image.BaseName(debian.Default)), old, old))

	shop := scripted("shop", "cat /proc/sys/kernel/random/uuid | tee /etc/build >/etc/secret; chmod 600 /etc/secret", "/etc/secret")
	shop.Actions = append(shop.Actions, agent.Action{Packages: &agent.Packages{Install: []string{"cron", "ssl-cert"}}})
	extra := scripted("extra", "cp /etc/build /etc/extra")

	t.Log("a build that is killed leaves no layer")
	_, err := first.clone("a", func(cause string) {
		if strings.Contains(cause, "building the layer") {
			first.eventually("the build to begin", func() bool {
				begun, _ := filepath.Glob(options.Cache + "/scratch/*/layer*/overlay")
				return len(begun) > 0
			})
			first.signalSupervisor("KILL")
		}
	}, shop)
	if err == nil || len(first.layers()) > 0 {
		t.Fatalf("the boot gave %v, and left %+v", err, first.layers())
	}

	t.Log("machines of two homes ask at once")
	var a, b, c launcher.Machine
	var boots errgroup.Group
	boots.Go(func() (err error) { a, err = first.clone("a", nil, shop); return err })
	boots.Go(func() (err error) { b, err = first.clone("b", nil, shop, extra); return err })
	boots.Go(func() (err error) { c, err = second.clone("c", nil, shop); return err })
	first.must(boots.Wait())
	if l := first.layers(); len(l) != 2 || l[0].Machines != 3 || l[1].Machines != 1 || l[1].Parent != l[0].ID || !l[1].Expires.Equal(l[0].Expires) {
		t.Fatalf("want one layer under three machines, and another on it, got %+v", l)
	}
	build := first.run(a, "cat /etc/build")
	first.expect(b, "cat /etc/extra", build)
	second.expect(c, "cat /etc/build", build)

	t.Log("each is its own machine, on which what was installed is enabled but not started")
	const identity = "cat /etc/machine-id /etc/hostname; ls /var/log/journal; cksum /etc/ssh/ssh_host_* /etc/ssl/private/*"
	own, other := strings.Split(first.run(a, identity), "\n"), strings.Split(second.run(c, identity), "\n")
	if len(own) != 6 || slices.ContainsFunc(own, func(line string) bool { return slices.Contains(other, line) }) {
		t.Errorf("want six lines that differ, got %q and %q", own, other)
	}
	const cron = "test ! -e /etc/secret; systemctl is-system-running --wait; systemctl is-enabled cron; systemctl show -P ActiveState cron"
	first.expect(a, cron, "running\nenabled\ninactive")

	t.Log("a layer that would share a secret is refused, and the machine boots without it")
	var said string
	d, err := second.clone("d", func(cause string) { said += cause + "\n" }, shop, scripted("leaky", "ssh-keygen -q -t ed25519 -N '' -f /etc/leak"), extra)
	second.must(err)
	second.expect(d, "test ! -e /etc/leak; test ! -e /etc/extra; cat /etc/build", build)
	if !strings.Contains(said, "without the layer of leaky") || !strings.Contains(said, "/etc/leak") {
		t.Errorf("the boot said:\n%s", said)
	}

	t.Log("a prune spares the layers of stopped machines, which boot again")
	second.releaseAndCheck()
	first.must(first.Destroy(t.Context(), deployment, "b"))
	first.signalSupervisor("TERM")
	if removed, left := first.prune(), first.layers(); removed != 2 || len(left) != 1 || left[0].Machines != 1 {
		t.Fatalf("%d were removed, and %+v left", removed, left)
	}
	first.expect(first.boot("a"), cron+"; cat /etc/build", "running\nenabled\nactive\n"+build)

	t.Log("a machine whose layer was deleted by hand gets a new one")
	first.signalSupervisor("TERM")
	first.must(os.RemoveAll(filepath.Join(options.Cache, "layers")))
	if rebuilt := first.run(first.boot("a"), "test -x /usr/sbin/cron; cat /etc/build"); rebuilt == build {
		t.Error("the layer was not built again")
	}
	first.releaseAndCheck()
	if first.prune() != 1 {
		t.Errorf("with no machine left, %+v stayed", first.layers())
	}
}
