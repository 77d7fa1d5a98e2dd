package test

import (
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestDownRemovesAHalfBuiltDeployment(t *testing.T) {
	for name, moment := range map[string]string{
		"booting": "^step-waiting boot .*: waiting for the machine to boot",
		"working": "^step-waiting make .*: waiting for ever",
	} {
		t.Run(name, func(t *testing.T) {
			d := newDeployment(t, "stuck")
			must(t, os.WriteFile(d.file, []byte("name: stuck\nservices: [stuck]\n"), 0o600))
			up := d.begin(t, "--catalog", "testdata/stuck")
			up.await(t, moment)
			d.isBusy(t, up)
			up.signal(t, syscall.SIGKILL)
			up.end()
			d.wantProblem(t, "was interrupted")
			d.downLeavesNothing(t)
		})
	}
}

// isBusy checks what a second command is told. The first is held still meanwhile.
func (d *deployment) isBusy(t *testing.T, first *background) {
	t.Helper()
	first.signal(t, syscall.SIGSTOP)
	defer first.signal(t, syscall.SIGCONT)
	for _, args := range [][]string{{"up", d.file, "--yes", "--catalog", "testdata/stuck"}, {"down", d.name, "--yes"}} {
		_, said, err := d.try(t, args...)
		said = strings.Join(strings.Fields(said), " ")
		if err == nil || !strings.Contains(said, "process "+strconv.Itoa(first.command.Process.Pid)) || !strings.Contains(said, "lipari logs "+d.name+" --follow") {
			t.Errorf("a second %s ended with %v, and said: %s", args[0], err, said)
		}
	}
}

// A smallDisk is a home that can be filled.
type smallDisk struct{ filler string }

// onSmallDisk makes a deployment whose home only this goroutine and the programs that it starts can
// see, so its test can have no subtests.
func onSmallDisk(t *testing.T, name, size string) (*deployment, smallDisk) {
	t.Helper()
	if testing.Short() || os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	// The thread is never unlocked, so it ends with the test, and the namespace with it.
	runtime.LockOSThread()
	must(t, syscall.Unshare(syscall.CLONE_NEWNS))
	must(t, syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_SLAVE, ""))
	disk := t.TempDir()
	must(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size="+size))
	t.Cleanup(func() { must(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	d := newDeployment(t, name)
	d.home = filepath.Join(disk, "home")
	d.setenv("LIPARI_HOME", d.home)
	return d, smallDisk{filepath.Join(disk, "filler")}
}

func (s smallDisk) fill(t *testing.T) {
	t.Helper()
	file, err := os.OpenFile(s.filler, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(t, err)
	defer file.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
}

// interrupt fills the disk under a run, and makes room once that has failed.
func (s smallDisk) interrupt(t *testing.T, d *deployment, moment string) {
	t.Helper()
	up := d.begin(t)
	up.await(t, moment)
	up.signal(t, syscall.SIGSTOP) // or it could finish first
	s.fill(t)
	up.signal(t, syscall.SIGCONT)
	if status, said := up.end(), strings.Join(strings.Fields(up.errors.String()), " "); status != 1 ||
		!regexp.MustCompile(`(?i)disk is full|no space left|could not write to the disk`).MatchString(said) {
		t.Fatalf("on a full disk, up ended with status %d:\n%s", status, tail(up.errors.String()))
	}
	s.fill(t)
	d.wantProblem(t, `"lipari up" carries on`)
	must(t, os.Remove(s.filler))
}

func TestAFullDiskUnderTheStoreLosesNothing(t *testing.T) {
	d, disk := onSmallDisk(t, "farm", "16m")
	d.setenv("LIPARI_SIMULATED_PACE", "0.2")
	d.design(t, "wordpress-farm.yaml", "target: local", "target: simulated")
	disk.interrupt(t, d, "^step-done boot ")
	password := d.run(t, "secret", d.name, "wordpress.admin_password")
	d.up(t)
	d.hasNothingToDo(t)
	disk.fill(t)
	if d.run(t, "secret", d.name, "wordpress.admin_password") != password {
		t.Error("the password was generated anew")
	}
	disk.fill(t)
	d.down(t)
}

func TestAFullDiskUnderRealMachinesLosesNothing(t *testing.T) {
	onlyInFull(t, "deploys a blog")
	if _, err := os.Stat("/run/systemd/system"); err == nil {
		t.Skip("systemd starts the supervisor outside the test's mount namespace")
	}
	d, disk := onSmallDisk(t, "blog", "2500m")
	d.design(t, "blog.yaml", "title: My blog", "internet_access: false")
	disk.interrupt(t, d, "^step-(waiting|output) make ")
	password := strings.TrimSuffix(d.run(t, "secret", d.name, "wordpress.admin_password"), "\n")
	d.up(t)
	signedIn(t, d.status(t).url(t, "wordpress"), password)
	d.hasNothingToDo(t)
	d.finishesHalfMadeTables(t)
	disk.fill(t)
	d.downLeavesNothing(t)
}

// finishesHalfMadeTables kills MariaDB's first set-up on an empty folder, which a full disk only sometimes meets.
func (d *deployment) finishesHalfMadeTables(t *testing.T) {
	t.Helper()
	script, err := os.ReadFile("../internal/knowledgebase/catalog/shared/mysql-tables.sh")
	must(t, err)
	answer := d.ssh(t, "m1", `set -e
		echo `+base64.StdEncoding.EncodeToString(script)+` | base64 --decode >/tmp/tables.sh
		systemctl stop mariadb
		mount -t tmpfs tmpfs /var/lib/mysql
		setsid sh /tmp/tables.sh >/dev/null 2>&1 &
		until [ -e /var/lib/mysql/ibdata1 ]; do :; done
		kill -9 -- -$!
		while pgrep --session $! >/dev/null; do wait; done
		sh /tmp/tables.sh >/dev/null
		systemctl start mariadb
		mariadb --batch --skip-column-names --execute "SELECT 'whole' FROM mysql.user WHERE user = 'root'"
		systemctl stop mariadb
		umount /var/lib/mysql`)
	if strings.TrimSpace(answer) != "whole" {
		t.Errorf("the server answered %q", answer)
	}
}
