//go:build linux

package hosts

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/test/internal/rig"
)

func TestTheKernelServesAndMountsNFSOnAVirtualMachine(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" || runtime.GOARCH != "amd64" {
		t.Skip("emulates an x86-64 machine, which takes minutes; set LIPARI_TEST_FULL=1 on such a host")
	}
	script, err := os.ReadFile("testdata/virtual-machine.sh")
	must(t, err)
	catalog, err := filepath.Abs("testdata/catalog")
	must(t, err)
	rig.BootHost(t, "emulator", "203.0.113.20", false).Run(t, string(script))
	const destination = "ssh://203.0.113.20:2200"
	rig.AddSSHConfig(t, "Host 203.0.113.20\n  HostKeyAlias 203.0.113.20")
	rig.Eventually(t, "the virtual machine to boot", func() bool {
		return exec.Command("ssh", "-o", "BatchMode=yes", "-o", "ConnectTimeout=20", destination, "true").Run() == nil
	})

	l := rig.NewLipari(t, "notes")
	l.Design(t, "version: 1\nname: notes\ntarget: {hosts: ['"+destination+"']}\nservices: {scribe: {}}\n")
	l.Run(t, "up", l.File, "--yes", "--catalog", catalog)
	got := l.Run(t, "ssh", "notes", "scribe", "--catalog", catalog, "--",
		"findmnt -n -o FSTYPE /var/notes; cat /srv/nfs/notes/note; pgrep -x nfsd >/dev/null && echo nfsd")
	if !strings.HasPrefix(got, "nfs") || !strings.HasSuffix(got, "\nwritten\nnfsd\n") {
		t.Errorf("the mount, the server's copy and the kernel's threads are %q", got)
	}
	l.Down(t)
	const left = "findmnt /var/notes; dpkg-query --show nfs-kernel-server nfs-common 2>/dev/null | awk 'NF > 1'; ls -d /var/lib/lipari* 2>/dev/null; true"
	if output, err := exec.Command("ssh", destination, left).CombinedOutput(); err != nil || len(output) > 0 {
		t.Errorf("down left %q (%v)", output, err)
	}
}
