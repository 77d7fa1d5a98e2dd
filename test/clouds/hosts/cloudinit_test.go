//go:build linux

package hosts

import (
	"runtime"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/sshlink"
)

// cloudInit runs cloud-init's last stage again, with a script that waits to be let go and then fails.
func (s site) cloudInit(t *testing.T) {
	s.outer.Run(t, `set -e
		script=/var/lib/cloud/scripts/per-boot/slow
		printf '#!/bin/sh\nuntil [ -e /run/go ]; do sleep 0.2; done\nexit 1\n' >$script
		chmod +x $script
		systemctl restart --no-block cloud-final`)
	defer s.outer.Run(t, "rm -r /var/lib/cloud/scripts/per-boot/slow /usr/local/libexec/lipari-agent /var/lib/lipari-agent")
	var waits []string
	transport, err := sshlink.ConnectBySystem(t.Context(), "outer", "admin", runtime.GOARCH, func(cause string) {
		waits = append(waits, cause)
		s.outer.Run(t, "touch /run/go")
	})
	must(t, err)
	must(t, transport.Close())
	if len(waits) != 3 || waits[0] != "waiting for cloud-init to finish" || !strings.Contains(waits[1], "per-boot") {
		t.Errorf("the waits are %q", waits)
	}
}
