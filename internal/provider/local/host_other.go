//go:build !linux

package local

import (
	"runtime"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

func (*Provider) examineHost() []launcher.Finding {
	return []launcher.Finding{lacking("Linux", "local machines are Linux containers, and this host runs "+runtime.GOOS,
		"run Lipari in a Debian or Ubuntu virtual machine, or choose another target")}
}

func remains(protocol.Folder, int) string { return "" }
