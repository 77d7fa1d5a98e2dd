package test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/lipari-deploy/lipari/internal/provider/local"
)

// A survivor is a farm to which everything happens, and what must outlast that.
type survivor struct {
	*deployment
	site, password string
	posts          []string
	document       upload
}

// TestFarmSurvives shares one farm among its stages, each of which leaves it whole.
func TestFarmSurvives(t *testing.T) {
	onlyInFull(t, "deploys a second farm")
	s := &survivor{deployment: newDeployment(t, "farm")}
	s.design(t, "wordpress-farm.yaml", "title: My blog", "internet_access: false")
	if !t.Run("up finishes what kills and Ctrl-C left", s.isBuiltUnderFire) {
		return
	}
	_ = t.Run("a stopped member, proxy and mount are repaired at once", s.stoppedServices) &&
		t.Run("it comes back by itself after any machine reboots", s.reboots) &&
		t.Run("uploads are refused while their folder cannot be mounted", s.bootsWithoutFileServer) &&
		t.Run("a destroyed database machine is replaced", s.lostMachine) &&
		t.Run("it comes back after a power cut to all", s.powerCut) &&
		t.Run("the newest member founds the cluster, and none while it cannot be asked", s.newestFounds) &&
		t.Run("down leaves nothing", s.downLeavesNothing)
}

func (s *survivor) isBuiltUnderFire(t *testing.T) {
	planned := len(s.plan(t).Machines)
	for _, blow := range []struct {
		signal syscall.Signal
		moment string
	}{
		{syscall.SIGKILL, "^run-started"},
		{syscall.SIGINT, "^step-waiting boot "},
		{syscall.SIGKILL, "^step-done boot "},
		{syscall.SIGKILL, "^step-(waiting|output) make "},
		{syscall.SIGINT, "^step-(waiting|output) make "},
		{syscall.SIGKILL, "^step-waiting make galera-1 active: waiting for the first member"},
		{syscall.SIGINT, "^step-waiting make galera-2 active: waiting for this member to join"},
		{syscall.SIGKILL, "^step-waiting make galera-3 active: waiting for this member to join"},
		{syscall.SIGINT, "^step-(waiting|output) make wordpress-1 configured"},
		{syscall.SIGKILL, "^step-started make varnish-1 active"},
	} {
		up := s.begin(t)
		up.await(t, blow.moment)
		up.signal(t, blow.signal)
		t.Logf("%v at %s: exit status %d", blow.signal, blow.moment, up.end())
		s.wantProblem(t, `"lipari up" carries on`)
		password := strings.TrimSuffix(s.run(t, "secret", s.name, "wordpress.admin_password"), "\n")
		if s.password != "" && password != s.password {
			t.Fatal("the password was generated anew")
		}
		s.password = password
	}
	s.up(t)
	state := s.status(t)
	if disks := s.glob(t, "disks", "*"); len(disks) != planned || len(state.Machines) != planned {
		t.Errorf("%d machines were planned, %d are recorded, and the disks are %q", planned, len(state.Machines), disks)
	}
	s.site = state.url(t, "varnish")
	s.document = signedIn(t, s.site, s.password).upload(t, "kept")
	s.isWhole(t)
}

// glob finds files of the local target.
func (s *survivor) glob(t *testing.T, pattern ...string) []string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(s.home, "local", "*", filepath.Join(pattern...)))
	must(t, err)
	return found
}

func (s *survivor) publish(t *testing.T) {
	t.Helper()
	title := fmt.Sprint("Post ", len(s.posts)+1)
	signedIn(t, s.site, s.password).call(t, http.MethodPost, "posts", http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
		url.Values{"title": {title}, "status": {"publish"}}.Encode())
	s.posts = append(s.posts, title)
}

// isWhole writes one more post, and looks for all of them on every member.
func (s *survivor) isWhole(t *testing.T) {
	t.Helper()
	state := s.status(t)
	eventually(t, "the balancers to see their servers", func() bool { return s.serves(t) })
	s.publish(t)
	want := "wsrep_cluster_size\t3\n" + strings.Join(s.posts, "\n") + "\n"
	for _, machine := range state.hosting("galera") {
		got := s.ssh(t, machine, `mariadb -BNe "SET wsrep_sync_wait = 1; SHOW STATUS LIKE 'wsrep_cluster_size';
			SELECT post_title FROM wordpress.wp_posts WHERE post_type = 'post' AND post_title LIKE 'Post %' ORDER BY ID"`)
		if got != want {
			t.Errorf("%s holds %q; want %q", machine, got, want)
		}
	}
	for _, machine := range state.hosting("wordpress") {
		if s.fetch(t, machine, s.document.path) != s.document.content {
			t.Errorf("%s no longer serves the upload", machine)
		}
	}
	s.hasNothingToDo(t)
}

// serves tells whether several requests in a row, which are never cached, get through.
func (s *survivor) serves(t *testing.T) bool {
	for range 4 {
		response, err := newBrowser(t, s.site).client.Get(s.site + "/wp-login.php")
		if err != nil {
			return false
		}
		response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return false
		}
	}
	return true
}

func (s *survivor) repairs(t *testing.T, problem string) {
	t.Helper()
	s.wantProblem(t, problem)
	s.up(t)
	s.isWhole(t)
}

