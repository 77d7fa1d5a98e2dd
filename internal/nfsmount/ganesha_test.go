package nfsmount

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestTwoMountsShareOneExport(t *testing.T) {
	if !inNamespaces(t) {
		return
	}
	l := newLab(t)
	early := startClient(t, mountA)
	early.await(t, "STATUS=waiting for the NFS mount service at 127.0.0.1:20048")
	l.startServer(t)
	early.await(t, "READY=1")
	early.ignoreNotifications(t)
	mountClient(t, mountB)

	t.Run("changes show at once", changesShowAtOnce)
	t.Run("busy files show changes too", busyFilesShowChangesToo)
	t.Run("names and links", namesAndLinks)
	t.Run("attributes", attributesAreSet)
	t.Run("users keep their rights", usersKeepTheirRights)
	t.Run("one exclusive create wins", oneExclusiveCreateWins)
	t.Run("large directory", largeDirectoryIsListedWhole)
	t.Run("open files outlive their names", openFilesOutliveTheirNames)
	t.Run("mapped writes", mappedWritesArrive)
	t.Run("full disk", fullDiskIsReported)
	t.Run("lost replies", lostRepliesDoNoHarm)
	t.Run("restart in mid-write", l.restartLosesNoWrite)
	t.Run("waits are interruptible", l.waitsAreInterruptible)
	t.Run("dead mount", deadMountIsCleared)
	t.Run("refusals", refusalsAreExplained)
	t.Run("stop without a server", l.stopNeedsNoServer)
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func changesShowAtOnce(t *testing.T) {
	a, b := views(t)
	_, err := os.Stat(b + "/café")
	wantError(t, err, syscall.ENOENT)
	for _, content := range []string{"first", "other", noise(5<<20 + 1), "short", ""} {
		put(t, a+"/café", content)
		wantContent(t, b+"/café", content)
	}
	put(t, a+"/new", "replaced")
	must(t, os.Rename(a+"/new", a+"/café"))
	wantContent(t, b+"/café", "replaced")
	shell(t, nil, fmt.Sprintf("printf 1 >>%[1]s/café; printf 2 >>%[2]s/café; printf 3 >>%[1]s/café; sync %[1]s %[1]s/café", a, b))
	wantContent(t, b+"/café", "replaced123")
	must(t, os.Remove(a+"/café"))
	_, err = os.Stat(b + "/café")
	wantError(t, err, syscall.ENOENT)
}

func busyFilesShowChangesToo(t *testing.T) {
	a, b := views(t)
	put(t, a+"/file", "")
	var onlookers sync.WaitGroup
	var done atomic.Bool
	defer onlookers.Wait()
	defer done.Store(true)
	for range 8 {
		onlookers.Go(func() {
			for !done.Load() {
				_, err := os.Stat(b + "/file")
				wantError(t, err, nil)
			}
		})
	}
	file, err := os.OpenFile(a+"/file", os.O_WRONLY, 0)
	must(t, err)
	defer file.Close()
	for size := 1; size <= 500; size++ {
		_, err := file.WriteString("x")
		must(t, err)
		wantContent(t, b+"/file", strings.Repeat("x", size))
	}
}

func namesAndLinks(t *testing.T) {
	a, b := views(t)
	must(t, os.MkdirAll(a+"/old/sub", 0o755))
	put(t, a+"/old/sub/file", "content")
	wantContent(t, b+"/old/sub/file", "content")
	must(t, os.Rename(a+"/old", a+"/new"))
	must(t, os.Symlink("new/sub/file", a+"/soft"))
	must(t, os.Link(a+"/new/sub/file", a+"/hard"))
	wantContent(t, b+"/soft", "content")
	if got := shell(t, nil, "cd "+b+"; test hard -ef new/sub/file; stat -c %h hard"); got != "2" {
		t.Errorf("%s links, want 2", got)
	}
	wantError(t, syscall.Rmdir(b+"/new"), syscall.ENOTEMPTY)
	wantError(t, os.Mkdir(b+"/new", 0o755), syscall.EEXIST)
	wantError(t, os.Mkdir(b+"/"+strings.Repeat("n", 256), 0o755), syscall.ENAMETOOLONG)
	shell(t, nil, "mv "+b+"/hard "+b+"/moved; rm -r "+b)
	_, err := os.Stat(a)
	wantError(t, err, syscall.ENOENT)
}

func attributesAreSet(t *testing.T) {
	a, b := views(t)
	put(t, a+"/file", "content")
	must(t, os.Truncate(a+"/file", 5<<30))
	must(t, os.Chown(a+"/file", 12, 34))
	must(t, os.Chmod(a+"/file", 0o640))
	must(t, os.Chtimes(a+"/file", time.Unix(1000, 0), time.Unix(2000, 5)))
	if got, want := shell(t, nil, "stat -c '%s %u %g %a %X %.9Y' "+b+"/file"), "5368709120 12 34 640 1000 2000.000000005"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	must(t, os.Truncate(a+"/file", 3))
	wantContent(t, b+"/file", "con")
	var mounted, actual unix.Statfs_t
	must(t, errors.Join(unix.Statfs(a, &mounted), unix.Statfs(exportDir, &actual)))
	if want := actual.Blocks * uint64(actual.Frsize) / blockSize; mounted.Blocks != want || mounted.Files != actual.Files {
		t.Errorf("statfs gives %+v for %+v", mounted, actual)
	}
	if want := int64(unix.ST_NOSUID | unix.ST_NODEV); mounted.Flags&want != want {
		t.Errorf("the mount's flags are %#x", mounted.Flags)
	}
}

func usersKeepTheirRights(t *testing.T) {
	a, b := views(t)
	shell(t, nil, "cd "+a+`; install -d -o 33 -g 33 own; install -d -m 2770 -g 50 team
		echo secret >private; chmod 600 private; echo text >public; chmod 666 public`)
	got := shell(t, &syscall.Credential{Uid: 33, Gid: 33, Groups: []uint32{50}}, "cd "+b+`
		echo upload >own/file; echo x >team/file; mkdir team/dir; touch public; : >public
		(umask 222; echo kept >own/read-only; cp own/read-only own/copy)
		if cat private || touch new || rm -f public || chown 0 own/file; then exit 1; fi 2>/dev/null
		stat -c '%u:%g:%a' own/file own/copy team/file team/dir; cat own/copy`)
	if want := "33:33:644\n33:33:444\n33:50:644\n33:50:2755\nkept"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func oneExclusiveCreateWins(t *testing.T) {
	a, b := views(t)
	for i := range 100 {
		var racers sync.WaitGroup
		var winners atomic.Int32
		for _, dir := range []string{a, b, a, b} {
			racers.Go(func() {
				file, err := os.OpenFile(fmt.Sprint(dir, "/", i), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o640)
				if err != nil {
					wantError(t, err, syscall.EEXIST)
					return
				}
				winners.Add(1)
				file.Close()
			})
		}
		if racers.Wait(); winners.Load() != 1 {
			t.Fatalf("%d winners", winners.Load())
		}
	}
	if info, err := os.Stat(b + "/0"); err != nil || info.Mode() != 0o640 || time.Since(info.ModTime()).Abs() > time.Hour {
		t.Errorf("got %v, %v", info, err)
	}
}

func largeDirectoryIsListedWhole(t *testing.T) {
	const writers, each = 8, 375
	a, b := views(t)
	var work sync.WaitGroup
	for writer := range writers {
		work.Go(func() {
			for i := range each {
				wantError(t, os.WriteFile(fmt.Sprintf("%s/%060d", a, writer*each+i), nil, 0o644), nil)
			}
		})
	}
	work.Wait()
	entries, err := os.ReadDir(b)
	if err != nil || len(entries) != writers*each {
		t.Fatalf("%d entries, %v", len(entries), err)
	}
	for i, entry := range entries {
		if entry.Name() != fmt.Sprintf("%060d", i) || !entry.Type().IsRegular() {
			t.Fatalf("entry %d is %v", i, entry)
		}
	}
	must(t, os.RemoveAll(b))
}

func openFilesOutliveTheirNames(t *testing.T) {
	a, _ := views(t)
	for _, dispose := range []func() error{
		func() error { return os.Remove(a + "/file") },
		func() error { put(t, a+"/new", "new"); return os.Rename(a+"/new", a+"/file") },
	} {
		put(t, a+"/file", "old")
		file, err := os.Open(a + "/file")
		must(t, err)
		must(t, dispose())
		if got, err := io.ReadAll(file); err != nil || string(got) != "old" {
			t.Errorf("read %q, %v", got, err)
		}
		must(t, file.Close())
	}
	wantContent(t, a+"/file", "new")
	must(t, os.Remove(a+"/file"))
	must(t, syscall.Rmdir(a))
}

func mappedWritesArrive(t *testing.T) {
	a, b := views(t)
	put(t, a+"/file", "before")
	file, err := os.OpenFile(a+"/file", os.O_RDWR, 0)
	must(t, err)
	memory, err := unix.Mmap(int(file.Fd()), 0, 6, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	must(t, err)
	copy(memory, "mapped")
	must(t, errors.Join(unix.Munmap(memory), file.Close()))
	wantContent(t, b+"/file", "mapped")
}

func fullDiskIsReported(t *testing.T) {
	a, _ := views(t)
	wantError(t, os.WriteFile(a+"/file", make([]byte, 128<<20), 0o644), syscall.ENOSPC)
	must(t, os.RemoveAll(a))
}
