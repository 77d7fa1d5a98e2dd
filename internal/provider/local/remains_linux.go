package local

import (
	"bytes"
	"fmt"
	"os"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/cgroup"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

// remains names something of a deployment that is still on the host, if anything is. Its mounts and
// namespaces are held only by the supervisor's process and by those in its cgroup.
func remains(folder protocol.Folder, process int) string {
	// A process that has ended has no command line, even before its parent collects it.
	if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", process)); bytes.Contains(line, []byte(folder)) {
		return fmt.Sprintf("the supervisor's process %d", process)
	}
	if group, err := cgroup.OfUnit(folder.Unit()); err == nil && group.Exists() {
		return "the cgroup " + string(group)
	}
	for _, path := range []string{folder.Disks(), folder.Records()} {
		if _, err := os.Lstat(path); err == nil {
			return path
		}
	}
	return ""
}
