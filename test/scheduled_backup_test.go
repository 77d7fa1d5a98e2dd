package test

import (
	"cmp"
	"crypto/ed25519"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	backupCanary    canary = "bittern7q2w"
	backupKeyCanary canary = "avocet4m8z"
)

// The machines have no way out, so each deployment serves a destination from one of its own, and
// the repository is carried from the first to the second.
func TestScheduledBackupsOutliveLipariAndTheirDeployment(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("deploys two sites and waits for timers; set LIPARI_TEST_FULL=1")
	}
	rclone := backupRclone(t)
	old, heir := newBackedUpSite(t), newBackedUpSite(t)
	old.base += "placement: {apart: [wordpress, mariadb]}\n"
	old.base = strings.Replace(old.base, "  wordpress:\n", "  mariadb: {system: debian-13}\n  wordpress:\n", 1)
	heir.base = strings.Replace(heir.base, "name: blog", "name: heir", 1)
	heir.name = "heir"
	old.describe(t, "")
	heir.describe(t, "")
	heirIsUp := make(chan error, 1)
	go func() {
		_, complaint, err := heir.try(t, "up", heir.file, "--yes")
		if err != nil {
			err = fmt.Errorf("%w\n%s", err, tail(complaint))
		}
		heirIsUp <- err
	}()
	_, complaint, err := old.try(t, "up", old.file, "--yes")
	if err := errors.Join(err, <-heirIsUp); err != nil {
		t.Fatalf("%v\n%s", err, tail(complaint))
	}

	state := old.status(t)
	site, web, database := state.url(t, "wordpress"), state.hosting("wordpress")[0], state.hosting("mariadb")[0]
	kept := write(t, site, old.secret(t, "wordpress.admin_password"), "kept")
	overSSH, hostKey := old.serveSFTP(t, database)
	old.describe(t, overSSH+"  host_key: "+old.ssh(t, web, "cat /etc/ssh/ssh_host_ed25519_key.pub"))
	old.fails(t, 1, "does not have the key that backups.host_key gives", "up", old.file, "--yes")
	old.describe(t, overSSH+"  host_key: "+hostKey)
	old.up(t)
	old.hasNothingToDo(t)

	// No process of Lipari's is asked for this backup: the loop only watches the machine's journal.
	eventually(t, "a scheduled backup", func() bool { return strings.Contains(old.journal(t, web), "finished blog-") })
	old.ssh(t, database, `printf '#!/bin/sh\n/usr/bin/mariadb-dump "$@" | head -c 5000; exit 3\n' >/usr/local/bin/mariadb-dump; chmod +x /usr/local/bin/mariadb-dump`)
	if shown := old.run(t, "status", old.name); !strings.Contains(shown, "the last good one is") {
		t.Errorf("status gives no age:\n%s", shown)
	}
	old.base = strings.Replace(old.base, "title: My blog", "title: Another", 1)
	old.describe(t, overSSH+"  host_key: "+hostKey)
	old.fails(t, 1, "--no-backup", "up", old.file, "--yes")
	if page := newBrowser(t, site).get(t, "/").body; strings.Contains(page, "<title>Another") {
		t.Error("the change went on without its backup")
	}

	heir.inherits(t, old, database, rclone, kept)

	eventually(t, "the backup to be overdue", func() bool {
		shown, _, _ := old.try(t, "status", old.name)
		return strings.Contains(shown, "overdue") && strings.Contains(shown, "mysql-dump.sh")
	})
	old.run(t, "up", old.file, "--yes", "--no-backup")
	old.fails(t, 3, "overdue", "status", old.name)
	old.ssh(t, database, "rm /usr/local/bin/mariadb-dump")
	old.run(t, "backup", old.name, "--now")
	old.run(t, "status", old.name)
	for _, d := range []*backedUpSite{old, heir} {
		if printed := d.printed.String(); backupCanary.in(printed) || backupKeyCanary.in(printed) || strings.Contains(printed, "PRIVATE KEY") {
			t.Errorf("a secret of %s was printed", d.name)
		}
	}
}

