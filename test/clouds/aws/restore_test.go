//go:build linux

package aws

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/test/internal/rig"
)

func TestASiteMovesFromAnOwnHostToAWSByItsBackup(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") != "1" {
		t.Skip("it takes minutes; set LIPARI_TEST_FULL=1")
	}
	const upload = "/var/lib/wordpress/wp-content/uploads/moved.txt"
	rig.BootHost(t, "old", "203.0.113.200", false)
	old := rig.NewLipari(t, "old")
	old.Blog(t, "{hosts: [old]}")
	old.Up(t)
	old.Run(t, "ssh", "old", "m1", "--", `mariadb wordpress -e "UPDATE wp_posts SET post_content = 'Moved house' WHERE ID = 1" &&
		runuser -u www-data -- sh -c 'mkdir -p "$(dirname "$1")" && echo carried >"$1"' sh `+upload)
	file := strings.TrimSpace(old.Run(t, "backup", "old"))

	c := newCloud(t)
	c.set(func() { c.hourly = map[string]string{nativeType: "0.1"} })
	rig.Follow(t, servers)
	l := rig.NewLipari(t, "blog")
	l.Blog(t, target)
	l.Up(t)
	l.Run(t, "restore", "blog", file, "--key", filepath.Join(old.Home, "key.txt"), "--allow-data-loss", "--yes")
	site := l.CheckWordPress(t)

	// The machine is asked without Lipari, through what export writes.
	access := t.TempDir()
	l.Run(t, "export", "blog", "--format", "ssh", "-o", access)
	got, err := exec.Command("ssh", "-F", filepath.Join(access, "ssh_config"), "-o", "BatchMode=yes", "blog-m1",
		`php -r 'readfile("http://127.0.0.1/wp-content/uploads/moved.txt");'; sudo mariadb -BN wordpress -e "SELECT post_content FROM wp_posts WHERE ID = 1"`).CombinedOutput()
	if err != nil || string(got) != "carried\nMoved house\n" {
		t.Errorf("%s holds %q: %v", site, got, err)
	}
	l.Down(t)
	wantNothingLeft(t)
}
