//go:build linux

package hosts

import (
	"os"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/test/internal/rig"
)

// upgradeSettings lists what decides how and when a host takes updates. Lipari's own hook only notes
// the packages that it adds.
const upgradeSettings = `apt-config dump | grep -v -e lipari-host -e '^DPkg::Tools\(::Options[^ ]*\)\? ""' -e '^DPkg::Pre-Install-Pkgs ""'
cat /etc/dpkg/dpkg.cfg /etc/dpkg/dpkg.cfg.d/*
systemctl list-unit-files --no-legend 'apt-*' 'unattended-*'`

func TestUpgradeRebootsAnOwnHostAndSaysSo(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("reboots a host; set LIPARI_TEST_FULL=1")
	}
	host := rig.BootHost(t, "patched", "203.0.113.9", false)
	settings := host.Run(t, upgradeSettings)
	l := rig.NewLipari(t, "cache")
	l.Design(t, "name: cache\ntarget: {hosts: [patched]}\nservices: {memcached: {}}\n")
	l.Up(t)
	if now := host.Run(t, upgradeSettings); now != settings {
		t.Errorf("the host's settings have gained %q", without(strings.Split(now, "\n"), strings.Split(settings, "\n")))
	}
	host.Run(t, "touch /run/reboot-required")
	plan := l.Run(t, "upgrade", "cache", "--plan")
	for _, want := range []string{"reboot your host patched (m1)", "your host patched reboots", "down while m1 reboots: memcached"} {
		if !strings.Contains(plan, want) {
			t.Errorf("the plan lacks %q:\n%s", want, plan)
		}
	}
	l.Run(t, "upgrade", "cache", "--yes")
	host.Run(t, "test ! -e /run/reboot-required && systemctl is-active memcached")
	l.CheckNothingToDo(t)
	l.Down(t)
	if left := host.Run(t, "find /etc /usr/local /var/lib -name '*lipari-updates*'"); left != "" {
		t.Errorf("the host keeps %s", left)
	}
}