// inherits restores another home's backup from a bucket, and then keeps its own there.
func (d *backedUpSite) inherits(t *testing.T, old *backedUpSite, vault, rclone string, kept writing) {
	program, err := os.Open(rclone)
	must(t, err)
	defer program.Close()
	d.send(t, "m1", program, "cat >/usr/local/bin/rclone && chmod +x /usr/local/bin/rclone")
	d.send(t, "m1", strings.NewReader(old.ssh(t, vault, "tar -C /home/vault -c --exclude 'blog/locks/*' blog")), "mkdir -p /srv/s3/safe && tar -C /srv/s3/safe -x")
	d.ssh(t, "m1", "systemd-run -E AWS_EC2_METADATA_DISABLED=true rclone serve s3 --addr 127.0.0.1:9000 --auth-key keeper,"+string(backupKeyCanary)+
		" /srv/s3; until ss -ltn | grep -q :9000; do sleep 0.2; done")
	bucket := "backups:\n  to: s3://safe/blog\n  endpoint: http://127.0.0.1:9000\n  access_key: keeper\n  secret_key: {env: SECRET_KEY}\n"
	from, password := filepath.Join(d.home, "from.yaml"), filepath.Join(d.home, "password.txt")
	must(t, os.WriteFile(from, []byte(bucket), 0o600))
	must(t, os.WriteFile(password, []byte("not the right one\n"), 0o600))
	restore := []string{"restore", d.name, "latest", "--from", from, "--passphrase-file", password, "--allow-data-loss", "--yes"}
	d.fails(t, 1, "under another password", restore...)
	must(t, os.WriteFile(password, []byte(old.secret(t, "backups.password")+"\n"), 0o600))
	d.run(t, restore...)
	site := d.status(t).url(t, "wordpress")
	kept.shownAt(t, site)

	// No second backup may come due, and save what the restore is to undo.
	d.describe(t, bucket+"  password: {env: PASSWORD}\n  at: '"+time.Now().UTC().Add(12*time.Hour).Format("15:04")+"'\n")
	d.up(t)
	eventually(t, "a backup to the bucket", func() bool { return strings.Contains(d.journal(t, "m1"), "finished heir-") })
	write(t, site, d.secret(t, "wordpress.admin_password"), "lost")
	d.run(t, "restore", d.name, "latest", "--allow-data-loss", "--yes")
	kept.shownAt(t, site)
	d.run(t, "status", d.name)
	var listed []struct {
		Reason  string
		Foreign bool
	}
	must(t, json.Unmarshal([]byte(d.run(t, "backup", "--list", d.name, "--json")), &listed))
	if got := fmt.Sprint(slices.Compact(listed)); got != "[{before-restore false} {scheduled false} {scheduled true}]" {
		t.Errorf("the bucket holds %s", got)
	}
}

// A backedUpSite is a deployment whose design is its base, and then its backups.
type backedUpSite struct {
	*deployment
	base string
}

func newBackedUpSite(t *testing.T) *backedUpSite {
	d := &backedUpSite{deployment: newDeployment(t, "blog")}
	d.removed = true
	t.Cleanup(func() {
		if _, complaint, err := d.try(t, "down", d.name, "--yes", "--no-backup"); err != nil {
			t.Errorf("cannot clean up: %v\n%s", err, complaint)
		}
	})
	d.design(t, "blog.yaml", "title: My blog", "title: My blog\n      internet_access: false")
	base, err := os.ReadFile(d.file)
	must(t, err)
	d.base = string(base)
	d.env = append(d.env, "PASSWORD="+backupCanary.password(), "SECRET_KEY="+string(backupKeyCanary), "AWS_EC2_METADATA_DISABLED=true")
	return d
}

func (d *backedUpSite) describe(t *testing.T, backups string) {
	must(t, os.WriteFile(d.file, []byte(d.base+backups), 0o600))
}

func (d *backedUpSite) secret(t *testing.T, name string) string {
	return strings.TrimSuffix(d.run(t, "secret", d.name, name), "\n")
}

func (d *backedUpSite) journal(t *testing.T, machine string) string {
	return d.ssh(t, machine, "journalctl --unit lipari-backup --output cat")
}

func (d *backedUpSite) fails(t *testing.T, status int, cause string, args ...string) {
	t.Helper()
	output, complaint, err := d.try(t, args...)
	said := strings.Join(strings.Fields(output+complaint), " ")
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != status || !strings.Contains(said, cause) {
		t.Fatalf("lipari %s: %v; want status %d and %q:\n%s", strings.Join(args, " "), err, status, cause, tail(output+complaint))
	}
}

func (d *backedUpSite) send(t *testing.T, machine string, input io.Reader, line string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), filepath.Join(programs, "lipari"), "ssh", d.name, machine, "--", line)
	command.Env, command.Stdin = append(os.Environ(), d.env...), input
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", line, err, output)
	}
}

// serveSFTP gives a machine an account for backups. It returns a design's lines for that, but for the host's key.
func (d *backedUpSite) serveSFTP(t *testing.T, machine string) (backups, hostKey string) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	block, err := ssh.MarshalPrivateKey(private, "")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(filepath.Dir(d.file), "key"), pem.EncodeToMemory(block), 0o600))
	authorized, err := ssh.NewPublicKey(public)
	must(t, err)
	d.send(t, machine, strings.NewReader(string(ssh.MarshalAuthorizedKey(authorized))),
		"useradd -m -p '*' vault && mkdir /home/vault/.ssh && cat >/home/vault/.ssh/authorized_keys")
	address := strings.Fields(d.ssh(t, machine, "hostname -I"))[0]
	return "backups:\n  to: sftp://vault@" + address + "/~/blog\n  every: 1m\n  key: {file: key}\n  password: {env: PASSWORD}\n",
		d.ssh(t, machine, "cat /etc/ssh/ssh_host_ed25519_key.pub")
}

// backupRclone installs an rclone that can serve S3, which Debian's is too old to.
func backupRclone(t *testing.T) string {
	prefix := filepath.Join(cmp.Or(os.Getenv("LIPARI_CACHE"), t.TempDir()), "rclone")
	program := filepath.Join(prefix, "bin", "rclone")
	if _, err := os.Stat(program); err == nil {
		return program
	}
	install := exec.CommandContext(t.Context(), "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "rclone>=1.65")
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("cannot install rclone: %v\n%s", err, output)
	}
	return program
}