func (s *survivor) stoppedServices(t *testing.T) {
	state := s.status(t)
	s.ssh(t, state.hosting("galera")[0], "systemctl stop mariadb")
	s.ssh(t, state.hosting("wordpress")[0], "systemctl stop haproxy")
	s.ssh(t, state.hosting("wordpress")[1], "systemctl stop nfs-mount-wordpress")
	s.repairs(t, "galera-1")
}

// recovers only looks: "status" changes nothing.
func (s *survivor) recovers(t *testing.T) {
	t.Helper()
	var output string
	defer func() {
		if t.Failed() {
			t.Log(output)
		}
	}()
	eventually(t, "the farm to come back", func() bool {
		var err error
		output, _, err = s.try(t, "status", s.name)
		return err == nil
	})
	s.isWhole(t)
}

func (s *survivor) reboots(t *testing.T) {
	for _, m := range s.status(t).Machines {
		t.Logf("rebooting %v", m)
		s.reboot(t, m.Name)
		s.recovers(t)
	}
}

func (s *survivor) bootsWithoutFileServer(t *testing.T) {
	state := s.status(t)
	server, web := state.hosting("nfs-server")[0], state.hosting("wordpress")[0]
	s.ssh(t, server, "systemctl stop nfs-ganesha")
	s.reboot(t, web)
	eventually(t, "an attempt to mount", func() bool {
		return strings.Contains(s.ssh(t, web, "journalctl --boot --unit nfs-mount-wordpress --output cat"), "Failed")
	})
	got := s.ssh(t, web, "systemctl is-active --quiet apache2 || echo stopped; runuser -u www-data -- touch "+uploadsFolder+"/stray 2>/dev/null || echo refused")
	if want := "stopped\nrefused\n"; got != want {
		t.Errorf("with no file server, got %q; want %q", got, want)
	}
	s.ssh(t, server, "systemctl start nfs-ganesha")
	s.recovers(t)
}

// members lists the machines of the database, that of its oldest member first.
func (s *survivor) members(t *testing.T) []string {
	t.Helper()
	machines, names := s.status(t).hosting("galera"), map[string]string{}
	for _, machine := range machines {
		names[machine] = s.ssh(t, machine, `mariadb -BNe "SELECT @@wsrep_node_name"`)
	}
	slices.SortFunc(machines, func(a, b string) int { return strings.Compare(names[a], names[b]) })
	return machines
}

func (s *survivor) lostMachine(t *testing.T) {
	fileServer := s.status(t).hosting("nfs-server")[0]
	lost := slices.DeleteFunc(s.members(t), func(machine string) bool { return machine == fileServer })[0]
	id := filepath.Base(filepath.Dir(s.glob(t, "disks")[0]))
	must(t, local.New(local.Options{Home: filepath.Join(s.home, "local"), Cache: t.TempDir()}).Destroy(t.Context(), id, lost))
	s.repairs(t, "machine "+lost+" is lost")
	if slices.Contains(s.members(t), lost) {
		t.Errorf("%s is still listed", lost)
	}
}

// cut ends every process of one of the farm's machines at once, or with no name those of all its
// machines and their supervisor.
func (s *survivor) cut(t *testing.T, machine string) {
	t.Helper()
	group := s.footprint(t).remains(t)["cgroups"][0]
	if machine != "" {
		group = filepath.Join(group, "machine-"+machine)
	}
	must(t, os.WriteFile(filepath.Join(group, "cgroup.kill"), []byte("1"), 0))
	eventually(t, "the power to go", func() bool {
		events, err := os.ReadFile(filepath.Join(group, "cgroup.events"))
		return err != nil || strings.Contains(string(events), "populated 0")
	})
}

func (s *survivor) powerCut(t *testing.T) {
	s.cut(t, "")
	s.repairs(t, "is stopped")
}

func (s *survivor) newestFounds(t *testing.T) {
	members := s.members(t)
	newest := members[2]
	name := s.ssh(t, newest, `mariadb -BNe "SELECT @@wsrep_node_name"`)
	for _, member := range members[:2] {
		s.ssh(t, member, "systemctl stop mariadb")
		eventually(t, "the proxies to find another member", func() bool { return s.serves(t) })
		s.publish(t)
	}
	// Without this file the member cannot restore the cluster by itself. And it will not stay on.
	s.ssh(t, newest, "rm /var/lib/mysql/gvwstate.dat && systemctl --quiet set-default poweroff.target")
	s.cut(t, "")

	if _, said, err := s.try(t, "up", s.file, "--yes"); err == nil || !strings.Contains(said, newest) {
		t.Fatalf("up ended with %v while %s could not be asked:\n%s", err, newest, tail(said))
	}
	for _, member := range members[:2] {
		if got := s.ssh(t, member, `mariadb -BNe "SHOW STATUS LIKE 'wsrep_cluster_status'" 2>&1; true`); strings.Contains(got, "\tPrimary") {
			t.Fatalf("%s has founded a cluster that lacks the last posts", member)
		}
	}
	for _, link := range s.glob(t, "disks", newest, "*", "etc/systemd/system/default.target") {
		must(t, os.Remove(link))
	}
	s.repairs(t, "machine "+newest+" is stopped")
	if log := s.run(t, "logs", s.name, "--follow"); !strings.Contains(log, "starting from "+name) {
		t.Errorf("the founder was not %s%s", name, tail(log))
	}
}
