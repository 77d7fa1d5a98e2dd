package test

import (
	"net"
	"strings"
	"testing"
)

const (
	farmTitle             = "Café Ünïcode"
	adminCanary    canary = "kestrel7f3q9z2m"
	databaseCanary canary = "avocet4w8x1r6tb"
	uploadsFolder         = "/var/lib/wordpress/wp-content/uploads"
)

// A farm is the running example that the checks below share.
type farm struct {
	*deployment
	state status
	site  string
}

func TestFarm(t *testing.T) {
	f := farm{deployment: newDeployment(t, "farm")}
	f.setenv("ADMIN_PASSWORD", adminCanary.password())
	f.setenv("DATABASE_PASSWORD", databaseCanary.password())
	f.design(t, "wordpress-farm.yaml", "title: My blog", "title: "+farmTitle+`
      admin_password: {env: ADMIN_PASSWORD}
      database.password: {env: DATABASE_PASSWORD}
      internet_access: false`)
	if p := f.plan(t); p.Status != "optimal" || len(p.Steps) == 0 {
		t.Fatalf("the first plan is %s, with %d steps", p.Status, len(p.Steps))
	}
	f.up(t)
	f.state = f.status(t)
	f.site = f.state.url(t, "varnish")

	t.Run("status is ready with every instance in its place", f.isReady)
	t.Run("Varnish serves and caches the front page", f.servesFrontPage)
	t.Run("the administrator signs in with an awkward password", f.signsIn)
	t.Run("signed-in pages are never cached", f.keepsSessionsPrivate)
	t.Run("an upload is served by both replicas", f.sharesUploads)
	t.Run("Galera has three members", f.hasThreeMembers)
	t.Run("a backup brings back posts and uploads", f.backsUp)
	t.Run("a second plan has no steps", f.hasNothingToDo)
	t.Run("status exits 3 on a stopped service and an edited file, and up repairs them", f.repairsDrift)
	t.Run("passwords are in no output, log or store file", f.hidesPasswords)
	t.Run("the layers hold no secret or identity", f.clonesNoIdentity)
	t.Run("nothing is written to an unmounted folder", f.guardsUnmountedUploads)
	t.Run("down leaves nothing", f.leavesNothing)
}

func (f farm) isReady(t *testing.T) {
	if f.state.State != "ready" {
		t.Errorf("the state is %s: %q", f.state.State, f.state.Problems)
	}
	for component, want := range map[string]int{
		"varnish": 1, "wordpress": 2, "apache": 2, "haproxy": 2, "nfs-client": 2, "galera": 3, "nfs-server": 1,
	} {
		if got := f.state.hosting(component); len(got) != want {
			t.Errorf("%s is on %q; want %d machines", component, got, want)
		}
	}
}

func (f farm) servesFrontPage(t *testing.T) {
	visitor := newBrowser(t, f.site)
	if title := visitor.get(t, "/").title(); title != farmTitle {
		t.Errorf("the title is %q; want %q", title, farmTitle)
	}
	if header := visitor.get(t, "/").header; header.Get("X-Cache") != "HIT" || header.Get("X-Varnish") == "" {
		t.Errorf("the second visit was not answered from Varnish's cache: %v", header)
	}
}

func (f farm) signsIn(t *testing.T) {
	if newBrowser(t, f.site).signIn(t, string(adminCanary)) {
		t.Error("a wrong password was accepted")
	}
	admin := signedIn(t, f.site, adminCanary.password())
	// Varnish takes the replicas in turn, so both must honour the cookie.
	for range 4 {
		admin.get(t, "/wp-admin/profile.php")
	}
	if got := f.run(t, "secret", f.name, "wordpress.admin_password"); strings.TrimSuffix(got, "\n") != adminCanary.password() {
		t.Errorf("lipari secret printed %q", got)
	}
}

func (f farm) keepsSessionsPrivate(t *testing.T) {
	const path, toolbar = "/sample-page/", `id="wpadminbar"`
	admin := signedIn(t, f.site, adminCanary.password())
	for range 2 {
		if p := admin.get(t, path); !strings.Contains(p.body, toolbar) || p.header.Get("X-Cache") != "MISS" {
			t.Error("the administrator got a cached page")
		}
		if strings.Contains(newBrowser(t, f.site).get(t, path).body, toolbar) {
			t.Error("a visitor got the administrator's page")
		}
	}
}

