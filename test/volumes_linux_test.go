package test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/provider/local"
)

// TestVolumesOutliveTheirMachine follows one site. Each stage builds on the one before.
func TestVolumesOutliveTheirMachine(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("deploys another site; set LIPARI_TEST_FULL=1")
	}
	v := &volumesSite{deployment: newDeployment(t, "durable-blog")}
	_ = t.Run("a running database moves to a volume", v.moves) &&
		t.Run("it does not start without the volume, and does after a reboot", v.reboots) &&
		t.Run("its destroyed machine is replaced, with the posts intact on a larger volume", v.isReplaced) &&
		t.Run("protection refuses down", v.isProtected) &&
		t.Run("the data moves back, and down leaves nothing", v.ends)
}

type volumesSite struct{ *deployment }

const volumesPost = "Written before the machine was lost"

// deploy leaves the protection out unless the edits bring it back, so that a failed test can clean up.
func (v *volumesSite) deploy(t *testing.T, databaseVolume string, edits ...string) {
	t.Helper()
	v.design(t, "durable-blog.yaml", append([]string{
		"\nprotect: true", "\nprotect: false", "title: My blog", "internet_access: false", "volume: 10GiB", databaseVolume,
	}, edits...)...)
	v.up(t)
}

func (v *volumesSite) wantPost(t *testing.T) {
	t.Helper()
	if feed := newBrowser(t, v.status(t).url(t, "wordpress")).get(t, "/?feed=rss2"); !strings.Contains(feed.body, volumesPost) {
		t.Fatalf("the post is not in:\n%s", tail(feed.body))
	}
}

func (v *volumesSite) wantDatabase(t *testing.T, line, want string) {
	t.Helper()
	if got := strings.TrimSpace(v.ssh(t, "mariadb", line)); got != want {
		t.Fatalf("%s gives %q, want %q", line, got, want)
	}
}

const volumesWhere = "findmnt -no FSTYPE --target /var/lib/mysql"

func (v *volumesSite) moves(t *testing.T) {
	v.deploy(t, "")
	password := strings.TrimSuffix(v.run(t, "secret", v.name, "wordpress.admin_password"), "\n")
	signedIn(t, v.status(t).url(t, "wordpress"), password).call(t, http.MethodPost, "posts",
		http.Header{"Content-Type": {"application/json"}}, `{"status": "publish", "title": "`+volumesPost+`"}`)
	// The replacement machine will have other numbers for the account.
	v.ssh(t, "mariadb", "systemctl stop mariadb && usermod -u 777 mysql && groupmod -g 778 mysql && "+
		"chown -R mysql:mysql /var/lib/mysql /run/mysqld && systemctl start mariadb")
	v.deploy(t, "volume: 1GiB")
	v.wantDatabase(t, volumesWhere, "ext4")
	v.wantPost(t)
}

func (v *volumesSite) reboots(t *testing.T) {
	v.wantDatabase(t, `disk=$(echo /dev/lipari/v*); systemctl stop 'mnt-lipari-*.mount'; mv $disk /dev/lipari/away; systemctl start mariadb 2>/dev/null
		systemctl is-active mariadb; ls -A /var/lib/mysql; mv /dev/lipari/away $disk`, "inactive")
	_, _, _ = v.try(t, "ssh", v.name, "mariadb", "--", "systemctl reboot") // The connection may end first.
	eventually(t, "the database to be back", func() bool {
		_, _, err := v.try(t, "status", v.name)
		return err == nil
	})
	v.wantDatabase(t, volumesWhere, "ext4")
	v.wantPost(t)
}

func (v *volumesSite) isReplaced(t *testing.T) {
	lost, id := v.status(t).hosting("mariadb")[0], strings.TrimPrefix(v.footprint(t).unit, "lipari-")
	must(t, local.New(local.Options{Home: filepath.Join(v.home, "local"), Cache: t.TempDir()}).Destroy(t.Context(), id, lost))
	v.deploy(t, "volume: 3GiB")
	if now := v.status(t).hosting("mariadb"); len(now) != 1 || now[0] == lost {
		t.Fatalf("MariaDB is on %q", now)
	}
	v.wantPost(t)
	v.wantDatabase(t, "df -BG --output=size /var/lib/mysql | tail -n 1", "3G")
	v.wantDatabase(t, "find /var/lib/mysql -uid 777 -o -gid 778; stat -c %U:%G /var/lib/mysql/wordpress", "mysql:mysql")
	if steps := v.plan(t).Steps; len(steps) > 0 {
		t.Errorf("there is still to do: %v", steps)
	}
}

func (v *volumesSite) isProtected(t *testing.T) {
	v.deploy(t, "volume: 3GiB", "protect: false", "protect: true")
	if _, said, err := v.try(t, "down", v.name, "--yes"); err == nil || !strings.Contains(said, "is protected") {
		t.Errorf("down gave %v: %s", err, said)
	}
	v.deploy(t, "volume: 3GiB")
}

func (v *volumesSite) ends(t *testing.T) {
	v.deploy(t, "")
	v.wantDatabase(t, volumesWhere+"; ls /dev/lipari", "overlay")
	v.wantPost(t)
	footprint := v.footprint(t)
	v.down(t)
	for kind, left := range footprint.remains(t) {
		if len(left) > 0 {
			t.Errorf("these %s are left: %q", kind, left)
		}
	}
}