func (f farm) sharesUploads(t *testing.T) {
	file := signedIn(t, f.site, adminCanary.password()).upload(t, "report")
	if newBrowser(t, f.site).get(t, file.path).body != file.content {
		t.Error("Varnish serves other bytes than were uploaded")
	}
	f.checkServedByAll(t, f.state, file)
}

func (d *deployment) checkServedByAll(t *testing.T, s status, file upload) {
	t.Helper()
	machines := s.hosting("wordpress")
	if len(machines) != 2 {
		t.Fatalf("WordPress is on %q; want 2 machines", machines)
	}
	for _, machine := range machines {
		if d.fetch(t, machine, file.path) != file.content {
			t.Errorf("%s serves other bytes for %s than were uploaded", machine, file.path)
		}
	}
}

func (f farm) hasThreeMembers(t *testing.T) {
	for _, machine := range f.state.hosting("galera") {
		got := f.ssh(t, machine, `mariadb -BNe "SHOW STATUS LIKE 'wsrep_cluster_size'; SELECT user_login FROM wordpress.wp_users"`)
		if want := "wsrep_cluster_size\t3\nadmin\n"; got != want {
			t.Errorf("%s answers %q; want %q", machine, got, want)
		}
	}
}

func (d *deployment) hasNothingToDo(t *testing.T) {
	t.Helper()
	if steps := d.plan(t).Steps; len(steps) > 0 {
		t.Errorf("the plan has steps: %q", steps)
	}
}

func (f farm) hidesPasswords(t *testing.T) {
	for _, args := range [][]string{
		{"plan", f.file}, {"up", f.file, "--yes", "--json"}, {"status", f.name}, {"logs", f.name}, {"logs", f.name, "--json"},
	} {
		f.run(t, args...)
	}
	places := f.storeFiles(t)
	places["the output of lipari"] = f.printed.String()
	for _, machine := range f.state.Machines {
		for place, command := range map[string]string{
			"the agent's journal":  "find /var/lib/lipari-agent -type f -exec cat {} +",
			"the logs":             "journalctl --output export && find /var/log -type f ! -name '*.journal' -exec cat {} +",
			"the command lines":    "cat /proc/[0-9]*/cmdline 2>/dev/null; true",
			"world-readable files": "find /etc /tmp /var/tmp /run -type f -perm -o=r -exec cat {} + 2>/dev/null; true",
		} {
			text := f.ssh(t, machine.Name, command)
			if text == "" {
				t.Errorf("found nothing to search in %s of %s", place, machine.Name)
			}
			places[place+" of "+machine.Name] = text
		}
	}
	for place, text := range places {
		for _, word := range []canary{adminCanary, databaseCanary} {
			if word.in(text) {
				t.Errorf("the password with %s is in %s", word, place)
			}
		}
	}
	if !databaseCanary.in(f.ssh(t, f.state.hosting("wordpress")[0], "cat /etc/wordpress/config-default.php")) {
		t.Error("the search misses a password where there is one")
	}
}

func (f farm) guardsUnmountedUploads(t *testing.T) {
	machine := f.state.hosting("wordpress")[0]
	got := f.ssh(t, machine, "systemctl stop nfs-mount-wordpress; systemctl is-active apache2; "+
		"runuser -u www-data -- touch "+uploadsFolder+"/stray 2>/dev/null || echo refused")
	if want := "inactive\nrefused\n"; got != want {
		t.Errorf("with the mount stopped, got %q; want %q", got, want)
	}
	f.ssh(t, machine, "systemctl start nfs-mount-wordpress")
	eventually(t, "the mount to bring Apache back", func() bool {
		_, _, err := f.try(t, "ssh", f.name, machine, "--", "systemctl is-active apache2")
		return err == nil
	})
}

func (f farm) leavesNothing(t *testing.T) {
	footprint := f.footprint(t)
	before := footprint.remains(t)
	for _, kind := range []string{"processes", "mounts", "cgroups", "disks"} {
		if len(before[kind]) == 0 {
			t.Errorf("the search finds no %s of a running farm", kind)
		}
	}
	f.down(t)
	for kind, left := range footprint.remains(t) {
		if len(left) > 0 {
			t.Errorf("%s are left: %q", kind, left)
		}
	}
	if connection, err := net.Dial("tcp", strings.TrimPrefix(f.site, "http://")); err == nil {
		connection.Close()
		t.Errorf("%s still accepts connections", f.site)
	}
	if _, _, err := f.try(t, "status", f.name); err == nil {
		t.Error("the deployment still has a status")
	}
}
